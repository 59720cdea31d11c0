"""Things to stand on or keep out of, known only through a nearest-point query."""

from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

import numpy as np

from . import rotations as rot
from .kinematics import Pose
from .vectors import UP, dot, length, unit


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


@dataclass(frozen=True, eq=False)
class Levels:
    """A plane for each of several points: `heights` (frames, points) along one normal."""

    heights: np.ndarray
    normal: np.ndarray

    def nearest(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return points @ self.normal - self.heights[frames], np.broadcast_to(self.normal, points.shape)


class Shape(Protocol):
    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As for a surface, for points (..., 3) in the shape's own space."""
        ...


class HalfSpace:
    """All that lies below Z = 0."""

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return points[..., 2], np.broadcast_to(UP, points.shape)


@dataclass(frozen=True, eq=False)
class RoundedBox:
    """All within `radius` of a box that reaches `halves` (3,) from its `centre`: also a sphere, or a capsule."""

    halves: np.ndarray
    radius: float = 0.0
    centre: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def sphere(cls, radius: float) -> "RoundedBox":
        return cls(np.zeros(3), radius)

    @classmethod
    def capsule(cls, halves: np.ndarray) -> "RoundedBox":
        """Along the longest side of a box, and as thick as the next. Its straight part fills the box's length."""
        return cls(halves * (np.arange(3) == halves.argmax()), float(np.sort(halves)[1]))

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = points - self.centre
        beyond = np.abs(points) - self.halves
        outside, nearest_face = np.maximum(beyond, 0), beyond.max(axis=-1)
        normals = np.where(nearest_face[..., None] > 0, unit(outside), np.eye(3)[beyond.argmax(axis=-1)])
        return length(outside) + np.minimum(nearest_face, 0) - self.radius, np.copysign(normals, points)


@dataclass(frozen=True, eq=False)
class Hollow:
    """All that is not in a shape."""

    shape: Shape

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances, normals = self.shape.nearest(points)
        return -distances, -normals


S = TypeVar("S", bound=Shape)


@dataclass(frozen=True, eq=False)
class Placed(Generic[S]):
    """A shape as a `Surface`. `path` has its rotation (frames, 4) and position (frames, 3) in the world."""

    shape: S
    path: Pose

    def local(self, points: np.ndarray, frames: np.ndarray) -> np.ndarray:
        return (points - self.path.positions[frames, None]) @ rot.to_matrix(self.path.rotations[frames])

    def nearest(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances, normals = self.shape.nearest(self.local(points, frames))
        return distances, normals @ rot.to_matrix(self.path.rotations[frames]).transpose(0, 2, 1)
