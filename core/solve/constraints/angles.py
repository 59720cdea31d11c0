"""Constraints on directions and joint angles."""

from dataclasses import dataclass

import numpy as np

from ...geometry import rotations as rot
from ...geometry.vectors import cross, dot, length
from ..constraint import NEARLY, ResidualBlock, per_frame
from ..model import KinematicState


@dataclass(frozen=True, eq=False)
class _OnBone:
    """`weight` is per radian, for all `frames` or for each."""

    bone: int
    frames: np.ndarray
    weight: np.ndarray | float

    @property
    def bones(self) -> list[int]:
        """Returns its one bone."""
        return [self.bone]


@dataclass(frozen=True, eq=False)
class Turned(_OnBone):
    """Gives the bone `rotations` (frames, 4) in the world."""

    rotations: np.ndarray

    def rows(self, state: KinematicState) -> ResidualBlock:
        chosen = state.within(self.frames)
        frames = self.frames[chosen]
        error = rot.change(self.rotations[chosen], state.rotation(self.bone, frames))
        error *= np.copysign(1, error[:, :1])
        w, x, y, z = error.T
        slopes = np.stack([w, z, -y, -z, w, x, y, -x, w], axis=-1).reshape(-1, 3, 3)
        jacobians = slopes @ state.angular_jacobian(self.bone, frames)
        return ResidualBlock(frames, 2 * error[:, 1:], (jacobians,)).weighted(per_frame(self.weight, chosen))


@dataclass(frozen=True, eq=False)
class Aims(_OnBone):
    """Points a unit vector `local` in the bone's space along `directions` (frames, 3)."""

    local: np.ndarray
    directions: np.ndarray

    def rows(self, state: KinematicState) -> ResidualBlock:
        chosen = state.within(self.frames)
        frames = self.frames[chosen]
        aimed = rot.rotate(state.rotation(self.bone, frames), self.local)
        jacobians = cross(state.angular_jacobian(self.bone, frames).swapaxes(1, 2), aimed[:, None]).swapaxes(1, 2)
        residuals = aimed - self.directions[chosen]
        return ResidualBlock(frames, residuals, (jacobians,)).weighted(per_frame(self.weight, chosen))


@dataclass(frozen=True, eq=False)
class Faces(_OnBone):
    """Points a unit vector `local` in the bone's space from the bone's head at `places` (frames, 3)."""

    local: np.ndarray
    places: np.ndarray

    def rows(self, state: KinematicState) -> ResidualBlock:
        chosen = state.within(self.frames)
        frames = self.frames[chosen]
        head = state.point(self.bone, frames)
        far = np.maximum(length(self.places[chosen] - head), 1e-9)[:, None]
        sight = (self.places[chosen] - head) / far
        aiming = Aims(self.bone, frames, 1.0, self.local, sight).rows(state)
        swing = (np.eye(3) - sight[:, :, None] * sight[:, None]) / far[..., None]
        jacobians = aiming.jacobians[0] + swing @ state.point_jacobian(self.bone, frames, head)
        return ResidualBlock(frames, aiming.residuals, (jacobians,)).weighted(per_frame(self.weight, chosen))


@dataclass(frozen=True, eq=False)
class HingeRange(_OnBone):
    """Keeps the turn of a joint that is free about one axis between `least` and `most`, on each frame."""

    weight: float
    least: np.ndarray
    most: np.ndarray

    def rows(self, state: KinematicState) -> ResidualBlock:
        model, chosen = state.model, state.within(self.frames)
        unknown = (model.joints[model.owners] == model.slot[self.bone]) & model.turning
        frames = self.frames[chosen]
        turns = state.displacement[frames - model.first] @ unknown
        least, most = self.least[chosen], self.most[chosen]
        excess = turns - turns.clip(least, most)
        active = (excess != 0) | ((turns != 0) & (np.minimum(turns - least, most - turns) * self.weight < NEARLY))
        jacobians = np.broadcast_to(unknown, (active.sum(), 1, len(unknown)))
        return ResidualBlock(frames[active], excess[active, None], (jacobians,)).weighted(self.weight)


@dataclass(frozen=True, eq=False)
class JointRanges:
    """Keeps each joint's turn from its `centres` (joints, 4) between `least` and `most` (frames, joints, 3).

    The turn is a rotation vector, measured along `axes` (joints, 3, 3) in the parent's space. Only the `worst` few on a
    frame push.
    """

    bones: list[int]
    frames: np.ndarray
    weight: float
    centres: np.ndarray
    axes: np.ndarray
    least: np.ndarray
    most: np.ndarray
    worst: int = 8

    def rows(self, state: KinematicState) -> ResidualBlock:
        model, chosen = state.model, state.within(self.frames)
        frames, slots = self.frames[chosen], np.array([model.slot[bone] for bone in self.bones])
        vectors = rot.log(rot.change(self.centres, state.turns[frames - model.first][:, slots]))
        angles, least, most = along(self.axes, vectors), self.least[chosen], self.most[chosen]
        room = np.minimum(angles - least, most - angles).reshape(len(frames), 3 * len(slots)) * self.weight
        active = np.flatnonzero(room.min(axis=1) < NEARLY)
        frame, column = active[:, None], np.argsort(room[active], axis=1)[:, : self.worst]
        joint, axis = np.divmod(column, 3)
        slopes = _log_slopes(vectors[frame, joint], self.axes[joint, axis])
        jacobians = slopes @ state.joint_jacobian(frames[active])
        jacobians *= (model.joints[model.owners] == slots[joint, None]) & (room[frame, column] < NEARLY)[..., None]
        excess = (angles - angles.clip(least, most))[frame, joint, axis]
        return ResidualBlock(frames[active], excess, (jacobians,)).weighted(self.weight)


def along(axes: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Measures each joint's vectors (frames, joints, 3) along its own three axes."""
    return (vectors.swapaxes(0, 1) @ axes.swapaxes(1, 2)).swapaxes(0, 1)


def _log_slopes(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """How fast a rotation vector grows along an axis, under a further turn about X, Y and Z."""
    squared = np.maximum(dot(vectors, vectors), 1e-6)[..., None]
    half, once = np.sqrt(squared) / 2, cross(vectors, axes)
    return axes + once / 2 + (1 - half / np.tan(half)) / squared * cross(vectors, once)
