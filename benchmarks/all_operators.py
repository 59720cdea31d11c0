"""Every operator that works on a take, at 2,000 frames and at ten times that; then, with --all, every other benchmark.

The share of `core` is found by sampling the stack, so that no operator needs a second set-up.
"""

import importlib
import runpy
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FrameType
from typing import cast

import bpy
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    active_object,
    current_scene,
    scene_settings,
)
from bpy.types import Action, Object

from benchmarks import baselines
from benchmarks.measuring import print_row, seconds
from staging import scenes
from staging.scenes import ops

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "blender"))
listed = importlib.import_module("listed")
TAKE, CHARACTER = "skeletons/vicon_pymo/AV_8Walk_Meredith_HVHA_Rep1.bvh", "Geno.fbx"
SAMPLING = 0.004  # seconds between looks at the stack
STRIDE = {"frame_start": 200, "frame_end": 340}


def _family(_rig: Object, _source: Object) -> None:
    ops.find_similar(**STRIDE)
    ops.build_family(parameter="TURN")


def _retargeting(rig: Object, source: Object) -> float:
    rig.animation_data_clear()
    baselines.constrain(source, rig)
    return seconds(lambda: baselines.bake(source))


def _fading(rig: Object, _source: Object, is_joined: bool) -> float:
    return baselines.cross_fade(rig, cast(Action, scenes.action(rig).copy()), is_joined)


# The tests' options suit takes of a few seconds.
OPTIONS = listed.EDITS | listed.OTHERS | {"find_similar": STRIDE, "reduce_keys": {}, "stretch": {"length": 1500}}
SET_UPS = listed.SET_UPS | {"apply_family": _family, "family_series": _family}
# Blender's own way, and the operators whose job it does. NLA strips and constraints become keys only by baking.
BASELINES: dict[str, tuple[Callable[[Object, Object], float], str]] = {
    "Copy Rotation, baked": (_retargeting, "retarget"),
    "Butterworth": (lambda rig, _: baselines.in_graph_editor(rig, "butterworth_smooth"), "filter"),
    "Gaussian": (lambda rig, _: baselines.in_graph_editor(rig, "gaussian_smooth"), "denoise"),
    "Decimate": (
        lambda rig, _: baselines.in_graph_editor(rig, "decimate", mode="ERROR", remove_error_margin=0.004),
        "reduce_keys",
    ),
    "A mix of strips, baked": (partial(_fading, is_joined=False), "blend add_difference warp_key"),
    "Joined strips, baked": (partial(_fading, is_joined=True), "transition build_sequence"),
    "Bake Action": (
        lambda rig, _: seconds(lambda: baselines.bake(rig)),
        "retime warp_time change_frame_rate reverse match_timing root_motion make_in_place add_travel bend "
        "solve drag add_constraint natural_pose",
    ),
}


def split_seconds(call: Callable[[], object]) -> tuple[float, float]:
    """Times a call, in all and in `core`."""
    start = last = time.perf_counter()
    inside = 0.0

    def sample(_signal: int, frame: FrameType | None) -> None:
        nonlocal last, inside
        while frame and "motionwright" not in frame.f_code.co_filename:
            frame = frame.f_back
        now = time.perf_counter()
        if frame and "core" in Path(frame.f_code.co_filename).parts:
            inside += now - last
        last = now

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, SAMPLING, SAMPLING)
    try:
        call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.perf_counter() - start, inside


def saved_scene(frames: int, path: str) -> None:
    """Saves a file with a retargeted take of this length."""
    scenes.clear()
    source, rig = scenes.take(TAKE, frames), scenes.character(CHARACTER)
    source.name = "Source"
    ops.retarget(source=source.name)
    scenes.select_bones(rig, lambda name: "arm" in name.lower())
    pair = scene_settings().frame_pairs.add()
    pair.old, pair.new = 20, 28
    current_scene().frame_set(25)
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)


def opened(path: str) -> tuple[Object, Object]:
    """Opens that file, and returns its rig and its source."""
    bpy.ops.wm.open_mainfile(filepath=path)
    return active_object(), bpy.data.objects["Source"]


def timed(name: str, path: str) -> tuple[float, float]:
    """Times an operator on that file, in all and in `core`."""
    rig, source = opened(path)
    if name in SET_UPS:
        SET_UPS[name](rig, source)
    if name in listed.POSES:
        listed.POSES[name](rig)
    return split_seconds(partial(getattr(ops, name), **OPTIONS[name]))


def main() -> None:
    """Prints the table, and runs the other benchmarks if asked to."""
    names = [name for name in sorted(OPTIONS) if name in sys.argv or "--only" not in sys.argv]
    with tempfile.TemporaryDirectory() as folder:
        usual, long = (f"{folder}/{frames}.blend" for frames in (2000, 20000))
        for path in (usual, long):
            saved_scene(int(Path(path).stem), path)
        theirs: dict[str, tuple[str, float]] = {}
        for way, (run, jobs) in BASELINES.items():
            if set(jobs.split()) & set(names):
                rig, source = opened(usual)
                for mesh in rig.children:  # which makes baking as quick as it can be
                    mesh.hide_viewport = True
                theirs |= dict.fromkeys(jobs.split(), (way, run(rig, source)))
        print_row(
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
            print_row(name, *small, *large, large[0] / small[0], way, time / small[0] or "")
    for script in sorted(HERE.glob("*.py")) if "--all" in sys.argv else ():
        if script.stem not in ("__init__", "drawing", "all_operators", "limits", "baselines", "measuring"):
            print_row(script.name)
            runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
