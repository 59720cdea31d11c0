"""What the bones of a skeleton are: hips, spine, limbs and soles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import numpy as np

from .geometry import rotations as rot
from .geometry.kinematics import Pose
from .geometry.vectors import FORWARD, LEFT, cross, length
from .skeleton import Skeleton
from .skin import Skin

# Thresholds and reported lengths are for a person whose thigh and shin add up to this, in metres.
HUMAN_LEG = 0.9
LONGEST_FOOT = 0.38  # on such a person, shoe included
OUTLINE_DIRECTIONS = 100  # for each bone; between two of them, a limb bulges by under 2 mm


class Grounding(Enum):
    """How a take's heights are read."""

    ON_FLOOR = "ON_FLOOR"  # the lowest level that it stands on is the floor, wherever the capture has put that
    RIG_FLOOR = "RIG_FLOOR"  # the rig's floor is the floor; steps near it are levelled, and what flies stays up
    AS_AUTHORED = "AS_AUTHORED"  # every height is meant, and nothing is levelled


@dataclass(frozen=True)
class Limb:
    """`upper`, `middle` and `end` are thigh, shin and foot, or upper arm, forearm and hand."""

    is_leg: bool
    side: str
    upper: int
    middle: int
    end: int
    toe: int | None = None
    shoulder: int | None = None
    fingers: Mapping[str, tuple[int, ...]] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return f"{'leg' if self.is_leg else 'arm'}.{self.side}"

    @property
    def joints(self) -> list[int]:
        return [self.upper, self.middle, self.end]

    @property
    def outward(self) -> np.ndarray:
        return LEFT if self.side == "L" else -LEFT


@dataclass(frozen=True)
class Anatomy:
    """`hips` carries the whole body and `pelvis` the legs; on most rigs they are one bone.

    `spine` runs from above the hips to the chest, and `neck` from above the chest to the head, both ends included.
    """

    hips: int
    pelvis: int
    spine: tuple[int, ...]
    neck: tuple[int, ...]
    tail: tuple[int, ...]
    limbs: tuple[Limb, ...]

    @property
    def legs(self) -> list[Limb]:
        return [limb for limb in self.limbs if limb.is_leg]

    @property
    def arms(self) -> list[Limb]:
        return [limb for limb in self.limbs if not limb.is_leg]

    @property
    def chest(self) -> int:
        return self.spine[-1] if self.spine else self.hips

    @property
    def head(self) -> int:
        return self.neck[-1] if self.neck else self.chest

    @property
    def main_bones(self) -> list[int]:
        toes = [limb.toe for limb in self.limbs if limb.toe is not None]
        return sorted({self.hips, self.chest, self.head, *toes, *(bone for limb in self.limbs for bone in limb.joints)})

    def limb(self, name: str) -> Limb | None:
        return next((limb for limb in self.limbs if limb.name == name), None)


@dataclass(frozen=True, eq=False)
class Foot:
    """`heel` and `ball` are the points that the foot rolls about, in the space of the limb's end bone.

    The heel lies on the sole. The ball is the toe joint, `ball_height` above it. A paw has its heel at its ball.
    """

    limb: Limb
    heel: np.ndarray
    ball: np.ndarray
    ball_height: float
    ankle_height: float
    sole: Skin

    @property
    def is_paw(self) -> bool:
        return bool((self.heel == self.ball).all())

    @cached_property
    def is_rigid(self) -> bool:
        """Whether the foot and its toes alone carry the underside of the sole."""
        sole = self.sole
        under = sole.points[:, 2] < sole.points[:, 2].min() + 0.3 * self.ankle_height
        foreign = sole.weights * ~sole.skeleton.tree.below[self.limb.end][sole.bones]
        return bool(foreign[under].sum(axis=1).max(initial=0) < 0.05)

    @property
    def heel_part(self) -> str:
        return f"heel.{self.limb.side}" if self.limb.is_leg else f"wrist.{self.limb.side}"

    @property
    def ball_part(self) -> str:
        return f"ball.{self.limb.side}" if self.limb.is_leg else f"hand.{self.limb.side}"


@dataclass(frozen=True, eq=False)
class Body:
    """`reference_pose` is the pose in which any two bodies agree: upright, facing -Y, with flat feet.

    A biped stands in a T, palms down. A quadruped stands as it does at ease, and has four `feet`.
    `floor` is the height that the body stands on when at rest, and `grounding` says how its take relates to that.
    """

    skeleton: Skeleton
    anatomy: Anatomy
    reference_pose: Pose
    feet: tuple[Foot, ...]
    floor: float
    skin: Skin | None = None
    grounding: Grounding = Grounding.ON_FLOOR

    @property
    def is_quadruped(self) -> bool:
        return any(not foot.limb.is_leg for foot in self.feet)

    @property
    def root_bone(self) -> int:
        """The bone whose offset moves the whole body: the hips, unless they are welded to their parent."""
        bone = self.anatomy.hips
        while bone in self.skeleton.welded:
            bone = int(self.skeleton.parents[bone])
        return bone

    @property
    def free_arms(self) -> list[Limb]:
        return [] if self.is_quadruped else self.anatomy.arms

    @cached_property
    def size(self) -> float:
        """How many times longer its legs are than a person's."""
        places = self.reference_pose.positions
        spans = [
            length(places[foot.limb.upper] - self.reference_pose.point(foot.limb.end, foot.ball * foot.is_paw))
            for foot in self.feet
            if foot.limb.is_leg
        ]
        return float(np.mean(spans)) / HUMAN_LEG

    @property
    def parts(self) -> list[str]:
        """The names that this body's contacts can have."""
        soles = [part for foot in self.feet for part in (foot.heel_part, foot.ball_part)[foot.is_paw :]]
        knees = [] if self.is_quadruped else [f"knee.{leg.side}" for leg in self.anatomy.legs]
        return soles + [f"hand.{arm.side}" for arm in self.free_arms] + knees

    @cached_property
    def outline(self) -> Skin:
        """The points that can be the body's lowest: those of its skin that stick out, or else its soles and joints."""
        if self.skin is not None:
            return self.skin.outline(OUTLINE_DIRECTIONS)
        soles, joints = [foot.sole for foot in self.feet], np.array(self.anatomy.main_bones)
        points = np.vstack([self.skeleton.rest.positions[joints], *(sole.points for sole in soles)])
        return Skin.rigid(self.skeleton, points, np.concatenate([joints, *(sole.owners for sole in soles)]))

    def oversize(self, foot: Foot) -> float:
        """How many times longer a foot is than a person's could be; never under 1."""
        return max(1.0, float(length(np.ptp(foot.sole.points[:, :2], axis=0))) / self.size / LONGEST_FOOT)

    def direction(self, bone: int, matched_direction: np.ndarray) -> np.ndarray:
        """A direction of the matched pose, in a bone's space."""
        return rot.unrotate(self.reference_pose.rotations[bone], matched_direction)

    def hinge(self, limb: Limb) -> np.ndarray:
        """The axis about which a knee or elbow folds, in the matched pose."""
        if limb.is_leg:
            return LEFT
        return -LEFT if self.is_quadruped else cross(limb.outward, FORWARD)
