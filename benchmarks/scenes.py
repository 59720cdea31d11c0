"""Scenes and timers for the benchmarks. They run inside Blender: python3 tools/blender.py benchmarks/NAME.py"""

import importlib
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

DATA = Path(os.environ.get("MOTIONWRIGHT_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
ops: Any = bpy.ops.motionwright  # type: ignore[attr-defined]


def module(name: str) -> Any:
    return importlib.import_module(f"bl_ext.user_default.motionwright.{name}")


finish, actions, files, takes = (
    module("core.work").finish,
    *(module(f"operators.bridge.{n}") for n in ("actions", "files", "takes")),
)


def say(*cells: object) -> None:
    print(
        "\n| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def clear() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def activate(obj: Any) -> Any:
    module("operators.bridge.scenes").select_only([obj])
    return obj


def take(name: str, frames: int | None = None, edit: Callable[[np.ndarray], np.ndarray] = lambda rows: rows) -> Any:
    """A BVH take without its first frame. To reach a number of frames, it plays forward and backward in turn."""
    head, _, rest = module("core.bvh").tidy_bvh((DATA / name).read_text())[0].partition("Frames:")
    _, period, *lines = rest.splitlines()
    rows = np.loadtxt(lines[1:])
    rows = edit(np.pad(rows, ((0, frames), (0, 0)), "reflect")[:frames] if frames else rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(name).name)
        np.savetxt(path, rows, "%.5f", header=f"{head}Frames: {len(rows)}\n{period}", comments="")
        ops.import_take(filepath=str(path), frame_rate="TAKE")
    return activate(bpy.context.scene.motionwright.source)


def character(name: str) -> Any:
    return activate(files.import_file(DATA / "characters" / name).rig)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def joints(rig: Any) -> np.ndarray:
    return finish(takes.open_motion(rig)).clip.pose.positions


def constrain(source: Any, target: Any) -> None:
    """Sets up Blender's own way to retarget: Copy Rotation on each mapped bone, for Bake Action to follow."""
    for rig in (source, target):
        ops.find_bones(rig=rig.name)
    for row in target.motionwright.bone_map:
        if row.bone and (theirs := source.motionwright.bone_map[row.name].bone):
            for kind in ("COPY_ROTATION", "COPY_LOCATION")[: 1 + (row.name == "hips")]:
                constraint = target.pose.bones[row.bone].constraints.new(kind)
                constraint.target, constraint.subtarget = source, theirs
    activate(target)


def bake(source: Any) -> None:
    span = takes.take_span(source)
    bpy.ops.nla.bake(
        frame_start=span.start,
        frame_end=span[-1],
        only_selected=False,
        visual_keying=True,
        clear_constraints=True,
        bake_types={"POSE"},
    )


def in_graph_editor(rig: Any, name: str, **options: Any) -> float:
    """Times one of the Graph Editor's operators on all of a rig's keys."""
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False
    for curve in actions.curves_of(rig):
        curve.select, curve.hide = True, False
        curve.keyframe_points.foreach_set("select_control_point", [True] * len(curve.keyframe_points))
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        return seconds(lambda: getattr(bpy.ops.graph, name)(**options))
