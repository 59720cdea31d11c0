"""Low-pass, high-pass and band-pass filters on a clip. Cutoffs are in Hz, and `bones` is a mask."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..clip import Clip
from ..errors import MotionError
from ..frames.smoothing import running_median
from ..geometry import rotations as rot
from .convolution import Kernel, b_spline, convolved, windowed_sinc
from .signals import Signals


def smoothed(signals: Signals, kernels: Sequence[Kernel], loop: bool | None = None) -> list[np.ndarray]:
    """Filters the values by each kernel, never across a cut. Unless told, it finds out if the clip loops."""
    values, spans = signals.unbroken()
    wraps = len(spans) == 1 and (signals.wraps if loop is None else loop)
    parts = [list(convolved(values[start:stop], kernels, wraps)) for start, stop in spans]
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]


def check_cutoff(cutoff: float, clip: Clip) -> None:
    """Refuses a cutoff that the clip's rate or length cannot hold."""
    lowest = clip.fps / len(clip)
    if len(clip) < 5 or lowest >= clip.fps / 2:
        raise MotionError(f"{len(clip)} frames are too few to filter. It takes at least 5")
    if not 0 < cutoff < clip.fps / 2:
        raise MotionError(f"The cutoff must be above 0 and below {clip.fps / 2:.4g} Hz, which is half the frame rate")
    if cutoff < lowest:
        raise MotionError(
            f"{len(clip):,} frames are too few to filter at {cutoff:.3g} Hz. "
            f"Take at least {int(np.ceil(clip.fps / cutoff)):,} frames, or a cutoff of at least {lowest:.3g} Hz"
        )


def low_pass(
    clip: Clip, cutoff: float, bones: np.ndarray | None = None, loop: bool | None = None, soft: bool = False
) -> Clip:
    """Keeps what is slower than the cutoff, with no lag.

    A `soft` filter is the repeated B-spline kernel: it never overshoots, and dulls more of what it passes.
    """
    check_cutoff(cutoff, clip)
    signals = Signals(clip, bones)
    kernel = (b_spline if soft else windowed_sinc)(cutoff / clip.fps)
    if not len(signals):
        return clip
    result = signals.rebuilt(smoothed(signals, [kernel], loop)[0])
    return result if loop is False else result.closed_like(clip)


def high_pass(clip: Clip, cutoff: float, bones: np.ndarray | None = None, loop: bool | None = None) -> Clip:
    """Keeps what the low-pass filter takes away, on top of the mean pose."""
    slow = low_pass(clip, cutoff, bones, loop)
    changed = (slow.rotations != clip.rotations).any(axis=(0, 2))
    turns = clip.rotations.copy()
    turns[:, changed] = rot.multiply(
        rot.mean(turns[:, changed]), rot.relative(slow.rotations[:, changed], turns[:, changed])
    )
    offsets, scales = (
        np.where((low != own).any(axis=(0, 2))[:, None], own - low + own.mean(axis=0), own)
        for own, low in ((clip.offsets, slow.offsets), (clip.scales, slow.scales))
    )
    return replace(clip, rotations=turns, offsets=offsets, scales=scales)


def band_pass(clip: Clip, low: float, high: float, bones: np.ndarray | None = None, loop: bool | None = None) -> Clip:
    """Keeps what lies between two cutoffs, on top of the mean pose."""
    if low >= high:
        raise MotionError(f"The low cutoff, {low:.3g} Hz, must be below the cutoff, {high:.3g} Hz")
    return high_pass(low_pass(clip, high, bones, loop), low, bones, loop)


def median(clip: Clip, seconds: float, bones: np.ndarray | None = None) -> Clip:
    """Takes out whatever lasts less than half of `seconds`, and keeps steps sharp."""
    signals, reach = Signals(clip, bones), max(1, round(seconds * clip.fps / 2))
    if len(clip) <= 2 * reach:
        raise MotionError(f"{len(clip)} frames are too few for this width. It takes at least {2 * reach + 1}")
    return signals.rebuilt(running_median(signals.values, reach)).closed_like(clip) if len(signals) else clip
