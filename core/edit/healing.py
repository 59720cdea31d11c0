"""Rebuilds a bad span of some bones: from a like moment elsewhere in the take if there is one, else from its edges."""

import numpy as np
from scipy import fft

from ..clip import Clip
from ..errors import MotionError
from ..frames.smoothing import filled
from ..signal.signals import Signals
from .scope import with_bones_of

CONTEXT = 0.25  # seconds either side, in which the bad bones themselves must match
LONGEST_BRIDGE = 0.15  # seconds: a shorter span needs nothing but its edges
ALIKE = 0.5  # the difference between two moments, as a share of how much happens in one
CARRY = 0.15  # seconds for which the motion at an edge goes on into the span


def heal(clip: Clip, start: int, stop: int, bones: np.ndarray) -> tuple[Clip, int | None]:
    """Rebuilds a span of the masked bones. Returns the clip, and the frame that it was borrowed from, if any."""
    if start < 2 and stop > len(clip) - 2:
        raise MotionError("The span covers the whole take. Leave at least 2 good frames beside it")
    if clip.cycle:  # whose ends agree, and so are good
        start, stop = max(start, 1), min(stop, len(clip) - 1)
    # Whatever is in the span must not decide how the bones' rotations are measured.
    nearest = np.r_[0:start, np.full(stop - start, start - 1 if start else stop), stop : len(clip)]
    clip = with_bones_of(clip, clip.poses(nearest), bones)
    signals = Signals(clip)
    values, known, bad = signals.values.copy(), np.ones(len(clip), bool), bones[signals.bones]
    known[start:stop] = False
    first, last = max(start - round(CONTEXT * clip.fps) - 2, 0), min(stop + round(CONTEXT * clip.fps) + 2, len(clip))
    window = slice(first, last)
    if not bad.any():
        return clip, None
    trusted = (known[window, None] | ~bad) & ~signals.roams
    source = (
        _likest(values * signals.weights[:, None], first, trusted, start, stop)
        if stop - start > LONGEST_BRIDGE * clip.fps
        else None
    )
    patch = 0.0 if source is None else values[source : source + last - first, bad]
    bridged = patch + filled(
        (values[window, bad] - patch).reshape(last - first, -1), known[window], CARRY * clip.fps
    ).reshape(last - first, -1, 3)
    values[start:stop, bad] = bridged[start - first : stop - first]
    chosen = Signals(clip, bones)
    return chosen.rebuilt(values[:, bad]), None if source is None else source + start - first


def _likest(values: np.ndarray, first: int, trusted: np.ndarray, start: int, stop: int) -> int | None:
    """Where the window that begins at `first` recurs, going by its `trusted` (frames, signals) values."""
    count, size = len(trusted), fft.next_fast_len(len(values) + len(trusted))
    values, mask = values.reshape(len(values), -1), np.repeat(trusted, 3, axis=1)
    window = values[first : first + count] * mask

    def sliding(track: np.ndarray, pattern: np.ndarray) -> np.ndarray:
        product = (fft.rfft(track, size, axis=0) * fft.rfft(pattern, size, axis=0).conj()).sum(axis=1)
        return fft.irfft(product, size)[: len(values) - count + 1]

    costs = sliding(values**2, mask) - 2 * sliding(values, window) + (window**2).sum()
    costs[max(start - count + 1, 0) : stop] = np.inf
    happening = (((window - window.sum(axis=0) / np.maximum(mask.sum(axis=0), 1)) * mask) ** 2).sum()
    return int(costs.argmin()) if costs.min() < ALIKE * happening else None
