"""Scenes and timers for the benchmarks. They run inside Blender: python3 tools/blender.py benchmarks/NAME.py"""

import importlib
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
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
    *(module(f"operators.bridge.{n}") for n in ("curves.actions", "io.files", "takes.takes")),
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
    bvh = finish(module("core.io.bvh").read_bvh((DATA / name).read_text()))
    rows = bvh.table[1:]
    rows = edit(np.pad(rows, ((0, frames), (0, 0)), "reflect")[:frames] if frames else rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(name).name)
        path.write_text(replace(bvh, table=rows.round(5)).text())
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
