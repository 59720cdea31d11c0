"""When a foot is flat, before anything is known of its sole."""

import numpy as np

from ..geometry import rotations as rot


def flat_frames(rotations: np.ndarray, ankle_heights: np.ndarray) -> np.ndarray:
    """Frames on which the ankle is at its lowest and the foot turns least. Heights are at human size."""
    if len(rotations) < 3:
        return np.arange(len(rotations))
    steps = rot.angle(rot.relative(rotations[:-1], rotations[1:]))
    turning = np.r_[steps[0], steps] + np.r_[steps, steps[-1]]
    low = np.flatnonzero(ankle_heights <= np.percentile(ankle_heights, 15) + 0.02)
    return low[turning[low] <= np.percentile(turning[low], 40)]
