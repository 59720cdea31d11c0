"""Constraints on a body's weight."""

from dataclasses import dataclass

import numpy as np

from ..constraint import Rows
from ..mass import Masses
from ..model import Posed


@dataclass(frozen=True, eq=False)
class MassFalls:
    """Over each of `frames` and the two after it, the centre of mass gains `gain` (3,) metres a frame in speed."""

    masses: Masses
    frames: np.ndarray
    weight: float
    gain: np.ndarray

    @property
    def bones(self) -> list[int]:
        return self.masses.bones

    def rows(self, posed: Posed) -> Rows:
        frames = self.frames[posed.within(self.frames) & posed.within(self.frames + 2)]
        needed = np.unique(frames[:, None] + np.arange(3))
        centres, rates = np.zeros((len(needed), 3)), np.zeros((len(needed), 3, len(posed.figure.axes)))
        for bone, local, share in zip(*self.masses, strict=True):
            points = posed.point(bone, needed, local)
            centres += share * points
            rates += share * posed.point_rates(bone, needed, points)
        at = np.searchsorted(needed, frames)
        residuals = centres[at] - 2 * centres[at + 1] + centres[at + 2] - self.gain
        return Rows(frames, residuals, (rates[at], -2 * rates[at + 1], rates[at + 2])).weighted(self.weight)
