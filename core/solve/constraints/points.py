"""Constraints on where a bone's point is."""

from dataclasses import dataclass

import numpy as np

from ...surfaces import Surface
from ..constraint import NEARLY, Rows, per_frame
from ..figure import Posed


@dataclass(frozen=True, eq=False)
class _OnPoint:
    """`weight` is per metre, for all `frames` or for each. The point is the bone's head unless `local` is given."""

    bone: int
    frames: np.ndarray
    weight: np.ndarray | float

    @property
    def bones(self) -> list[int]:
        return [self.bone]


@dataclass(frozen=True, eq=False)
class PointAt(_OnPoint):
    """The point is at `places` (frames, 3) in the world."""

    places: np.ndarray
    local: np.ndarray | None = None

    def rows(self, posed: Posed) -> Rows:
        chosen = posed.within(self.frames)
        frames = self.frames[chosen]
        points = posed.point(self.bone, frames, self.local)
        rates = posed.point_rates(self.bone, frames, points)
        return Rows(frames, points - self.places[chosen], (rates,)).weighted(per_frame(self.weight, chosen))


@dataclass(frozen=True, eq=False)
class PointStays(_OnPoint):
    """The point does not move from each of `frames` to the next, wherever it has landed."""

    local: np.ndarray | None = None

    def rows(self, posed: Posed) -> Rows:
        chosen = posed.within(self.frames) & posed.within(self.frames + 1)
        frames = self.frames[chosen]
        now, then = (posed.point(self.bone, frames + lag, self.local) for lag in (0, 1))
        rates = (-posed.point_rates(self.bone, frames, now), posed.point_rates(self.bone, frames + 1, then))
        return Rows(frames, then - now, rates).weighted(per_frame(self.weight, chosen))


@dataclass(frozen=True, eq=False)
class PointClears(_OnPoint):
    """The point stays at least `clearance` outside a surface or, if it `touches`, exactly that far."""

    surface: Surface
    clearance: np.ndarray | float = 0.0
    touches: bool = False
    local: np.ndarray | None = None

    def rows(self, posed: Posed) -> Rows:
        chosen = posed.within(self.frames)
        frames = self.frames[chosen]
        points = posed.point(self.bone, frames, self.local)
        distances, normals = self.surface.nearest(points, frames)
        gaps = distances - per_frame(self.clearance, chosen)
        weights = per_frame(self.weight, chosen)
        active = (gaps * weights < NEARLY) | self.touches
        gaps = gaps if self.touches else np.minimum(gaps, 0)
        rates = posed.rates_along(self.bone, frames[active], points[active], normals[active])
        rows = Rows(frames[active], gaps[active, None], (rates[:, None],))
        return rows.weighted(weights[active])
