"""What an artist can ask of a take. Lengths are in metres, and frames count from the clip's first."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.meshes import Mesh
from ..geometry.surfaces import Placed, Shape
from ..geometry.vectors import angle_between, length
from ..solve.constraint import Constraint
from ..solve.constraints.angles import Faces, JointRanges, Turned, along
from ..solve.constraints.pairs import PointsApart, PointsAtDistance
from ..solve.constraints.points import PointAt, PointStays, PointSurfaceDistance


def still(frames: int, place: np.ndarray | tuple = (0.0, 0.0, 0.0), rotation: np.ndarray = rot.IDENTITY) -> Pose:
    """A target that does not move."""
    return Pose(np.broadcast_to(rotation, (frames, 4)), np.broadcast_to(np.asarray(place, float), (frames, 3)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal:
    """It holds from `start` up to `stop`, and may have a `spread` of its own.

    Under a `weight` of 1 it is met only part of the way. Over 1, it wins against other goals.
    """

    start: int
    stop: int
    weight: float = 1.0
    spread: float | None = None

    @property
    def frames(self) -> np.ndarray:
        return np.arange(self.start, self.stop)

    @property
    def span(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def bones(self) -> list[int]:
        return []

    def cut(self, start: int, stop: int) -> Self:
        """For the same cut of its clip, which it must overlap."""
        return replace(self, start=max(self.start, start) - start, stop=min(self.stop, stop) - start)


@dataclass(frozen=True, eq=False, kw_only=True)
class Targeted(Goal):
    """`target` has a rotation and a position in the world for every frame of the clip."""

    target: Pose

    def cut(self, start: int, stop: int) -> Self:
        return replace(super().cut(start, stop), target=self.target.at(slice(start, stop)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Direct(Goal):
    """A goal that is one constraint for the solver."""

    is_angle: ClassVar[bool] = False

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        raise NotImplementedError

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        """Metres or radians on each of its frames, for an edit of one clip into another."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class OnBone(Direct):
    """`point` is in the bone's space."""

    bone: int
    point: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @property
    def bones(self) -> list[int]:
        return [self.bone]

    def pose(self, clip: Clip) -> Pose:
        return clip.poses(self.span).pose_of(self.bones)

    def track(self, clip: Clip) -> np.ndarray:
        return self.pose(clip).point(0, self.point)


@dataclass(frozen=True, eq=False, kw_only=True)
class Place(OnBone, Targeted):
    """The point is at the target."""

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        return PointAt(self.bone, self.frames, weight, self.target.positions[self.span], self.point)

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        return length(self.track(after) - self.target.positions[self.span])


@dataclass(frozen=True, eq=False, kw_only=True)
class Stay(OnBone):
    """The point stays wherever it lands."""

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        # What slips on each frame adds up.
        return PointStays(self.bone, self.frames[:-1], weight * len(self.frames) / 3, self.point)

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        track = self.track(after)
        return length(track - track.mean(axis=0))


@dataclass(frozen=True, eq=False, kw_only=True)
class KeepPath(OnBone):
    """The point goes where it went, whatever other goals do to the body."""

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        return PointAt(self.bone, self.frames, weight, self.track(clip), self.point)

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        return length(self.track(after) - self.track(before))


@dataclass(frozen=True, eq=False, kw_only=True)
class Orient(OnBone, Targeted):
    """The bone is turned as the target is."""

    is_angle = True

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        return Turned(self.bone, self.frames, weight, self.target.rotations[self.span])

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        return rot.angle(rot.change(self.pose(after).rotations[:, 0], self.target.rotations[self.span]))


@dataclass(frozen=True, eq=False, kw_only=True)
class LookAt(OnBone, Targeted):
    """A unit `axis` in the bone's space points at the target."""

    is_angle = True
    axis: np.ndarray

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        return Faces(self.bone, self.frames, weight, self.axis, self.target.positions[self.span])

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        turns, places = self.pose(after)
        return angle_between(rot.rotate(turns[:, 0], self.axis), self.target.positions[self.span] - places[:, 0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Distance(OnBone):
    """The point is `distance` from the head of the `other` bone."""

    other: int
    distance: float = 0.0

    @property
    def bones(self) -> list[int]:
        return [self.bone, self.other]

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        pair = (self.bone, self.other), self.frames, weight, (self.point, np.zeros(3))
        # A distance has no slope at zero.
        if self.distance < 1e-3 * clip.skeleton.size:
            return PointsApart(*pair, np.zeros((len(self.frames), 3)))
        return PointsAtDistance(*pair, self.distance)

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        pose = self.pose(after)
        return np.abs(length(pose.point(0, self.point) - pose.positions[:, 1]) - self.distance)


@dataclass(frozen=True, eq=False, kw_only=True)
class Clear(OnBone, Targeted):
    """The point stays `margin` outside a shape that the target carries: above a `HalfSpace`, or within a `Hollow`."""

    shape: Shape
    margin: float = 0.0

    def constraint(self, clip: Clip, weight: float) -> Constraint:
        surface = Placed(self.shape, self.target)
        return PointSurfaceDistance(self.bone, self.frames, weight, surface, self.margin, local=self.point)

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        distances = Placed(self.shape, self.target).nearest(self.track(after)[:, None], self.frames)[0]
        return np.maximum(self.margin - distances[:, 0], 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Limits(Direct):
    """Each of `joints` stays in its range, given as for `JointRanges` but the same on every frame."""

    is_angle = True
    joints: list[int]
    centres: np.ndarray
    axes: np.ndarray
    least: np.ndarray
    most: np.ndarray

    @property
    def bones(self) -> list[int]:
        return self.joints

    def angles(self, clip: Clip) -> np.ndarray:
        return along(self.axes, rot.log(rot.change(self.centres, clip.rotations[self.span, self.joints])))

    def constraint(self, clip: Clip, weight: float) -> JointRanges:
        least, most = (np.broadcast_to(ends, (len(self.frames), *ends.shape)) for ends in (self.least, self.most))
        return JointRanges(self.joints, self.frames, weight, self.centres, self.axes, least, most)

    def misses(self, before: Clip, after: Clip) -> np.ndarray:
        angles = self.angles(after)
        return np.abs(angles - angles.clip(self.least, self.most)).max(axis=(1, 2))


@dataclass(frozen=True, eq=False, kw_only=True)
class Avoid(Targeted):
    """The whole body stays `margin` outside a shape that the target carries."""

    shape: Shape
    margin: float = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class Footprint(Goal):
    """The step that a foot takes around `start` lands on `place`, turned left by `turn`. `bone` is the ankle."""

    bone: int
    place: np.ndarray
    turn: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Terrain(Goal):
    """The feet stand on a mesh, given in the world. Beside it they stand where they did, unless that is far below."""

    ground: Mesh


@dataclass(frozen=True, eq=False, kw_only=True)
class Flight(Goal):
    """In each jump that it overlaps, the body's weight follows gravity, and gets `rise` higher than it did."""

    rise: float = 0.0
