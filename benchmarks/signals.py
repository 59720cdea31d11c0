"""The signal tools beside the Graph Editor's, on 2,000 frames of a 66-bone character and on ten times that."""

import sys
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion

from benchmarks import scenes
from benchmarks.rivals import in_graph_editor
from benchmarks.scenes import finish, joints, module, ops, say, seconds


def animated(frames: int) -> Any:
    """With jitter on every bone, so that every curve has work to do."""
    scenes.clear()
    source, rig = scenes.take("skeletons/neuron/freya_edit.bvh", frames), scenes.character("m2m-sample-rig.glb")
    ops.retarget(source=source.name)
    random, keys = np.random.default_rng(0), module("operators.bridge.curves.keys")
    for curve in (curve for curve in scenes.actions.curves_of(rig) if "rotation" in curve.data_path):
        times = np.arange(frames) + 1.0
        keys.write(curve, times, keys.sample(curve, times) + random.normal(0, 0.001, frames))
    ops.detect_contacts()
    return rig


def timings(frames: int) -> None:
    rig = animated(frames)
    clip, filters = finish(scenes.takes.open_motion(rig)).clip, module("core.signal.filters")
    time_map = module("core.timing.time_map").TimeMap.steady(frames, 1.5)
    tools = {
        "filter": lambda: filters.low_pass(clip, 6),
        "denoise": lambda: finish(module("core.signal.denoising").denoise(clip)),
        "retime": lambda: module("core.timing.resampling").retime(clip, time_map),
    }
    for name, core in tools.items():
        times = [seconds(core)]
        for keep in (False, True):
            times.append(seconds(partial(getattr(ops, name), keep_contacts=keep)))
            ops.go_back()
        say(frames, name, *times)
    say(frames, "Butterworth", "", in_graph_editor(rig, "butterworth_smooth", cutoff_frequency=6), "")


def sliders() -> None:
    rig, settings = animated(2000), bpy.context.scene.motionwright
    bpy.context.scene.frame_set(1000)

    def rate(owner: Any, name: str, value: Any) -> None:
        def drag(step: float) -> None:
            setattr(owner, name, value(step))
            bpy.context.view_layer.update()

        times = [seconds(partial(drag, step)) for step in np.linspace(0.2, 0.9, 60)]
        say(f"{name} slider", "first s", times[0], "updates a second", 1 / float(np.median(times)))

    rate(settings, "gains", lambda step: (1 + step,) * 7)
    ops.band_preset(preset="FLAT")
    rig.pose.bones["upperarm_l"].rotation_quaternion @= Quaternion((1, 0, 0), 1)
    ops.warp_key()
    rate(rig.animation_data.action.motionwright.warp, "influence", float)


def reduction() -> None:
    scenes.clear()
    rig = scenes.take("cmu/14_04.bvh", 2000)
    original, count = joints(rig), scenes.actions.count_keys(rig)

    def row(name: str, time: float) -> float:
        error = 1000 * float(np.linalg.norm(joints(rig) - original, axis=-1).max())
        say(name, time, f"{scenes.actions.count_keys(rig) / count:.1%}", error)
        return error

    say("tool", "s", "keys", "worst joint mm")
    row("Reduce Keys", seconds(ops.reduce_keys))
    ops.go_back()
    dense = rig.animation_data.action
    for margin in (0.004, 0.001):
        scenes.actions.assign(rig, dense.copy())
        error = row(
            f"Decimate, margin {margin}", in_graph_editor(rig, "decimate", mode="ERROR", remove_error_margin=margin)
        )
        scenes.actions.assign(rig, dense)
        row("Reduce Keys at that error", seconds(partial(ops.reduce_keys, tolerance=error / 1000)))
        ops.go_back()


def punch() -> None:
    """With 0.4 degrees of jitter on every angle."""
    rivals = {
        "Denoise": lambda rig: ops.denoise(),
        "Butterworth, 6 Hz": lambda rig: in_graph_editor(rig, "butterworth_smooth", cutoff_frequency=6),
        "Butterworth, default": lambda rig: in_graph_editor(rig, "butterworth_smooth"),
        "Gaussian, default": lambda rig: in_graph_editor(rig, "gaussian_smooth"),
    }

    def noisy(rows: np.ndarray) -> np.ndarray:
        return rows + np.random.default_rng(1).normal(0, 0.4, rows.shape) * (np.arange(rows.shape[1]) > 2)

    def peak(track: np.ndarray) -> float:
        return float(np.linalg.norm(track[4:, hands] - track[:-4, hands], axis=-1).max())

    scenes.clear()
    rig = scenes.take("cmu/02_05.bvh", 900)
    clean, hands = (
        joints(rig),
        [finish(scenes.takes.open_motion(rig)).clip.skeleton.index(n) for n in ("LeftHand", "RightHand")],
    )
    say("tool", "peak hand speed kept", "error mm", "clean take moves mm")
    for name, smooth in rivals.items():
        results = []
        for edit in (noisy, np.copy):
            scenes.clear()
            smooth(rig := scenes.take("cmu/02_05.bvh", 900, edit))
            results.append(joints(rig))
        say(
            name,
            f"{peak(results[0]) / peak(clean):.0%}",
            *(1000 * float(np.linalg.norm(found - clean, axis=-1).mean()) for found in results),
        )


def speeds() -> None:
    say("frames", "tool", "core s", "operator s", "with replanting s")
    for frames in (200, 2000, 20_000):  # the first pays for the imports
        timings(frames)


if __name__ == "__main__":
    for part in (speeds, sliders, punch, reduction):
        if part.__name__ in sys.argv[2:] or len(sys.argv) < 3:
            part()
