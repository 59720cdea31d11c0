"""Follows the example's path, steers with simulated keys and pointer, and draws the graph."""

import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler

sys.path.insert(0, str(Path(__file__).parent))
from driver import area, facts, here, press, region, shoot, show_only, stage, start, window


def key(name, value, at=(300, 300)):
    window.event_simulate(name, value, x=int(region("WINDOW").x + at[0]), y=int(region("WINDOW").y + at[1]))


def settled():
    while window.modal_operators:
        yield 0.05


def steering():
    """Starts it, and returns the run once it takes keys."""
    with here():
        stage.ops.steer("INVOKE_DEFAULT", True, follow_view=False)
    while not (run := window.modal_operators[0]._run):
        yield 0.05
    run.tick = lambda: None
    return run


def played(run, seconds):
    """Exactly this long, however slow the viewport is, and once the keys have arrived."""
    for _ in range(6):
        yield 0.05
    run._clock, run._owed = 0.0, round(seconds * run.fps)
    type(run).tick(run)
    yield 0.1


def headings(rig):
    left, right = stage.track(rig, ["thigh.L", "thigh.R"]).transpose(1, 0, 2) @ [1, 1j, 0]
    return np.degrees(np.unwrap(np.angle(left - right)))


def script():
    scene, view = bpy.context.scene, area.spaces.active.region_3d
    graph = scene.motionwright.graph
    bpy.data.batch_remove(list(bpy.data.objects))
    area.spaces.active.show_region_ui = True
    yield 1
    with here():
        stage.ops.add_example("INVOKE_DEFAULT")
        stage.ops.build_graph("INVOKE_DEFAULT", True)
    yield from settled()
    rig = bpy.context.view_layer.objects.active
    bpy.data.objects["Walker"].hide_set(True)
    for label, until in (("start", 0), ("walk", 50), ("run", 100), ("stop", 100)):
        part = graph.parts.add()
        part.label, part.until = label, until
    graph.active_part, graph.show_graph, scene.motionwright.library.active_take = 2, True, 8
    with here():
        stage.ops.follow_path("INVOKE_DEFAULT", True)
    yield from settled()
    facts["path_steps"], graph.active_transition = len(stage.planted(rig)), 3
    facts["row_goes_to_its_frame"] = scene.frame_current == graph.transitions[3].played_on
    view.view_location, view.view_distance = (3.5, -3.2, 0), 11
    view.view_rotation = Euler((1.0, 0, 0.9)).to_quaternion()
    yield from show_only("Follow Path", "Build Graph")
    yield from shoot("graph")
    graph.show_graph = False
    with here():
        stage.ops.find_hubs()
    groups = {
        "library": ("Library", "Labels"),
        "go-to": ("Go To", "Random Walk", "Steer"),
        "transitions": ("Transitions", "Snap-Together Clips"),
    }
    for name, labels in groups.items():
        yield from show_only(*labels)
        yield from shoot(name, region("UI"))

    view.view_location, view.view_distance, view.view_rotation = (0, 0, 0), 16, Euler((0.7, 0, 0)).to_quaternion()
    scene.frame_set(1)
    bpy.context.preferences.system.viewport_aa = "OFF"
    before, pose = stage.state(), [bone.matrix_basis.copy() for bone in rig.pose.bones]
    run = yield from steering()
    key("S", "PRESS")
    yield from played(run, 2)
    facts["walks_live"] = (rig.matrix_world @ rig.pose.bones["hips"].head).y < -0.4
    yield from shoot("steer")
    press("ESC")
    yield from settled()
    moved = max(np.abs(np.array(a - b.matrix_basis)).max() for a, b in zip(pose, rig.pose.bones, strict=True))
    facts["escape_changes_nothing"] = bool(stage.state() == before and moved < 1e-5)

    run = yield from steering()
    key("S", "PRESS")
    yield from played(run, 3)
    key("S", "RELEASE")
    key("D", "PRESS")
    pressed = len(run.commands)
    yield from played(run, 2.5)
    key("TWO", "PRESS")
    yield from played(run, 1.5)
    key("D", "RELEASE")
    key("ONE", "PRESS")
    goal = location_3d_to_region_2d(region("WINDOW"), view, (3, -0.5, 0))
    key("MOUSEMOVE", "NOTHING", goal)
    key("LEFTMOUSE", "PRESS", goal)
    yield from played(run, 10)
    press("RET")
    yield from settled()
    turned, hips = headings(rig), stage.track(rig, ["hips"])[:, 0, :2]
    speeds = stage.length(np.diff(hips, axis=0)) * run.fps
    facts["turn_seconds"] = float(np.argmax(turned[pressed:] > turned[pressed - 24 : pressed].max() + 5) / run.fps)
    facts["turned"] = float(turned[pressed + round(2.4 * run.fps)] - turned[pressed])
    facts["fastest"], facts["last_speed"] = float(speeds.max()), float(speeds[-5:].mean())
    facts["from_pointer"] = float(stage.length(hips[-1] - [3, -0.5]))
    facts["recorded"], facts["slide"] = (stage.action(rig).name, len(hips) == len(run.commands)), stage.slide(rig)
    with here():
        stage.ops.steer(moves=bpy.context.window_manager.operators[-1].moves)
    facts["replay_gap"] = float(np.abs(stage.track(rig, ["hips"])[:, 0, :2] - hips).max())

    run, seen_from = (yield from steering()), view.view_location.copy()
    run.follows = True
    key("S", "PRESS")
    yield from played(run, 2)
    followed = (view.view_location - seen_from).length
    press("RET")
    yield from settled()
    facts["view_comes_back"] = followed > 0.3 and view.view_location == seen_from

    before = stage.state()
    with here():
        facts["long_work"] = sorted(stage.ops.random_walk("INVOKE_DEFAULT", seconds=3000))
    press("ESC")
    yield from settled()
    facts["cancel_changes_nothing"] = stage.state() == before


start(script())
