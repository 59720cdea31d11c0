"""Things to stand on or keep out of, known only through a nearest-point query."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from .vectors import UP, dot


class Surface(Protocol):
    def nearest(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points (frames, any number, 3): their distances, negative inside, and the outward normals."""
        ...


@dataclass(frozen=True, eq=False)
class Plane:
    """`heights` holds the plane's distance from the origin along its normal, for every frame."""

    heights: np.ndarray
    normal: np.ndarray = field(default_factory=UP.copy)

    def nearest(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return dot(points, self.normal) - self.heights[frames, None], np.broadcast_to(self.normal, points.shape)
