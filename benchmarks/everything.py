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

from benchmarks import rivals, scenes
from benchmarks.scenes import ops, say, seconds

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "blender"))
listed: Any = __import__("listed")
TAKE, CHARACTER = "skeletons/vicon_pymo/AV_8Walk_Meredith_HVHA_Rep1.bvh", "Geno.fbx"
STRIDE = {"frame_start": 200, "frame_end": 340}


def _family(_rig: Any, _source: Any) -> None:
    ops.find_similar(**STRIDE)
    ops.build_family(parameter="TURN")


def _retargeting(rig: Any, source: Any) -> float:
    rig.animation_data_clear()
    rivals.constrain(source, rig)
    return seconds(lambda: rivals.bake(source))


def _fading(rig: Any, _source: Any, is_joined: bool) -> float:
    return rivals.cross_fade(rig, scenes.actions.action_of(rig).copy(), is_joined)


# The tests' options suit takes of a few seconds.
OPTIONS = listed.EDITS | listed.OTHERS | {"find_similar": STRIDE, "reduce_keys": {}, "stretch": {"length": 1500}}
SET_UPS = listed.SET_UPS | {"apply_family": _family, "family_series": _family}
# Blender's own way, and the operators whose job it does. NLA strips and constraints become keys only by baking.
RIVALS: dict[str, tuple[Callable[[Any, Any], float], str]] = {
    "Copy Rotation, baked": (_retargeting, "retarget"),
    "Butterworth": (lambda rig, _: rivals.in_graph_editor(rig, "butterworth_smooth"), "filter"),
    "Gaussian": (lambda rig, _: rivals.in_graph_editor(rig, "gaussian_smooth"), "denoise"),
    "Decimate": (
        lambda rig, _: rivals.in_graph_editor(rig, "decimate", mode="ERROR", remove_error_margin=0.004),
        "reduce_keys",
    ),
    "A mix of strips, baked": (partial(_fading, is_joined=False), "blend add_difference warp_key"),
    "Joined strips, baked": (partial(_fading, is_joined=True), "transition build_sequence"),
    "Bake Action": (
        lambda rig, _: seconds(lambda: rivals.bake(rig)),
        "retime warp_time change_frame_rate reverse match_timing root_motion make_in_place add_travel bend "
        "solve drag add_constraint natural_pose",
    ),
}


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
        (bone if hasattr(bone, "select") else bone.bone).select = "arm" in bone.name.lower()
    pair = bpy.context.scene.motionwright.frame_pairs.add()
    pair.old, pair.new = 20, 28
    bpy.context.scene.frame_set(25)
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)


def opened(path: str) -> tuple[Any, Any]:
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.context.active_object, bpy.data.objects["Source"]


def timed(name: str, path: str) -> tuple[float, float]:
    rig, source = opened(path)
    if name in SET_UPS:
        SET_UPS[name](rig, source)
    if name in listed.POSES:
        listed.POSES[name](rig)
    return split_seconds(partial(getattr(ops, name), **OPTIONS[name]))


def main() -> None:
    names = [name for name in sorted(OPTIONS) if name in sys.argv or "--only" not in sys.argv]
    with tempfile.TemporaryDirectory() as folder:
        usual, long = (f"{folder}/{frames}.blend" for frames in (2000, 20000))
        for path in (usual, long):
            saved_scene(int(Path(path).stem), path)
        theirs: dict[str, tuple[str, float]] = {}
        for way, (run, jobs) in RIVALS.items():
            if set(jobs.split()) & set(names):
                rig, source = opened(usual)
                for mesh in rig.children:  # which makes baking as quick as it can be
                    mesh.hide_viewport = True
                theirs |= dict.fromkeys(jobs.split(), (way, run(rig, source)))
        say(
            "operator",
            "2,000 frames",
            "in core",
            "20,000 frames",
            "in core",
            "growth",
            "Blender's way",
            "times as fast",
        )
        for name in names:
            timed(name, usual)  # pays for the imports
            small, large = (timed(name, path) for path in (usual, long))
            way, time = theirs.get(name, ("", 0.0))
            say(name, *small, *large, large[0] / small[0], way, time / small[0] or "")
    for script in sorted(HERE.glob("*.py")) if "--all" in sys.argv else ():
        if script.stem not in ("__init__", "drawing", "everything", "limits", "rivals", "scenes"):
            say(script.name)
            runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
