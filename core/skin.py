"""The surface of a character, as points that bones carry."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .geometry import rotations as rot
from .geometry.kinematics import Pose
from .geometry.vectors import UP, unit
from .skeleton import Skeleton


def spread_directions(count: int) -> np.ndarray:
    """Directions spread evenly over the sphere, along a golden spiral."""
    steps = np.arange(count)
    height, turn = 1 - (2 * steps + 1) / count, steps * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - height**2)
    return unit(np.column_stack([ring * np.cos(turn), ring * np.sin(turn), height]))


@dataclass(frozen=True, eq=False)
class Skin:
    """`points` (n, 3) lie in the world in the rest pose. Each follows its `bones` (n, k) by `weights` that sum to 1."""

    skeleton: Skeleton
    points: np.ndarray
    bones: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def rigid(cls, skeleton: Skeleton, points: np.ndarray, bones: np.ndarray) -> "Skin":
        return cls(skeleton, points, bones[:, None], np.ones((len(points), 1)))

    @cached_property
    def owners(self) -> np.ndarray:
        """The bone that pulls hardest on each point."""
        return self.bones[np.arange(len(self)), self.weights.argmax(axis=1)]

    @cached_property
    def used_bones(self) -> list[int]:
        return np.unique(self.bones[self.weights > 0]).tolist()

    def part(self, chosen: np.ndarray) -> "Skin":
        return Skin(self.skeleton, self.points[chosen], self.bones[chosen], self.weights[chosen])

    def outline(self, directions: int) -> "Skin":
        """The points that stick out furthest from each bone: those that can touch a floor."""
        rays, chosen = np.vstack([spread_directions(directions), -UP]), []
        for bone in np.unique(self.owners):
            members = np.flatnonzero(self.owners == bone)
            chosen.append(members[(rays @ self.points[members].T).argmax(axis=1)])
        return self.part(np.unique(np.concatenate(chosen)))

    @cached_property
    def _blend(self) -> np.ndarray:
        """(used bones x 4, n): a row of each bone's matrix, times this, is that coordinate of every point."""
        columns = []
        for bone in self.used_bones:
            local = np.column_stack([self.skeleton.rest.local(bone, self.points), np.ones(len(self))])
            columns.append(local * (self.weights * (self.bones == bone)).sum(axis=1, keepdims=True))
        return np.hstack(columns).T

    def in_pose(self, pose: Pose) -> np.ndarray:
        """(n, 3) in the world, for one pose of every bone."""
        rest = self.skeleton.rest
        turns = rot.change(rest.rotations, pose.rotations)
        moves = np.concatenate(
            [rot.to_matrix(turns), (pose.positions - rot.rotate(turns, rest.positions))[..., None]], axis=-1
        )
        blended = np.einsum("nk,nkij->nij", self.weights, moves[self.bones])
        return np.einsum("nij,nj->ni", blended[..., :3], self.points) + blended[..., 3]

    def lowest(self, pose: Pose, scales: np.ndarray) -> np.ndarray:
        """The height of the lowest point on each frame. `pose` and `scales` hold the `used_bones`, in that order."""
        rows = np.concatenate([rot.unrotate(pose.rotations, UP) * scales, pose.positions[..., 2:]], axis=-1)
        chunks = np.array_split(rows.reshape(len(rows), -1), len(rows) // 2048 + 1)
        return np.concatenate([(chunk @ self._blend).min(axis=1) for chunk in chunks])
