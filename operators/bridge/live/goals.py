"""Turns the entries of the list into goals for `core`, whose world is upright."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....core.errors import MotionError
from ....core.geometry import eulers
from ....core.geometry import rotations as rot
from ....core.geometry.kinematics import Pose
from ....core.geometry.meshes import Mesh
from ....core.geometry.surfaces import HalfSpace, Hollow, RoundedBox, Shape
from ....core.geometry.vectors import FORWARD, UP, Y
from ....core.spacetime import goals, joints
from ....core.spacetime.objectives import Keep, Objectives
from ....core.work import Work
from ..properties.constraints import PARTS, SETTINGS, is_gone
from ..rigs.matrices import compose, decompose, transform
from ..takes.takes import Take
from . import entries, targets
from .entries import Entry

GRAIN = 0.1  # metres on a person


def objectives_of(settings: Any) -> Objectives:
    if settings is None:
        return Objectives()
    stiffness = {part: getattr(settings, part) for part in PARTS}
    return Objectives(settings.spread, stiffness, Keep(settings.keep), settings.keep_contacts, settings.human_limits)


def to_upright(take: Take) -> np.ndarray:
    """The matrix from Blender's world to the clip's."""
    return compose(np.zeros(3), rot.between(take.up, UP), np.ones(3))


def goal_of(entry: Entry, take: Take) -> Work[goals.Goal]:
    """A refusal reads on from the constraint's name."""
    return _Reader(entry, take).goal()


