"""Guesses the frame rate that a take was captured at, from how quickly its limbs move."""

import numpy as np
from scipy import fft

from ..body import Body
from ..clip import Clip
from ..smoothing import blurred
from ..vectors import length

COMMON_RATES = np.array([30, 60, 120, 240])
# Hands and feet keep their velocity for about this many seconds, and peak near this speed in m/s.
USUAL_MEMORY, USUAL_SPEED = 0.14, 2.8
BLENDER_DEFAULT = 24


def rate_guess(clip: Clip, body: Body) -> float | None:
    """Within a factor of 1.5 for most takes; slow, held movements read too high. None for a body that barely moves."""
    places = clip.pose_of([body.anatomy.hips, *(limb.end for limb in body.anatomy.limbs)]).positions / body.size
    places = places[:, 1:] - places[:, :1]
    if len(clip) < 20 or length(np.ptp(places[len(clip) // 20 :], axis=0)).max() < 0.15:
        return None
    steps = np.diff(places, axis=0)
    speeds = length(steps)
    # A glitch must not pass for quick movement.
    steps = blurred(steps * np.minimum(1, np.percentile(speeds, 95) / np.maximum(speeds, 1e-12))[..., None], 1.0)
    power = (np.abs(fft.rfft(steps - steps.mean(axis=0), 2 * len(steps), axis=0)) ** 2).sum(axis=(1, 2))
    likeness = fft.irfft(power)[: len(steps)]
    peak = np.percentile(length(steps).max(axis=1), 90)
    if peak < 1e-6:
        return None
    falls = int(np.argmax(likeness < 0.4 * likeness[0]))
    memory = np.interp(-0.4 * likeness[0], -likeness[: falls + 1], np.arange(falls + 1))
    return float((memory / USUAL_MEMORY) ** 0.85 * (USUAL_SPEED / peak) ** 0.15)


def likely_rate(clip: Clip, body: Body) -> float:
    """The clip's own rate, unless it is far off. Blender's default rate gets less credit than one that somebody set."""
    guess = rate_guess(clip, body)
    if guess is None:
        return clip.fps
    too_slow = clip.fps < 100 and guess > clip.fps * (1.9 if round(clip.fps) == BLENDER_DEFAULT else 3.3)
    if not (too_slow or guess < clip.fps / 3.3):
        return clip.fps
    # Rates above 120 are rare, and a slow take looks like one.
    return float(COMMON_RATES[(np.abs(np.log(COMMON_RATES / guess)) + np.array([0, 0.15, 0, 0.6])).argmin()])
