"""Blender's rules for how a bone's channels and its parent place it. Node 0 is the object; all else is in its space."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...core import rotations as rot
from ...core.errors import MotionError
from ...core.vectors import length
from .channels import OBJECT, Basis
from .matrices import compose, decompose, inverse, transform

MOST_BONES = 4_000
BATCH = 4_000  # matrices in one array pass


class Hierarchy:
    def __init__(self, armature: Any | None) -> None:
        if armature and len(armature.bones) > MOST_BONES:
            raise MotionError(f"The rig has {len(armature.bones):,} bones, and the limit is {MOST_BONES:,}")
        bones = sorted(armature.bones, key=lambda bone: len(bone.parent_recursive)) if armature else []
        self.bones: list[Any] = [None, *bones]
        self.names = [OBJECT, *(bone.name for bone in bones)]
        self.index = {name: node for node, name in enumerate(self.names)}
        self.parents = np.array([-1, *(self.index[bone.parent.name] if bone.parent else 0 for bone in bones)])
        self.rest = np.array([np.eye(4), *(bone.matrix_local for bone in bones)])
        self.lengths = np.array([0.0, *(bone.length for bone in bones)])
        self.connected = np.array([False, *(bone.use_connect and bone.parent is not None for bone in bones)])
        self.local_location = np.array([True, *(bone.use_local_location for bone in bones)])
        self.inherits_rotation = all(bone.use_inherit_rotation or not bone.parent for bone in bones)
        self.offsets = inverse(self.rest[self.parents]) @ self.rest

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _rules(self) -> list[tuple[bool, str, bool]]:
        """For each node: whether it inherits rotation, how it inherits scale, and whether its location is local."""
        return [(True, "FULL", True)] + [
            (
                *((bone.use_inherit_rotation, bone.inherit_scale) if bone.parent else (True, "FULL")),
                bone.use_local_location,
            )
            for bone in self.bones[1:]
        ]

    def _batches(self, ranks: Mapping[int, tuple], frames: int) -> Iterator[list[int]]:
        """Nodes of one rank and the same rules, by rank. On one frame, the count of array passes is all the cost."""
        groups, most = defaultdict(list), max(BATCH // frames, 1)
        for node, rank in ranks.items():
            groups[rank, self._rules[node]].append(node)
        for _, nodes in sorted(groups.items()):
            yield from (nodes[first : first + most] for first in range(0, len(nodes), most))

    def _frames(self, nodes: list[int], parents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | float]:
        """What the bones' rotations build on, what their locations do, and what multiplies their scales."""
        (inherits_rotation, inherit_scale, is_local), offsets = self._rules[nodes[0]], self.offsets[nodes]
        turning = moving = parents @ offsets
        aligned: np.ndarray | float = 1.0
        if not (inherits_rotation and inherit_scale == "FULL"):
            _, turn, size = decompose(parents)
            if not inherits_rotation:
                turn = np.broadcast_to(decompose(self.rest[self.parents[nodes]])[1], turn.shape)
            if inherit_scale == "ALIGNED":
                aligned = size
            if inherit_scale == "AVERAGE":
                size = np.repeat(np.cbrt(np.abs(np.linalg.det(parents[..., :3, :3])))[..., None], 3, axis=-1)
            elif inherit_scale not in ("FULL", "FIX_SHEAR"):
                size = np.ones_like(size)
            turning = compose(np.zeros_like(size), turn, size) @ offsets
            if inherit_scale == "FIX_SHEAR":
                turning = compose(*decompose(turning))
        if not is_local:
            moving = np.concatenate([parents[..., :3], moving[..., 3:]], axis=-1)
        return turning, moving, aligned

    def _place(self, nodes: list[int], frames: tuple, basis: Basis) -> np.ndarray:
        turning, moving, aligned = frames
        locations = basis.locations[:, nodes] * ~self.connected[nodes, None]
        matrices = turning @ compose(locations, basis.rotations[:, nodes], basis.scales[:, nodes] * aligned)
        matrices[..., :3, 3] = transform(moving, locations)
        return matrices

    def pose(self, basis: Basis) -> np.ndarray:
        """(frames, nodes, 4, 4), constraints left out."""
        matrices, depths = np.tile(np.eye(4), (len(basis.locations), len(self), 1, 1)), {0: (0,)}
        for node in range(1, len(self)):
            depths[node] = (depths[self.parents[node]][0] + 1,)
        del depths[0]
        for nodes in self._batches(depths, len(matrices)):
            matrices[:, nodes] = self._place(nodes, self._frames(nodes, matrices[:, self.parents[nodes]]), basis)
        return matrices

    def reach(
        self,
        wanted: Mapping[int, np.ndarray],
        basis: Basis,
        shown: np.ndarray,
        known: Mapping[int, np.ndarray] | None = None,
    ) -> Basis:
        """The basis that puts some bones where they are wanted.

        `shown` is the pose that `basis` gives. Other bones keep their place on their parents, unless it is `known`.
        """
        result, needed = basis.copy(), set(wanted)
        matrices = {0: shown[:, 0], **{node: place for node, place in (known or {}).items() if node not in wanted}}
        for node in range(len(self) - 1, 0, -1):
            if node in needed and self.parents[node] not in matrices:
                needed.add(int(self.parents[node]))
        ranks: dict[int, tuple] = {}
        for node in sorted(needed - {0}):
            ranks[node] = ranks.get(int(self.parents[node]), (0,))[0] + 1, node in wanted
        for nodes in self._batches(ranks, len(shown)):
            above = self.parents[nodes]
            parents = np.stack([matrices[node] for node in above.tolist()], axis=1)
            if nodes[0] in wanted:
                goals = np.stack([wanted[node] for node in nodes], axis=1)
                placed = self._aim(nodes, self._frames(nodes, parents), goals, result)
            else:
                placed = parents @ inverse(shown[:, above]) @ shown[:, nodes]
            matrices |= zip(nodes, placed.swapaxes(0, 1), strict=True)
        return result

    def _aim(self, nodes: list[int], frames: tuple, goals: np.ndarray, basis: Basis) -> np.ndarray:
        """Sets the nodes' channels in the basis, and returns where that puts them."""
        turning, moving, aligned = frames
        turns = basis.rotations[:, nodes] = decompose(inverse(turning) @ goals)[1]
        sizes = [
            length(axes.swapaxes(-1, -2)) for axes in (goals[..., :3, :3], turning[..., :3, :3] @ rot.to_matrix(turns))
        ]
        basis.scales[:, nodes] = np.copysign(sizes[0] / np.maximum(sizes[1] * aligned, 1e-30), basis.scales[:, nodes])
        locations = transform(inverse(moving), goals[..., :3, 3])
        basis.locations[:, nodes] = np.where(self.connected[nodes, None], basis.locations[:, nodes], locations)
        return self._place(nodes, frames, basis)
