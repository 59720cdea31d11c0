"""The part of a skeleton that a solve may move, and the derivatives of its points."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import rotations as rot
from ..clip import Clip
from ..vectors import cross, dot


@dataclass(frozen=True, eq=False)
class Freedom:
    """A joint that may turn about `axes` in its parent's space or, if it `slides`, move along `axes` in the world.

    If the solve also turns a sliding joint's parent, those axes turn with it.

    `stiffness` is the cost of a radian or a metre, for all axes or for each. A change to the joint is smoothed over
    about `easing` seconds.
    """

    bone: int
    stiffness: float | np.ndarray = 1.0
    axes: np.ndarray = field(default_factory=lambda: np.eye(3))
    slides: bool = False
    easing: float = 0.08


class Figure:
    """A window of a clip, pruned to the bones that are free or constrained. Unknowns are columns of a displacement."""

    def __init__(self, clip: Clip, freedoms: Sequence[Freedom], bones: Sequence[int], window: slice) -> None:
        self.clip, self.window = clip, window
        self.first, self.frames = window.start, window.stop - window.start
        # A joint that carries no constrained bone has no reason to move.
        self.freedoms = [free for free in freedoms if clip.skeleton.tree.below[free.bone, list(bones)].any()]
        self.kept, self.tree = clip.skeleton.tree.pruned(bones)
        self.slot = {bone: slot for slot, bone in enumerate(self.kept.tolist())}
        self.rotations, self.offsets = clip.rotations[window][:, self.kept], clip.offsets[window][:, self.kept]

        counts = [len(free.axes) for free in self.freedoms]
        self.owners = np.repeat(np.arange(len(counts)), counts)
        self.joints = np.array([self.slot[free.bone] for free in self.freedoms], int)
        self.sliding = np.array([free.slides for free in self.freedoms], bool)
        self.axes = np.vstack([np.empty((0, 3)), *(free.axes for free in self.freedoms)])
        self.stiffness = np.array([k for f in self.freedoms for k in np.broadcast_to(f.stiffness, len(f.axes))])
        self.easing = np.repeat([free.easing for free in self.freedoms], counts)
        self.turning = ~self.sliding[self.owners]
        self.moves = self.tree.below[self.joints[self.owners]].T
        self._spread = np.zeros((len(self.axes), len(counts), 3))
        self._spread[np.arange(len(self.axes)), self.owners] = self.axes

    def vectors(self, displacement: np.ndarray) -> np.ndarray:
        """(frames, freedoms, 3): each freedom's rotation vector or shift."""
        return np.tensordot(displacement, self._spread, axes=1)

    @cached_property
    def slide_frames(self) -> np.ndarray:
        """(frames, sliding joints, 4): the world rotation that each one's parent has in the clip."""
        parents = self.tree.parents[self.joints[self.sliding]]
        above = self.tree.to_world(self.rotations, self.offsets).rotations[:, parents]
        above[:, parents < 0] = rot.IDENTITY
        return above

    def displaced(self, vectors: np.ndarray, rows: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """For the vectors of some `rows` of the window."""
        turns, offsets, joints = self.rotations[rows].copy(), self.offsets[rows], self.joints[~self.sliding]
        turns[:, joints] = rot.multiply(rot.exp(vectors[:, ~self.sliding]), turns[:, joints])
        if self.sliding.any():
            offsets = offsets.copy()
            offsets[:, self.joints[self.sliding]] += rot.unrotate(self.slide_frames[rows], vectors[:, self.sliding])
        return turns, offsets

    def apply(self, displacement: np.ndarray) -> Clip:
        return self._put(self.clip, self.window, self.displaced(self.vectors(displacement)))

    def pose_at(self, displacement: np.ndarray, frame: int) -> Clip:
        """One frame of what `apply` gives."""
        rows = slice(frame - self.first, frame - self.first + 1)
        moved = self.displaced(self.vectors(displacement[rows]), rows)
        return self._put(self.clip.poses(slice(frame, frame + 1)), slice(None), moved)

    def _put(self, clip: Clip, frames: slice, moved: tuple[np.ndarray, np.ndarray]) -> Clip:
        turns, offsets = clip.rotations.copy(), clip.offsets.copy()
        turns[frames, self.kept], offsets[frames, self.kept] = moved
        return replace(clip, rotations=turns, offsets=offsets)


class Posed:
    """A figure under one displacement. Frames are the clip's own, and derivatives have the unknowns last."""

    def __init__(self, figure: Figure, displacement: np.ndarray) -> None:
        self.figure, self.displacement = figure, displacement
        vectors = figure.vectors(displacement)
        self.turns, offsets = figure.displaced(vectors)
        self.pose = figure.tree.to_world(self.turns, offsets)

        joints = figure.joints[figure.owners]
        above = self.pose.rotations.take(figure.tree.parents[joints], axis=1)
        above[:, joints == 0] = rot.IDENTITY
        # (frames, unknowns, 3): how each unknown turns its own joint, in the parent's space.
        self.joint_spins = _rotation_rates(vectors.take(figure.owners, axis=1), figure.axes) * figure.turning[:, None]
        # Under an unknown, a point p moves by spin x p + drift.
        self._spins = rot.rotate(above, self.joint_spins)
        self._drifts = cross(self.pose.positions.take(joints, axis=1), self._spins)
        if (slides := ~figure.turning).any():
            frames = figure.slide_frames[:, np.cumsum(figure.sliding)[figure.owners[slides]] - 1]
            self._drifts[:, slides] = rot.rotate(rot.change(frames, above[:, slides]), figure.axes[slides])

    def within(self, frames: np.ndarray) -> np.ndarray:
        """Which of these frames the window holds."""
        return (frames >= self.figure.first) & (frames < self.figure.first + self.figure.frames)

    def rotation(self, bone: int, frames: np.ndarray) -> np.ndarray:
        return self.pose.rotations[frames - self.figure.first, self.figure.slot[bone]]

    def point(self, bone: int, frames: np.ndarray, local: np.ndarray | None = None) -> np.ndarray:
        head = self.pose.positions[frames - self.figure.first, self.figure.slot[bone]]
        return head if local is None else head + rot.rotate(self.rotation(bone, frames), local)

    def spin_rates(self, bone: int, frames: np.ndarray) -> np.ndarray:
        """(frames, 3, unknowns): how the bone turns in the world."""
        return self._spins[frames - self.figure.first].transpose(0, 2, 1) * self.figure.moves[self.figure.slot[bone]]

    def point_rates(self, bone: int, frames: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(frames, 3, unknowns): how world points that the bone carries move."""
        rows = frames - self.figure.first
        rates = cross(self._spins[rows], points[:, None]) + self._drifts[rows]
        return rates.transpose(0, 2, 1) * self.figure.moves[self.figure.slot[bone]]

    def rates_along(self, bone: int, frames: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(frames, unknowns): how those points move along one direction each."""
        rows = frames - self.figure.first
        rates = dot(self._spins[rows], cross(points, normals)[:, None]) + dot(self._drifts[rows], normals[:, None])
        return rates * self.figure.moves[self.figure.slot[bone]]


def _rotation_rates(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """How exp(vector) turns when the vector changes along an axis: the left Jacobian of the rotation group."""
    squared = np.maximum(dot(vectors, vectors), 1e-8)[..., None]
    angle, once = np.sqrt(squared), cross(vectors, axes)
    return axes + (1 - np.cos(angle)) / squared * once + (1 - np.sin(angle) / angle) / squared * cross(vectors, once)
