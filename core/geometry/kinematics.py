"""Rigid forward kinematics over any number of frames."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import rotations as rot


class Pose(NamedTuple):
    """Holds world rotations (..., bones, 4) and positions (..., bones, 3)."""

    rotations: np.ndarray
    positions: np.ndarray

    def point(self, bone: int, local: np.ndarray) -> np.ndarray:
        """Takes a point from a bone's space to the world."""
        return self.positions[..., bone, :] + rot.rotate(self.rotations[..., bone, :], local)

    def local(self, bone: int, point: np.ndarray) -> np.ndarray:
        """Takes a world point to a bone's space."""
        return rot.unrotate(self.rotations[..., bone, :], point - self.positions[..., bone, :])

    def at(self, frames: int | slice | np.ndarray) -> "Pose":
        """Picks some frames."""
        return Pose(self.rotations[frames], self.positions[frames])


class Tree:
    """Knows who is whose parent. Parents come before their children, and bone 0 is the root."""

    def __init__(self, parents: np.ndarray) -> None:
        self.parents = parents
        # below[a, b]: b is a or hangs under it.
        self.below = np.eye(len(parents), dtype=bool)
        for bone in range(1, len(parents)):
            self.below[:, bone] |= self.below[:, parents[bone]]
        self.depths = self.below.sum(axis=0) - 1
        self._pruned: dict[tuple[int, ...], tuple[np.ndarray, Tree]] = {}

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """Groups the bones by depth, the root left out. Each level is computed in one array pass."""
        return [np.flatnonzero(self.depths == depth) for depth in range(1, self.depths.max() + 1)]

    def children(self, bone: int) -> list[int]:
        """Lists the bones directly under one."""
        return np.flatnonzero(self.parents == bone).tolist()

    def path(self, top: int, bottom: int) -> list[int]:
        """Lists the bones after `top`, down to and including `bottom`."""
        return np.flatnonzero(self.below[top] & self.below[:, bottom]).tolist()[1:]

    def common_ancestor(self, bones: Sequence[int]) -> int:
        """Finds the lowest bone that is, or carries, each of these."""
        return int(np.flatnonzero(self.below[:, list(bones)].all(axis=1))[-1])

    def pruned(self, bones: Sequence[int]) -> tuple[np.ndarray, "Tree"]:
        """Returns the given bones with their ancestors, and the tree of just those."""
        if (key := tuple(bones)) not in self._pruned:
            kept = np.flatnonzero(self.below[:, list(bones)].any(axis=1))
            self._pruned[key] = kept, Tree(np.r_[-1, np.searchsorted(kept, self.parents[kept[1:]])])
        return self._pruned[key]

    def to_world(self, rotations: np.ndarray, offsets: np.ndarray) -> Pose:
        """Runs forward kinematics on rotations and offsets in each parent's space."""
        # With the bones first, picking some is a plain copy of memory.
        turns, places = (np.array(values.swapaxes(0, -2), np.float64, order="C") for values in (rotations, offsets))
        for level in self.levels:
            parents = self.parents[level]
            above = turns[parents]
            places[level] = places[parents] + rot.rotate(above, places[level])
            turns[level] = rot.multiply(above, turns[level])
        return Pose(turns.swapaxes(0, -2), places.swapaxes(0, -2))

    def local_rotations(self, world: np.ndarray) -> np.ndarray:
        """Takes world rotations to each parent's space."""
        local = world.copy()
        local[..., 1:, :] = rot.relative(world.take(self.parents[1:], axis=-2), world[..., 1:, :])
        return local

    def to_local(self, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """Takes a pose to rotations and offsets in each parent's space."""
        parents, offsets = self.parents[1:], pose.positions.copy()
        steps = pose.positions[..., 1:, :] - pose.positions.take(parents, axis=-2)
        offsets[..., 1:, :] = rot.unrotate(pose.rotations.take(parents, axis=-2), steps)
        return self.local_rotations(pose.rotations), offsets
