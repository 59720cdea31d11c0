"""Blender's rules for how a bone's channels and its parent place it. Node 0 is the object; all else is in its space."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core import rotations as rot
from ...core.errors import MotionError
from ...core.vectors import length
from .channels import OBJECT, Basis
from .matrices import compose, decompose, inverse, transform

MOST_BONES = 4_000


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

    def _frames(self, node: int, parent: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | float]:
        """What a bone's rotation builds on, what its location does, and what multiplies its scale."""
        bone, offset = self.bones[node], self.offsets[node]
        turning = moving = parent @ offset
        aligned: np.ndarray | float = 1.0
        if bone.parent and not (bone.use_inherit_rotation and bone.inherit_scale == "FULL"):
            _, turn, size = decompose(parent)
            if not bone.use_inherit_rotation:
                turn = np.broadcast_to(decompose(self.rest[self.parents[node]])[1], turn.shape)
            if bone.inherit_scale == "ALIGNED":
                aligned = size
            if bone.inherit_scale == "AVERAGE":
                size = np.repeat(np.cbrt(np.abs(np.linalg.det(parent[:, :3, :3])))[:, None], 3, axis=1)
            elif bone.inherit_scale not in ("FULL", "FIX_SHEAR"):
                size = np.ones_like(size)
            turning = compose(np.zeros_like(size), turn, size) @ offset
            if bone.inherit_scale == "FIX_SHEAR":
                turning = compose(*decompose(turning))
        if not bone.use_local_location:
            moving = np.concatenate([parent[..., :3], moving[..., 3:]], axis=-1)
        return turning, moving, aligned

    def place(self, node: int, parent: np.ndarray, basis: Basis) -> np.ndarray:
        turning, moving, aligned = self._frames(node, parent)
        location = basis.locations[:, node] * (not self.connected[node])
        matrix = turning @ compose(location, basis.rotations[:, node], basis.scales[:, node] * aligned)
        matrix[:, :3, 3] = transform(moving, location)
        return matrix

    def pose(self, basis: Basis) -> np.ndarray:
        """(frames, nodes, 4, 4), constraints left out."""
        matrices = np.tile(np.eye(4), (len(basis.locations), len(self), 1, 1))
        for node in range(1, len(self)):
            matrices[:, node] = self.place(node, matrices[:, self.parents[node]], basis)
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
        result, matrices = basis.copy(), {0: shown[:, 0]}
        needed = set(wanted)
        for node in range(len(self) - 1, 0, -1):
            if node in needed:
                needed.add(int(self.parents[node]))
        for node in sorted(needed - {0}):
            above = int(self.parents[node])
            parent = matrices[above]
            if node not in wanted:
                matrices[node] = (
                    known[node] if known and node in known else parent @ inverse(shown[:, above]) @ shown[:, node]
                )
                continue
            turning, moving, aligned = self._frames(node, parent)
            turn = result.rotations[:, node] = decompose(inverse(turning) @ wanted[node])[1]
            axes = turning[:, :3, :3] @ rot.to_matrix(turn)
            sizes = [length(matrix.transpose(0, 2, 1)) for matrix in (wanted[node][:, :3, :3], axes)]
            result.scales[:, node] = np.copysign(
                sizes[0] / np.maximum(sizes[1] * aligned, 1e-30), basis.scales[:, node]
            )
            if not self.connected[node]:
                result.locations[:, node] = transform(inverse(moving), wanted[node][:, :3, 3])
            matrices[node] = self.place(node, parent, result)
        return result
