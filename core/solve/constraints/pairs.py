"""Constraints between two bones that both move."""

from dataclasses import dataclass

import numpy as np

from ...geometry.vectors import dot, length, unit
from ..constraint import NEARLY, Rows
from ..model import Posed


@dataclass(frozen=True, eq=False)
class _OnTwoBones:
    """`locals` holds what each of the two bones carries, in its own space. `weight` is per metre."""

    bones: tuple[int, int]
    frames: np.ndarray
    weight: float
    locals: tuple[np.ndarray, np.ndarray]

    def _parting(self, posed: Posed, frames: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray]:
        """The rates of the distance between a world point on each bone."""
        normals, (first, second) = unit(a - b), self.bones
        rates = posed.rates_along(first, frames, a, normals) - posed.rates_along(second, frames, b, normals)
        return (rates[:, None],)


@dataclass(frozen=True, eq=False)
class PointsApart(_OnTwoBones):
    """The first point lies at `offsets` (frames, 3) from the second."""

    offsets: np.ndarray

    def rows(self, posed: Posed) -> Rows:
        chosen = posed.within(self.frames)
        frames = self.frames[chosen]
        a, b = (posed.point(bone, frames, local) for bone, local in zip(self.bones, self.locals, strict=True))
        rates = posed.point_rates(self.bones[0], frames, a) - posed.point_rates(self.bones[1], frames, b)
        return Rows(frames, a - b - self.offsets[chosen], (rates,)).weighted(self.weight)


@dataclass(frozen=True, eq=False)
class PointsAtDistance(_OnTwoBones):
    """The two points are `distance` apart, in any direction."""

    distance: float

    def rows(self, posed: Posed) -> Rows:
        frames = self.frames[posed.within(self.frames)]
        a, b = (posed.point(bone, frames, local) for bone, local in zip(self.bones, self.locals, strict=True))
        return Rows(frames, length(a - b)[:, None] - self.distance, self._parting(posed, frames, a, b)).weighted(
            self.weight
        )


@dataclass(frozen=True, eq=False)
class SegmentsClear(_OnTwoBones):
    """Two segments, each given by its ends (2, 3), stay at least `distance` apart."""

    distance: float

    def rows(self, posed: Posed) -> Rows:
        frames = self.frames[posed.within(self.frames)]
        ends = [
            posed.point(bone, frames, end) for bone, own in zip(self.bones, self.locals, strict=True) for end in own
        ]
        a, b = closest_points(*ends)
        gaps = length(a - b) - self.distance
        active = gaps * self.weight < NEARLY
        rates = self._parting(posed, frames[active], a[active], b[active])
        return Rows(frames[active], np.minimum(gaps[active, None], 0), rates).weighted(self.weight)


def closest_points(a0: np.ndarray, a1: np.ndarray, b0: np.ndarray, b1: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On the segments from `a0` to `a1` and from `b0` to `b1`."""
    u, v, w = a1 - a0, b1 - b0, a0 - b0
    uu, uv, vv, uw, vw = dot(u, u), dot(u, v), dot(v, v), dot(u, w), dot(v, w)
    s = np.clip((uv * vw - vv * uw) / (uu * vv * (1 + 1e-9) - uv**2), 0, 1)
    t = np.clip((uv * s + vw) / vv, 0, 1)
    s = np.clip((uv * t - uw) / uu, 0, 1)
    return a0 + s[..., None] * u, b0 + t[..., None] * v
