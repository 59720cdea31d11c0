"""Where a take stands on the floor, and moving it elsewhere."""

from typing import NamedTuple

import numpy as np

from ..body import Body
from ..clip import Clip
from ..feet.tracks import heading, hips_track
from ..geometry import rotations as rot
from ..geometry.vectors import UP, X
from ..signal.signals import Signals, movers


class PlanarTransform(NamedTuple):
    """A turn about the vertical through the origin, then a shift: one for a whole clip, or one for each frame."""

    angle: np.ndarray
    shift: np.ndarray

    @classmethod
    def none(cls) -> "PlanarTransform":
        """Gives the transform that moves nothing."""
        return cls(np.zeros(()), np.zeros(3))

    @classmethod
    def between(cls, place: np.ndarray, goal: np.ndarray, angle: np.ndarray | float) -> "PlanarTransform":
        """Turns by an angle, and brings a place to a goal."""
        return cls(np.asarray(angle), goal - rot.rotate(rot.about(UP, angle), place))

    @property
    def inverse(self) -> "PlanarTransform":
        """Gives the transform that undoes this one."""
        return PlanarTransform.between(self.shift, np.zeros(3), -self.angle)

    def of(self, points: np.ndarray) -> np.ndarray:
        """Transforms points (..., 3)."""
        return rot.rotate(rot.about(UP, self.angle), points) + self.shift

    def then(self, other: "PlanarTransform") -> "PlanarTransform":
        """Composes this transform with one that follows it."""
        return PlanarTransform(self.angle + other.angle, other.of(self.shift))

    def at(self, frames: int | slice | np.ndarray) -> "PlanarTransform":
        """Picks some frames of a transform that has one for each."""
        return PlanarTransform(self.angle[frames], self.shift[frames])

    def applied(self, clip: Clip, bone: int) -> Clip:
        """Moves a clip, by way of a bone that carries its body."""
        return clip.moved(bone, self.shift, rot.about(UP, self.angle))


class Placing:
    """Where a clip stands: `places` (frames, 3) and `headings` of the hips, or else the first bone that moves."""

    def __init__(self, clip: Clip, body: Body | None) -> None:
        self.clip, moving, tree = clip, movers(clip), clip.skeleton.tree
        self.bone = tree.common_ancestor(moving or [0])
        if body:
            self.bone = min([body.root_bone, *(bone for bone in moving if tree.below[bone, body.root_bone])])
            self.places = hips_track(clip, body)
            self.headings = heading(body, body.anatomy.pelvis, clip.pose_of([body.anatomy.pelvis]).rotations[:, 0])
        else:
            pose = clip.pose_of([self.bone])
            side = rot.rotate(pose.rotations[:, 0], X)
            self.places, self.headings = pose.positions[:, 0], np.unwrap(np.arctan2(side[:, 1], side[:, 0]))
        while self.bone in clip.skeleton.welded:
            self.bone = int(clip.skeleton.parents[self.bone])

    def moved(self, frame: int, place: np.ndarray, angle: float, frames: np.ndarray | None = None) -> Clip:
        """Turns the clip by an angle, and puts a frame over a place. With a mask of `frames`, only those move."""
        share = np.ones(len(self.clip)) if frames is None else frames
        shift = (place - rot.rotate(rot.about(UP, angle), self.places[frame])) * [1, 1, 0]
        return self.clip.moved(self.bone, shift * share[:, None], rot.about(UP, angle * share))


def to_origin(clip: Clip, body: Body | None, frame: int = 0, face_forward: bool = True) -> Clip:
    """Moves a clip along the floor so that a frame is over the origin, and perhaps faces forward."""
    placing = Placing(clip, body)
    return placing.moved(frame, np.zeros(3), -placing.headings[frame] if face_forward else 0.0)


def first_moving_frame(clip: Clip) -> int:
    """Finds the first frame after any opening T-pose."""
    return next((start for start, stop in Signals(clip).unbroken()[1] if stop - start > 3), 0)
