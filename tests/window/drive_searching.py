"""Finds a take's punches, drags the family's target, and drags a hand, all with the mouse."""

import os
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

sys.path.insert(0, str(Path(__file__).parent))
from driver import area, facts, here, press, region, shoot, show_only, stage, start, window

DATA = Path(os.environ["MOTIONWRIGHT_DATA"])
settings = bpy.context.scene.motionwright


def mouse(kind, value, point):
    view = region("WINDOW")
    x, y = location_3d_to_region_2d(view, view.data, Vector(point))
    window.event_simulate(kind, value, x=round(view.x + x), y=round(view.y + y))


def begin(name):
    with here():
        getattr(stage.ops, name)("INVOKE_DEFAULT", True)
    while not stage.module("operators.by_example.pulling").HANDLES:
        yield 0.1


def drag(first, last, steps=6):
    mouse("MOUSEMOVE", "NOTHING", first)
    mouse("LEFTMOUSE", "PRESS", first)
    for point in np.linspace(first, last, steps):
        mouse("MOUSEMOVE", "NOTHING", point)
        yield 0.05
    yield 0.3


def release(point):
    mouse("LEFTMOUSE", "RELEASE", point)
    yield from ended()


def ended():
    deadline = time.monotonic() + 30
    while window.modal_operators and time.monotonic() < deadline:
        yield 0.1
    bpy.context.view_layer.update()


def place(rig, bone):
    return np.array(rig.matrix_world @ rig.pose.bones[bone].head, float)


def look(centre, distance, tilt, turn):
    view = area.spaces.active.region_3d
    view.view_location, view.view_distance, view.view_rotation = (
        centre,
        distance,
        Euler((tilt, 0, turn)).to_quaternion(),
    )
    return np.array(view.view_rotation @ Vector((1, 0, 0))), np.array(view.view_rotation @ Vector((0, 1, 0)))


def punches(rig):
    stage.ops.import_take(filepath=str(DATA / "cmu/02_05.bvh"), frame_rate="SCENE")
    source = settings.source
    stage.retarget(source, rig).animation_data.action.name = "Boxing"
    source.hide_set(True)
    stage.ops.find_similar(frame_start=66, frame_end=106)
    stage.ops.build_family(parameter="HAND")
    bpy.context.scene.frame_set(10)
    item = settings.families.built[0]
    first = np.array(item.target)
    right, up = look((*first[:2], 1), 3.4, 1.35, -0.9)
    yield from show_only("Find Similar")
    yield from shoot("find", region("UI"))
    yield from show_only("Family", "Series")

    before, own, last = stage.state(), place(rig, "hand.R"), first + 0.12 * up - 0.1 * right
    yield from begin("drag_family")
    yield from drag(first, last)
    facts["hand_follows"], facts["drag_writes"] = stage.length(place(rig, "hand.R") - last), stage.state() != before
    press("ESC")
    yield from ended()
    facts["escape_restores"] = bool(stage.state() == before and np.allclose(place(rig, "hand.R"), own, atol=1e-4))
    yield from begin("drag_family")
    yield from drag(first, last)
    yield from release(last)
    bpy.context.scene.frame_set(stage.action(rig).pose_markers["Apex"].frame)
    facts["hand_lands"] = stage.length(place(rig, "hand.R") - last)
    yield from shoot("family")


def stoop(rig):
    stage.ops.library_add_files(directory=str(DATA / "cmu"), files=[{"name": "02_06.bvh"}])
    bpy.context.scene.frame_set(2)
    yield from show_only("Natural Pose")
    first, head = place(rig, "hand.L"), place(rig, "head")[2]
    last = first - 0.65 * look((*first[:2], 0.8), 3.4, 1.5, 0.9)[1]
    yield from begin("natural_pose")
    yield from drag(first, last)
    yield from release(last)
    bpy.context.scene.frame_set(2)
    facts["pose_lands"], facts["head_drops"] = stage.length(place(rig, "hand.L") - last), head - place(rig, "head")[2]
    facts["warp_keys"] = len(stage.action(rig).motionwright.warp.warp_keys)
    yield from shoot("natural-pose")


def turns(rig):
    settings.library.takes.clear()
    stage.ops.library_add_files(directory=str(DATA / "cmu"), files=[{"name": f"16_1{n}.bvh"} for n in "13579"])
    stage.ops.build_family(parameter="TURN", examples="LIBRARY")
    line = np.reshape(settings.families.built[1]["outline"], (-1, 3))
    look((*line.mean(axis=0)[:2], 0), 11, 0.8, 0.3)
    yield from show_only("Family")
    yield from begin("drag_family")
    yield from drag(line[len(line) // 2], line[-14])
    yield from release(line[-14])
    bpy.context.scene.frame_set(stage.frames(rig)[-1])
    facts["walk_ends"] = stage.length((place(rig, "hips") - line[-14])[:2])
    yield from shoot("turn-family")


def steered(rig):
    settings.families.gait = "Turn"
    yield from show_only("Follow Path", "Steer")
    yield from shoot("gait", region("UI"))
    with here():
        stage.ops.steer("INVOKE_DEFAULT", True, family="Turn", follow_view=False)
    while not (run := window.modal_operators[0]._run):
        yield 0.05
    window.event_simulate("D", "PRESS", x=area.x + 300, y=area.y + 300)
    deadline = time.monotonic() + 60
    while len(run.commands) < 4.5 * run.fps and time.monotonic() < deadline:
        yield 0.05
    press("RET")
    yield from ended()
    way = np.diff(stage.track(rig, ["hips"], stage.frames(rig)[-30::29])[:, 0], axis=0)[0]
    facts["steered_off"] = float(
        stage.degrees(way, np.array(area.spaces.active.region_3d.view_rotation @ Vector((1, 0, 0))))
    )


def script():
    bpy.data.batch_remove(list(bpy.data.objects))
    area.spaces.active.show_region_ui, bpy.context.scene.render.fps, settings.show_contacts = True, 30, False
    yield 1
    rig = stage.person()
    for part in (punches, stoop, turns, steered):
        yield from part(rig)


start(script())
