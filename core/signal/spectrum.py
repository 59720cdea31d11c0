"""How much of each frequency a motion holds."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from ..clip import Clip
from ..errors import MotionError
from .signals import Signals

WINDOW = 2.0  # seconds
SHORTEST = 16  # frames
ABOVE_NOISE, FAINTEST = 7, -55  # decibels: what stands clear of the noise, and what can still be seen
HEADROOM = 1.2  # times the highest frequency of the motion, since a filter halves what lies at its cutoff


class Spectrum(NamedTuple):
    """A power spectrum, in decibels below the strongest. Above `suggested` Hz, little but noise is left."""

    hertz: np.ndarray
    levels: np.ndarray
    suggested: float


def spectrum(clip: Clip, bones: np.ndarray | None = None) -> Spectrum:
    """Estimates the power spectrum by Welch's (1967) method, on the longest span without a cut."""
    signals = Signals(clip, bones)
    if not len(signals):
        raise MotionError("Nothing moves in these bones and frames")
    values, spans = signals.unbroken()
    start, stop = max(spans, key=lambda span: span[1] - span[0])
    if stop - start < SHORTEST:
        raise MotionError(f"{stop - start} frames are too few for a spectrum. It takes at least {SHORTEST}")
    # Steps leak less than places do, since travel is a constant among them.
    steps = np.diff(values[start:stop] * signals.weights[:, None], axis=0).reshape(stop - start - 1, -1)
    count = min(len(steps), max(int(WINDOW * clip.fps), SHORTEST))
    power = np.zeros(count // 2 + 1)
    for window in sliding_window_view(steps, count, axis=0)[:: count // 2]:
        power += (np.abs(fft.rfft((window - window.mean(axis=1, keepdims=True)) * np.hanning(count))) ** 2).sum(axis=0)
    hertz = fft.rfftfreq(count, 1 / clip.fps)[1:]
    power = power[1:] / np.sin(np.pi * hertz / clip.fps) ** 2 + 1e-30
    levels = 10 * np.log10(power / power.max())

    # The motion ends where it meets the noise, or where what is left of it could not be seen.
    envelope = ndimage.uniform_filter1d(levels, max(1, round(1 / hertz[0])), mode="nearest")
    strong = np.flatnonzero(envelope > max(np.median(levels[len(levels) // 2 :]) + ABOVE_NOISE, FAINTEST))
    suggested = HEADROOM * hertz[strong[-1]] if len(strong) else hertz[0]
    return Spectrum(hertz, levels, round(float(np.clip(suggested, min(2, 0.2 * clip.fps), 0.4 * clip.fps)), 1))
