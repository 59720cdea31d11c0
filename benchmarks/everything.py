"""Every operator that works on a take, at 2,000 frames and at ten times that; then, with --all, every other benchmark.

The share of `core` is found by sampling the stack, so that no operator needs a second set-up.
"""

import runpy
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from benchmarks import scenes
from benchmarks.scenes import ops, say

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "blender"))
listed: Any = __import__("listed")
# These need short examples, and have benchmarks of their own.
BY_EXAMPLE = {"apply_family", "family_series", "find_similar"}
TAKE, CHARACTER = "cmu/09_12.bvh", "mannequiny-0.3.0.glb"


def split_seconds(call: Callable[[], object]) -> tuple[float, float]:
    """In all, and in `core`."""
    start = last = time.perf_counter()
    inside = 0.0

    def sample(_signal: int, frame: Any) -> None:
        nonlocal last, inside
        while frame and "motionwright" not in frame.f_code.co_filename:
            frame = frame.f_back
        now = time.perf_counter()
        inside, last = inside + (now - last) * bool(frame and "core" in Path(frame.f_code.co_filename).parts), now

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, 0.004, 0.004)
    try:
        call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.perf_counter() - start, inside


def saved_scene(frames: int, path: str) -> None:
    scenes.clear()
    source, rig = scenes.take(TAKE, frames), scenes.character(CHARACTER)
    source.name = "Source"
    ops.retarget(source=source.name)
    for bone in rig.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = "arm" in bone.name
    pair = bpy.context.scene.motionwright.frame_pairs.add()
    pair.old, pair.new = 20, 28
    bpy.context.scene.frame_set(25)
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)


def timed(name: str, path: str) -> tuple[float, float] | str:
    bpy.ops.wm.open_mainfile(filepath=path)
    try:
        if name in listed.SET_UPS:
            listed.SET_UPS[name](bpy.context.active_object, bpy.data.objects["Source"])
        if name in listed.POSES:
            listed.POSES[name](bpy.context.active_object)
        return split_seconds(partial(getattr(ops, name), **(listed.EDITS | listed.OTHERS)[name]))
    except RuntimeError as error:
        return str(error).strip()


def main() -> None:
    names = sorted((listed.EDITS | listed.OTHERS).keys() - BY_EXAMPLE)
    names = [name for name in names if name in sys.argv or "--only" not in sys.argv]
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{frames}.blend" for frames in (2000, 20000)]
        for path in paths:
            saved_scene(int(Path(path).stem), path)
        say("operator", "2,000 frames", "in core", "20,000 frames", "in core", "growth")
        for name in names:
            small, large = (timed(name, path) for path in paths)
            if isinstance(small, str) or isinstance(large, str):
                say(name, small, large)
            else:
                say(name, *small, *large, large[0] / small[0])
    for script in sorted(HERE.glob("*.py")) if "--all" in sys.argv else ():
        if script.stem not in ("__init__", "everything", "limits", "scenes"):
            say(script.name)
            runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
