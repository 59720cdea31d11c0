"""Displacement maps that bring one frame of a clip to another pose and pace, and die away from there."""

from typing import NamedTuple

import numpy as np

from ..clip import Clip
from ..frames.spans import ease
from .warping import displacement

PACE_REACH, PACE_FADE = 0.03, 0.2  # seconds


class PoseAndVelocity(NamedTuple):
    """A one-frame clip, and its displacement (bones, 9) in a frame's time."""

    pose: Clip
    pace: np.ndarray

    @classmethod
    def of(cls, clip: Clip, frame: int) -> "PoseAndVelocity":
        """Measures a frame's velocity, by a parabola through the frames around it."""
        frame, reach = frame % len(clip), max(round(PACE_REACH * clip.fps), 1)
        start = max(min(frame - reach, len(clip) - 2 * reach - 1), 0)
        near = np.arange(start, min(start + 2 * reach + 1, len(clip)))
        pose = clip.poses(slice(frame, frame + 1))
        way = displacement(pose, clip.poses(near))
        fit = np.linalg.pinv(np.vander(near - frame, 3 if len(near) > 2 else 2))
        return cls(pose, np.tensordot(fit[-2], way, axes=1))


def inertialize(own: PoseAndVelocity, goal: PoseAndVelocity, lags: np.ndarray, reach: float) -> np.ndarray:
    """Gives a displacement (frames, bones, 9) that meets the goal's pose and velocity, and decays from there.

    It is for frames that lie `lags` after the moment, and is gone `reach` frames from it. After Bollo (2018).
    """
    lags, reach = lags[:, None, None], max(reach, 1)
    pose, pace = (1 - ease(np.abs(lags) / frames) for frames in (reach, min(reach, PACE_FADE * own.pose.fps)))
    return displacement(own.pose, goal.pose) * pose + (goal.pace - own.pace) * lags * pace
