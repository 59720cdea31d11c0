"""Zero-lag linear filters over the first axis, with ends that neither droop nor ring."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

SINC_REACH, KAISER_BETA = 1.6, 5.0  # waves either way, and the window that then stops all but 0.2%
HIGHEST_CUTOFF = 0.4  # cycles a frame; nearer the limit of 0.5 there is nothing left to smooth


class Kernel(NamedTuple):
    """A filter whose `gain` is its response to frequencies in cycles a frame. It reaches `reach` frames either way."""

    gain: Callable[[np.ndarray], np.ndarray]
    reach: int


def windowed_sinc(cutoff: float) -> Kernel:
    """Passes all below half the `cutoff`, in cycles a frame, and stops all above one and a half times it."""
    reach = int(np.ceil(SINC_REACH / min(cutoff, max(1 - 2 * cutoff, 0.05))))
    lags = np.arange(-reach, reach + 1)
    taps = np.sinc(2 * cutoff * lags) * np.kaiser(len(lags), KAISER_BETA)
    series = taps[reach:] * np.r_[1, np.full(reach, 2)] / taps.sum()
    return Kernel(lambda cycles: np.polynomial.chebyshev.chebval(np.cos(2 * np.pi * cycles), series), reach)


def b_spline(cutoff: float) -> Kernel:
    """Repeats [1/4, 1/2, 1/4] as often as it takes to halve a wave at the `cutoff`. It never overshoots."""
    passes = np.log(0.5) / (2 * np.log(np.cos(np.pi * cutoff))) if cutoff < HIGHEST_CUTOFF else 0.0
    return Kernel(lambda cycles: np.abs(np.cos(np.pi * cycles)) ** (2 * passes), int(4 * np.sqrt(passes / 2)) + 2)


def convolved(values: np.ndarray, kernels: Sequence[Kernel], loop: bool = False) -> Iterator[np.ndarray]:
    """Filters the values by each kernel in turn. The last frame of a `loop` repeats the first, perhaps further on."""
    frames, reach = len(values), max(kernel.reach for kernel in kernels)
    if frames < 4:
        yield from (values for _ in kernels)
        return
    rows = np.ascontiguousarray(values.reshape(frames, -1).T)
    ends = rows[:, [0, -1]] if loop else _steady_ends(rows, min(kernel.reach for kernel in kernels) // 3)
    # With the line between the ends taken out, the rest can be mirrored through zero, or wrapped.
    line = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * np.linspace(0, 1, frames)
    rows = rows - line
    if loop:
        count, margin, rows = frames - 1, 0, rows[:, :-1]
    else:
        count, margin = fft.next_fast_len(frames + 2 * reach, real=True), reach
        rows = np.hstack([_mirrored(rows, -margin, 0), rows, _mirrored(rows, frames, frames + margin)])
    spectrum = fft.rfft(rows, count)
    for kernel in kernels:
        result = fft.irfft(spectrum * kernel.gain(fft.rfftfreq(count)), count)
        result = np.hstack([result, result[:, :1]]) if loop else result[:, margin : margin + frames]
        yield (result + line).T.reshape(values.shape)


def _mirrored(rows: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Frames beyond the ends, as the rows go on when turned about each end in turn."""
    last = rows.shape[1] - 1
    frames = np.arange(start, stop) % (2 * last)
    return rows[:, np.minimum(frames, 2 * last - frames)] * np.where(frames > last, -1, 1)


def _steady_ends(rows: np.ndarray, reach: int) -> np.ndarray:
    """The first and last values as a parabola through their neighbours has them, so that noise does not set them."""
    count = min(reach, rows.shape[1])
    if count < 5:
        return rows[:, [0, -1]]
    weights = np.linalg.pinv(np.vander(np.linspace(0, 1, count), 3))[-1]
    return np.column_stack([rows[:, :count] @ weights, rows[:, : -count - 1 : -1] @ weights])
