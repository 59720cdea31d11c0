"""Maps from new time to old. Both count frames from a clip's first."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..errors import MotionError, check_frame
from ..frames.spans import ease
from ..limits import MOST_FRAMES

STRAIGHT_SHARE = 0.1  # a monotone cubic may come to rest at its ends; this much of the straight map keeps it going
CATCHING_UP = 24  # frames


@dataclass(frozen=True, eq=False)
class TimeMap:
    """A map whose `old` has, for each new frame, the time that it shows. It only ever increases."""

    old: np.ndarray

    def __post_init__(self) -> None:
        if not (np.diff(self.old) > 0).all():
            raise ValueError("time must not stand still or run backward")

    def __len__(self) -> int:
        return len(self.old)

    @property
    def speeds(self) -> np.ndarray:
        """Gives the old frames that go by in each new one."""
        return np.gradient(self.old) if len(self) > 1 else np.ones(1)

    def new(self, old: float) -> float:
        """Finds the new time that shows an old one."""
        return float(np.interp(old, self.old, np.arange(len(self))))

    def reaching(self, last: int) -> "TimeMap":
        """Ends the map on this time. The last few frames make up the difference, and the rest keep their time."""
        if len(self) < 2 or last - self.old[-1] < 1e-6:
            return self
        end = len(self) - 1 + (last - self.old[-1]) / self.speeds[-1]
        frames = np.arange(round(end) + 1)
        frames = frames + (end - frames[-1]) * ease(1 - frames[::-1] / min(CATCHING_UP, frames[-1]))
        return TimeMap(np.interp(frames, np.r_[: len(self), end], np.r_[self.old, last]))

    @classmethod
    def steady(cls, frames: int, speed: float) -> "TimeMap":
        """Plays a number of frames at one speed."""
        return cls.from_speeds(np.full(frames, speed))

    @classmethod
    def in_part(cls, weights: np.ndarray, speed: float) -> "TimeMap":
        """Plays at a speed where the weight is 1, and as it was where it is 0. What follows lands on whole frames."""
        if weights.min() == 1 or speed <= 0:
            return cls.steady(len(weights), speed)
        return cls.stretched(weights, len(weights) + int((1 / speed - 1) * (weights[1:] + weights[:-1]).sum() / 2))

    @classmethod
    def stretched(cls, weights: np.ndarray, length: int) -> "TimeMap":
        """Stretches to a number of frames. Each old frame takes a part of the change, as large as its weight."""
        shares = np.r_[0, np.cumsum(weights[1:] + weights[:-1])]
        if len(weights) < 2 or (np.diff(shares) / shares[-1] * (len(weights) - length)).max() >= 1:
            raise MotionError("Too few frames would be left. Use less easing, or a longer range")
        arrivals = np.arange(len(weights)) + shares / shares[-1] * (length - len(weights))
        return cls(np.interp(np.arange(_checked(length)), arrivals, np.arange(len(weights))))

    @classmethod
    def from_speeds(cls, speeds: np.ndarray) -> "TimeMap":
        """Integrates a speed for each old frame."""
        if not (speeds > 0).all():
            raise MotionError("The speed must be above 0. To play a take backward, use Reverse")
        arrivals = np.r_[0, np.cumsum((1 / speeds[1:] + 1 / speeds[:-1]) / 2)]
        return cls(np.interp(np.arange(_checked(arrivals[-1] + 1 + 1e-6)), arrivals, np.arange(len(speeds))))

    @classmethod
    def through(cls, frames: int, pairs: Sequence[tuple[int, int]], smooth: bool = True, start: int = 0) -> "TimeMap":
        """Builds a map through pairs of frames, smoothly by a monotone cubic (Fritsch and Butland 1984).

        Each pair is an old frame and the new one for it, on a timeline where the clip begins at `start`.
        The first frame stays where it is, and after the last pair the take goes on at its own speed.
        """
        if not pairs:
            raise MotionError("Add at least one pair of frames")
        last, points = start + frames - 1, sorted({(start, start), *pairs})
        for old, _ in pairs:
            check_frame(old, range(start, last + 1))
        for (old, new), (next_old, next_new) in itertools.pairwise(points):
            if next_old == old or next_new <= new:
                raise MotionError(
                    f"The pairs {old} to {new} and {next_old} to {next_new} cross. A later frame must go to a later "
                    f"frame, and the first, {start}, stays where it is"
                )
        if points[-1][0] < last:
            points.append((last, points[-1][1] + last - points[-1][0]))
        olds, news = np.array(points, float).T - start
        times = np.arange(_checked(news[-1] + 1))
        straight = np.interp(times, news, olds)
        if not smooth or len(points) < 3:
            return cls(straight)
        return cls((1 - STRAIGHT_SHARE) * PchipInterpolator(news, olds)(times) + STRAIGHT_SHARE * straight)


def _checked(count: float) -> int:
    if count > MOST_FRAMES:
        raise MotionError(f"That would make {count:,.0f} frames, and the limit is {MOST_FRAMES:,}")
    return int(count)
