"""Constraints on directions and joint angles."""

from dataclasses import dataclass

import numpy as np

from ... import rotations as rot
from ...vectors import cross
from ..constraint import NEARLY, Rows, per_frame
from ..figure import Posed


@dataclass(frozen=True, eq=False)
class Aims:
    """A unit vector `local` in the bone's space points along `directions` (frames, 3). `weight` is per radian."""

    bone: int
    frames: np.ndarray
    weight: np.ndarray | float
    local: np.ndarray
    directions: np.ndarray

    @property
    def bones(self) -> list[int]:
        return [self.bone]

    def rows(self, posed: Posed) -> Rows:
        chosen = posed.within(self.frames)
        frames = self.frames[chosen]
        aimed = rot.rotate(posed.rotation(self.bone, frames), self.local)
        rates = cross(posed.spin_rates(self.bone, frames).transpose(0, 2, 1), aimed[:, None]).transpose(0, 2, 1)
        return Rows(frames, aimed - self.directions[chosen], (rates,)).weighted(per_frame(self.weight, chosen))


@dataclass(frozen=True, eq=False)
class HingeRange:
    """A joint that is free about one axis turns by no less than `least` and no more than `most`, on each frame."""

    bone: int
    frames: np.ndarray
    weight: float
    least: np.ndarray
    most: np.ndarray

    @property
    def bones(self) -> list[int]:
        return [self.bone]

    def rows(self, posed: Posed) -> Rows:
        figure, chosen = posed.figure, posed.within(self.frames)
        unknown = (figure.joints[figure.owners] == figure.slot[self.bone]) & figure.turning
        frames = self.frames[chosen]
        turns = posed.displacement[frames - figure.first] @ unknown
        least, most = self.least[chosen], self.most[chosen]
        excess = turns - turns.clip(least, most)
        active = (excess != 0) | ((turns != 0) & (np.minimum(turns - least, most - turns) * self.weight < NEARLY))
        rates = np.broadcast_to(unknown, (active.sum(), 1, len(unknown)))
        return Rows(frames[active], excess[active, None], (rates,)).weighted(self.weight)
