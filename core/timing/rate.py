"""Guesses the frame rate that a take was captured at, from how quickly its limbs move."""

import numpy as np
from scipy import fft

from ..body import Body
from ..clip import Clip
from ..feet.gait import find_steps
from ..frames.smoothing import blurred
from ..geometry.vectors import length

COMMON_RATES = np.array([30, 60, 120, 240])
# Hands and feet keep their velocity for about this many seconds, and peak near this speed in m/s.
USUAL_MEMORY, USUAL_SPEED = 0.14, 2.8
BLENDER_DEFAULT, QUICK = 24, 100  # frames a second; a scene above the second was set for a capture
TOO_SLOW, FAR_OFF = 1.9, 3.3  # factors; for takes with steps, the guess is within 0.4 and 1.9 times the truth
FEWEST_STEPS = 3
RARITY = np.array([0, 0.15, 0, 0.6])  # added to each common rate's distance in logarithms
FEWEST_FRAMES, LEAST_SWING = 20, 0.15  # frames, and metres on a person: less shows no pace
FORGOTTEN = 0.4  # the autocorrelation at which a velocity no longer counts as kept
MEMORY_SHARE, SPEED_SHARE = 0.85, 0.15  # of the guess; speed depends more on what the performer does


def rate_guess(clip: Clip, body: Body) -> float | None:
    """Guesses the frames a second from how long hands and feet keep their velocity.

    Within a factor of 1.5 for most takes; slow, held movements read too high. None for a body that barely moves.
    """
    places = clip.pose_of([body.anatomy.hips, *(limb.end for limb in body.anatomy.limbs)]).positions / body.size
    places = places[:, 1:] - places[:, :1]
    if len(clip) < FEWEST_FRAMES or length(np.ptp(places[len(clip) // 20 :], axis=0)).max() < LEAST_SWING:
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
    falls = int(np.argmax(likeness < FORGOTTEN * likeness[0]))
    memory = np.interp(-FORGOTTEN * likeness[0], -likeness[: falls + 1], np.arange(falls + 1))
    return float((memory / USUAL_MEMORY) ** MEMORY_SHARE * (USUAL_SPEED / peak) ** SPEED_SHARE)


def likely_rate(clip: Clip, body: Body) -> float:
    """Gives the clip's own rate, unless its motion is plainly too slow or too quick for that.

    Only steps are sure evidence, since a body may well move slowly. Blender's default rate, which nobody has chosen,
    gets less credit.
    """
    guess, is_default = rate_guess(clip, body), round(clip.fps) == BLENDER_DEFAULT
    if guess is None:
        return clip.fps
    is_far_off = guess < clip.fps / FAR_OFF or (guess > clip.fps * FAR_OFF and clip.fps < QUICK)
    is_too_slow = is_default and guess > clip.fps * TOO_SLOW
    if not (is_far_off or is_too_slow):
        return clip.fps
    if not ((is_default and is_far_off) or len(find_steps(clip, body.anatomy)) >= FEWEST_STEPS):
        return clip.fps
    # Rates above 120 are rare, and a slow take looks like one.
    return float(COMMON_RATES[(np.abs(np.log(COMMON_RATES / guess)) + RARITY).argmin()])
