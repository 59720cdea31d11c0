"""A game clip, with each tool redone as its redo panel would; and a shot whose door knob is moved after reopening."""

import sys
import time
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from driver import FOLDER, area, facts, here, panels, stage, start, window


def invoke(name, **options):
    with here():
        getattr(stage.ops, name)("INVOKE_DEFAULT", True, **options)
    while window.modal_operators:
        yield 0.05
    yield 0.1


def game_clip():
    """Blender's redo runs an operator straight after an undo, before the scene is evaluated."""
    source, rig = (bpy.data.objects[name] for name in ("Walker", "Pudding"))
    facts["redo_gaps"] = {}
    for name in ("denoise", "retarget", "make_loop", "root_motion", "reduce_keys"):
        obj = stage.activate(source if name == "denoise" else rig)
        with here():
            bpy.ops.ed.undo_push()
        yield from invoke(name)
        first = stage.track(obj)
        with here():
            bpy.ops.ed.undo_redo()
        source, rig = (bpy.data.objects[name] for name in ("Walker", "Pudding"))
        facts["redo_gaps"][name] = float(np.abs(stage.track(bpy.context.view_layer.objects.active) - first).max())
    stride = np.diff(stage.track(rig, times=[stage.frames(rig)[0], stage.frames(rig)[-1]]), axis=0)[0]
    facts["stride"], facts["seam"] = float(stage.length(stride[0])), float(np.ptp(stride, axis=0).max())


def shot():
    rig = bpy.data.objects["Pudding"]
    yield from invoke("follow_path", curve=stage.poly_curve([(1, 1, 0), (0, 0, 0), (0, -2.5, 0)], "Way").name)
    with here():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -2.5, 0.05), scale=(2, 3, 0.1))
    step, last = bpy.context.view_layer.objects.active, stage.frames(rig)[-1]
    stage.activate(rig)
    yield from invoke("add_constraint", kind="TERRAIN", target=step.name)
    bpy.context.scene.collection.objects.link(knob := bpy.data.objects.new("Knob", None))
    knob.location = stage.track(rig, ["hand.R"], [last])[0, 0] + [0, -0.1, 0.1]
    bpy.context.scene.frame_set(last)
    yield from invoke("add_constraint", kind="PLACE", bone="hand.R", target="Knob")
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / "shot.blend"), load_ui=False)
    yield 0.5

    rig, knob = bpy.data.objects["Pudding"], bpy.data.objects["Knob"]
    keys, deadline = stage.digest(rig), time.monotonic() + 30
    knob.location.z += 0.1
    while stage.digest(rig) == keys and time.monotonic() < deadline:
        yield 0.2
    yield 0.3
    marks = panels.motion_overlays._marks(stage.action(rig).motionwright.constraints)
    facts["mark_gap"] = float(stage.length(np.array(marks[-1].place) - knob.location))
    facts["hand_gap"] = float(stage.length(stage.track(rig, ["hand.R"], [last])[0, 0] - knob.location))
    toes = stage.track(rig, ["foot.L", "foot.R"])[..., 2].min(axis=1)
    facts["climbed"] = float(toes[-20:].min() - toes[:20].min())


def script():
    bpy.data.batch_remove(list(bpy.data.objects))
    area.spaces.active.shading.type = "WIREFRAME"
    yield from invoke("add_example")
    yield from game_clip()
    yield from shot()


start(script())