class _Reader:
    def __init__(self, entry: Entry, take: Take) -> None:
        self.entry, self.take, self.clip = entry, take, take.clip
        self.size = take.body.size if take.body else take.clip.skeleton.size

    def goal(self) -> Work[goals.Goal]:
        entry, clip, kind = self.entry, self.clip, self.entry.kind
        last = entry.frame_start if kind == "FOOTPRINT" else entry.frame_end
        self.start, self.stop = max(entry.frame_start - clip.start, 0), min(last + 1 - clip.start, len(clip))
        if self.start >= self.stop:
            raise MotionError(
                f"its frames are not in the take, which runs from {clip.start} to {clip.start + len(clip) - 1}"
            )
        self.matrices = to_upright(self.take) @ (yield from self._target_matrices())
        common: dict[str, Any] = {
            "start": self.start,
            "stop": self.stop,
            "weight": entries.weight_left(entry),
            "spread": entry.spread or None,
        }
        if kind == "FLIGHT":
            return goals.Flight(rise=entry.rise, **common)
        if kind == "TERRAIN":
            return goals.Terrain(
                ground=Mesh(transform(self.matrices[0], targets.triangles(entry.target)[0]), GRAIN * self.size),
                **common,
            )
        if kind == "AVOID":
            return goals.Avoid(target=self._path(), shape=self._shape(), margin=entry.margin, **common)
        if kind == "LIMIT":
            return replace(self._limits(), **common)
        bone, point, turn = self._joint(entry.bone, entry.along * ("along" in SETTINGS[kind]))
        if kind == "FOOTPRINT":
            return goals.Footprint(bone=bone, place=self._path(entry.location).positions[0], turn=entry.turn, **common)
        return self._on_bone(turn, common | {"bone": bone, "point": point})

    def _on_bone(self, turn: np.ndarray, common: dict[str, Any]) -> goals.Goal:
        entry, kind = self.entry, self.entry.kind
        if kind in ("STAY", "PATH"):
            return (goals.Stay if kind == "STAY" else goals.KeepPath)(**common)
        if kind == "DISTANCE":
            if (other := self._joint(entry.other_bone)[0]) == common["bone"]:
                raise MotionError("it needs two different bones")
            return goals.Distance(other=other, distance=entry.distance, **common)
        path = self._path(entry.location if kind != "INSIDE" or not entry.target else (0, 0, 0))
        if kind == "ORIENT":
            wanted = rot.change(turn, eulers.to_quaternions(np.array(entry.rotation), "XYZ"))
            return goals.Orient(target=path._replace(rotations=rot.multiply(path.rotations, wanted)), **common)
        if kind == "LOOK":
            return goals.LookAt(target=path, axis=self._axis(common["bone"], turn), **common)
        if kind == "ABOVE":
            level = path if entry.target else goals.still(len(self.clip), path.positions[0])
            return goals.Clear(target=level, shape=HalfSpace(), margin=entry.margin, **common)
        if kind == "INSIDE":
            shape = self._shape() if entry.target else RoundedBox.sphere(entry.distance)
            return goals.Clear(target=path, shape=Hollow(shape), **common)
        return goals.Place(target=path, **common)

    def _target_matrices(self) -> Work[np.ndarray]:
        entry, obj, used = self.entry, self.take.rig.obj, SETTINGS[self.entry.kind]
        if "target" in used and (entry.target or entry.target_name) and is_gone(entry.target):
            raise MotionError(f'its target "{entry.target_name}" has been deleted')
        if "target" not in used or not entry.target:
            if entry.kind in ("AVOID", "TERRAIN"):
                raise MotionError("it needs an object as its Target")
            return np.eye(4)[None]
        if entry.target == obj or entry.target in obj.children_recursive:
            raise MotionError("its target moves with the rig itself. Between two bones, use Distance")
        frames = np.arange(self.start, self.start + 1 if entry.kind == "TERRAIN" else self.stop) + float(
            self.clip.start
        )
        found = yield from targets.matrices(entry.target, entry.subtarget * ("subtarget" in used), frames)
        if not np.isfinite(found).all():
            raise MotionError(f'its target "{entry.target.name}" has a transform that is not a number')
        return found

    def _path(self, location: tuple = (0, 0, 0)) -> Pose:
        """Of a point in the target's space, on every frame of the clip."""
        rows = (np.arange(len(self.clip)) - self.start).clip(0, len(self.matrices) - 1)
        return Pose(decompose(self.matrices)[1][rows], transform(self.matrices, np.array(location, float))[rows])

    def _shape(self) -> Shape:
        frames = np.arange(self.start, self.stop, max(round(self.clip.fps / 10), 1))
        turns, places = self._path().at(frames)
        near = rot.unrotate(turns[:, None], self.clip.poses(frames).pose.positions[:, 1:] - places[:, None])
        scale = decompose(self.matrices[0])[2]
        return targets.shape_of(self.entry.target, self.entry.shape, scale, GRAIN * self.size, near.reshape(-1, 3))

    def _joint(self, name: str, along: float = 0.0) -> tuple[int, np.ndarray, np.ndarray]:
        """The skeleton's bone that stands for one of the rig's, with that bone's point and rotation in its space."""
        rig = self.take.rig
        if name not in rig.obj.pose.bones or not (joint := rig.joint_of(name)):
            raise MotionError(f'the rig has no bone named "{name}"' if name else "it needs a Bone")
        node, rest = rig.hierarchy.index[name], rig.skeleton.rest
        matrix = rig.home @ rig.hierarchy.rest[node]
        point = rest.local(joint, transform(matrix, along * rig.hierarchy.lengths[node] * Y))
        return (
            joint,
            point * self.clip.scales[self.start, joint],
            rot.relative(rest.rotations[joint], decompose(matrix)[1]),
        )

    def _axis(self, joint: int, turn: np.ndarray) -> np.ndarray:
        body, axis = self.take.body, self.entry.axis
        if axis != "AUTO":
            return rot.rotate(turn, np.eye(3)["XYZ".index(axis[-1])] * (-1 if axis[0] == "-" else 1))
        limb = (
            next((limb for limb in body.anatomy.limbs if body.skeleton.tree.below[limb.upper, joint]), None)
            if body
            else None
        )
        if body is None or (limb and joint not in limb.joints):
            return rot.rotate(turn, Y)
        # Importers only guess where a bone points.
        along = FORWARD if limb is None or (limb in [f.limb for f in body.feet] and joint == limb.end) else -UP
        return body.direction(joint, limb.outward if limb and limb in body.free_arms else along)

    def _limits(self) -> goals.Limits:
        entry, body = self.entry, self.take.body
        if not entry.is_human:
            ends = np.sort([entry.least, entry.most], axis=0)
            return joints.own_limits(self.clip, self._joint(entry.bone)[0], ends[0], ends[1], self.start, self.stop)
        bones = [self._joint(entry.bone)[0]] if entry.bone else range(len(self.clip.skeleton))
        if body is None or (limits := joints.human_limits(body, bones, self.start, self.stop)) is None:
            raise MotionError("no human range is known for it. Switch Human Range off, and give one")
        return limits
