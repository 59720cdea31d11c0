"""Imports a long take through the file dialog: once cancelled with Esc, and once to its end. Then drops one."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from driver import FOLDER, facts, here, press, stage, start, window

FRAMES = 40_000


def long_take():
    path = FOLDER / "long.bvh"
    with here():
        stage.walker(0.2)
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=1, frame_end=2)
    *head, _, period, row, _ = path.read_text().splitlines()
    path.write_text("\n".join([*head, f"Frames: {FRAMES}", period, *[row] * FRAMES]))
    return path


def is_importing():
    is_browsing = any(area.type == "FILE_BROWSER" for area in window.screen.areas)
    return not is_browsing and any("import_take" in operator.bl_idname for operator in window.modal_operators)


def through_the_dialog(path):
    with here():
        stage.ops.import_take("INVOKE_DEFAULT", True, filepath=str(path))
    yield 1
    window.event_simulate("MOUSEMOVE", "NOTHING", x=600, y=400)
    yield 0.3
    press("RET")
    while not is_importing():
        yield 0.01


def script():
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    path, before = long_take(), stage.state()
    yield from through_the_dialog(path)
    press("ESC")
    while is_importing():
        yield 0.1
    facts["escape_restores"] = stage.state() == before
    yield 0.5
    yield from through_the_dialog(path)
    while is_importing():
        yield 0.1
    facts["seconds"] = bpy.data.actions["long"].frame_range[1] / bpy.context.scene.render.fps
    np.savez(FOLDER / "dropped.npz", poses=np.zeros((5, 156)))
    with here():
        bpy.ops.wm.drop_import_file("INVOKE_DEFAULT", directory=str(FOLDER), files=[{"name": "dropped.npz"}])
    yield 1
    facts["source_after_drop"] = bpy.context.scene.motionwright.source.name


start(script())
