"""Plots what each signal tool does, for the manual. It needs matplotlib: python3 -m tools.plots"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib import pyplot

from core.clip import Clip
from core.edit.cutting import remove_span
from core.edit.healing import heal
from core.edit.warping import Warp, WarpKey
from core.example.figures import PERSON, skeleton_of
from core.example.walk import walk
from core.geometry import rotations as rot
from core.signal import filters
from core.signal.bands import Bands
from core.signal.denoising import denoise
from core.signal.key_fitting import fit_keys, splits
from core.signal.shaping import PRESETS, shaped
from core.timing.resampling import retime
from core.timing.time_map import TimeMap
from core.work import finish

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"
CLIP = walk(skeleton_of(PERSON), 4.4, 60, turning=0)
KNEE, AXIS = CLIP.skeleton.index("shin.L"), np.eye(3)[0]


def bend(clip: Clip) -> np.ndarray:
    """Returns the knee's angle on each frame, in degrees."""
    return np.degrees(rot.twist_angle(clip.rotations[:, KNEE], AXIS))


def disturbed(degrees: np.ndarray) -> Clip:
    """Returns the walk with these angles added to its knee."""
    turns = CLIP.rotations.copy()
    turns[:, KNEE] = rot.multiply(turns[:, KNEE], rot.about(AXIS, np.radians(degrees)))
    return replace(CLIP, rotations=turns)


def plot(name: str, before: Clip, results: Mapping[str, Clip | np.ndarray], keyed: np.ndarray | None = None) -> None:
    """Saves a plot of the knee before and after a tool."""
    figure, axes = pyplot.subplots(figsize=(8, 2.7), layout="constrained")
    axes.plot(np.arange(len(before)) / 60, bend(before), color="0.65", linewidth=1, label="Before")
    for label, result in results.items():
        values = bend(result) if isinstance(result, Clip) else result
        axes.plot(
            np.arange(len(values)) / 60, values, label=label, marker="" if keyed is None else "o", markevery=keyed
        )
    axes.set(xlabel="Seconds", ylabel="Knee, degrees")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(FOLDER / f"{name}.png", dpi=90)


def main() -> None:
    """Saves every plot."""
    random, frames = np.random.default_rng(3), np.arange(len(CLIP))
    noisy = disturbed(random.normal(0, 1.2, len(CLIP)))
    plot(
        "filter",
        noisy,
        {"Low-pass, 6 Hz": filters.low_pass(noisy, 6), "High-pass, 1.5 Hz": filters.high_pass(noisy, 1.5)},
    )
    spiky = disturbed(random.normal(0, 1.2, len(CLIP)) + 25 * np.isin(frames, (30, 95, 96, 200)))
    plot("denoise", spiky, {"Denoised": finish(denoise(spiky)).clip})
    bands = Bands(CLIP)
    plot(
        "bands",
        CLIP,
        {"Lively": bands.mixed((1, 1.3, 1.5, 1.4, 1.1, 1, 1)), "Calm": bands.mixed((1, 0.8, 0.7, 0.5, 0.3, 0.1, 0))},
    )
    limited, snappy = (
        shaped(CLIP, lambda x: PRESETS["SOFT_LIMIT"](x, 0.5)),
        shaped(CLIP, lambda x: PRESETS["SNAP"](x, 0.5)),
    )
    plot("shape", CLIP, {"Soft Limit": limited, "Snap": snappy})
    plot(
        "time",
        CLIP,
        {"1 s moved to 2 s, and 3 s kept": retime(CLIP, TimeMap.through(len(CLIP), [(60, 120), (180, 180)]))},
    )
    change = np.zeros((len(CLIP.skeleton), 9))
    change[KNEE, :3] = 0.6 * AXIS
    plot("warp", CLIP, {"One key at 2.2 s": Warp([WarpKey(132, change)], 60).applied(CLIP)})
    broken = disturbed(random.normal(0, 15, len(CLIP)) * (np.abs(frames - 115) < 15))
    healed = heal(broken, 100, 130, CLIP.skeleton.mask(["shin.L"]))[0]
    plot("heal", broken, {"Healed": healed, "2.5 s to 3.2 s removed as well": remove_span(healed, None, 150, 192)[0]})
    values, keyed = bend(CLIP)[None], np.isin(frames, (0, len(CLIP) - 1))[None]
    while (wanted := splits(np.abs(fit_keys(values, keyed).shown - values) - 0.6, keyed)).any():
        keyed |= wanted
    plot("reduce", CLIP, {f"{keyed.sum()} keys of {len(CLIP)}": fit_keys(values, keyed).shown[0]}, keyed[0])


if __name__ == "__main__":
    main()
