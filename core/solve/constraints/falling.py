"""Constraints on a body's weight."""

from dataclasses import dataclass

import numpy as np

from ..constraint import ResidualBlock
from ..mass import Masses
from ..model import KinematicState


@dataclass(frozen=True, eq=False)
class ComAcceleration:
    """Has the centre of mass gain `gain` (3,) metres a frame in speed, over each of `frames` and the next two."""

    masses: Masses
    frames: np.ndarray
    weight: float
    gain: np.ndarray

    @property
    def bones(self) -> list[int]:
        return self.masses.bones

    def rows(self, state: KinematicState) -> ResidualBlock:
        frames = self.frames[state.within(self.frames) & state.within(self.frames + 2)]
        needed = np.unique(frames[:, None] + np.arange(3))
        centres, jacobians = np.zeros((len(needed), 3)), np.zeros((len(needed), 3, len(state.model.axes)))
        for bone, local, share in zip(*self.masses, strict=True):
            points = state.point(bone, needed, local)
            centres += share * points
            jacobians += share * state.point_jacobian(bone, needed, points)
        at = np.searchsorted(needed, frames)
        residuals = centres[at] - 2 * centres[at + 1] + centres[at + 2] - self.gain
        by_lag = jacobians[at], -2 * jacobians[at + 1], jacobians[at + 2]
        return ResidualBlock(frames, residuals, by_lag).weighted(self.weight)
