"""Names for spans of a take, and those that its speed and turning suggest."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..compare.poses import Metric
from ..frames.smoothing import blurred
from ..frames.spans import fill_gaps, hysteresis, runs, without_short
from .profiles import Profile

STANDING, RUNNING = 0.3, 2.2  # m/s on a person
TURNING, SHARP = np.radians(16), np.radians(25)  # a second
CALM = 0.15  # m/s, of a typical joint
SETTLING = 0.8  # seconds that a stop or a start takes
BRIEF, TURN_BLUR, LAG = 0.3, 0.25, 0.1  # seconds: too short for a label; of a step's sway; to see a pose change
FLIGHT, MOST_FLIGHT = 2.5, 0.3  # m/s that time in the air counts for; the share of the time that counts at most
STEP, SPRINT = 0.6, 1.2 * RUNNING  # seconds between a runner's flights; m/s that are a run even with none


class Label(NamedTuple):
    """A named span of a take.

    `stop` is one past the last frame. Labels may overlap.
    """

    name: str
    start: int
    stop: int


def tidy(name: str) -> str:
    """Returns a label in lower case, with single spaces."""
    return " ".join(name.lower().split())


def suggested(profile: Profile) -> list[Label]:
    """Labels the spans in which a take stands, walks, runs, jumps, turns, starts and stops."""
    found = list[Label]()
    for first, last in profile.spans:
        for name, mask in _masks(profile, slice(first, last)).items():
            found += [Label(name, first + start, first + stop) for start, stop in runs(mask)]
    return sorted(found, key=lambda label: (label.start, -label.stop))


def _masks(profile: Profile, span: slice) -> dict[str, np.ndarray]:
    fps, speeds = profile.fps, profile.speeds[span]
    turning = ndimage.gaussian_filter1d(profile.turning[span], TURN_BLUR * fps, mode="constant")

    def steady(mask: np.ndarray) -> np.ndarray:
        return without_short(fill_gaps(mask, BRIEF * fps), min(BRIEF * fps, len(mask)))

    moving, flying = steady(speeds > STANDING), profile.support[span] == 0
    # A slow jog is told from a brisk walk by its flight.
    running = moving & steady(speeds + FLIGHT * blurred(flying + 0.0, BRIEF * fps).clip(0, MOST_FLIGHT) > RUNNING)
    running &= steady(fill_gaps(flying, STEP * fps)).any() | (speeds > SPRINT)
    masks = {"walk": steady(moving & ~running), "run": steady(running)}
    is_still = (speeds < STANDING / 2) & (profile.depths[span].min(axis=1) > 0)
    masks["idle"] = steady(is_still & (_stirring(profile, span) < CALM))
    masks["jump"] = without_short(flying, BRIEF * fps)
    for name, rate in (("turn left", turning), ("turn right", -turning)):
        masks[name] = steady(hysteresis(rate > TURNING, rate > SHARP))
    masks["start"], masks["stop"], reach = np.zeros_like(moving), np.zeros_like(moving), round(SETTLING * fps)
    for start, stop in runs(moving):
        if stop - start > reach / 2:
            masks["start"][max(start - reach // 2, 0) : start + reach] |= start > 0
            masks["stop"][max(stop - reach, 0) : stop + reach // 2] |= stop < len(moving)
    return masks


def _stirring(profile: Profile, span: slice) -> np.ndarray:
    """How fast the pose changes."""
    poses, frames, lag = profile.poses[Metric.POINTS], np.arange(span.start, span.stop), LAG * profile.fps
    times = frames[:: max(round(lag), 1)]
    return np.interp(frames, times, poses.at(times - lag).paired(poses.at(times + lag))) / (2 * LAG)
