"""Guesses the frame rate that a take was captured at, from how long its steps last."""

import numpy as np

from ..body import Body
from ..clip import Clip
from ..smoothing import blurred
from ..spans import runs
from ..vectors import length

COMMON_RATES = np.array([24, 30, 60, 120, 240])
SWING = 0.4  # seconds in which one foot passes the other, much the same from a stroll to a sprint


def swing_frames(clip: Clip, body: Body) -> list[int]:
    """The length of each burst of movement of one foot against the other."""
    places = clip.pose_of([leg.end for leg in body.anatomy.legs]).positions / body.size
    apart = places[:, 0] - places[:, 1]
    speed = length(np.diff(blurred(apart, 1.0), axis=0))
    found = []
    for start, stop in runs(speed > 0.35 * np.percentile(speed, 90)) if len(speed) else ():
        if start > 0 and stop < len(speed) and stop - start > 2 and length(apart[stop] - apart[start]) > 0.3:
            found.append(stop - start)
    return found


def likely_rate(clip: Clip, body: Body) -> float:
    """The clip's own rate, unless at that rate its steps would be far too slow or too fast for a person."""
    swings = swing_frames(clip, body)
    if body.is_quadruped or not swings:
        return clip.fps
    guess = float(np.percentile(swings, 40)) / SWING
    if 1 / 2.6 < guess / clip.fps < (2.2 if len(swings) > 1 else 3.2):
        return clip.fps
    return float(COMMON_RATES[np.abs(np.log(COMMON_RATES / guess)).argmin()])
