"""The skeleton that is fitted: a person in a T-pose, whose bones all rest along the world's axes."""

from typing import NamedTuple

import numpy as np

from ..geometry import rotations as rot
from ..geometry.vectors import FORWARD, LEFT, UP, length
from ..skeleton import Skeleton
from ..solve.model import JointDof

Triple = tuple[float, float, float]
MIRROR = np.array([-1.0, 1.0, 1.0])
SIDES = {"L": np.ones(3), "R": MIRROR}
ON_LINE = 0.0003  # metres; a joint with this spread stays in line with its parent
SIDEWAYS = 3.0  # the stiffness of a hinge out of its plane; a straight limb gives that way instead of spinning round
BALL_HEIGHT, HEAD_LENGTH, HAND_LENGTH, TOE_LENGTH = 0.025, 0.19, 0.16, 0.06  # metres on the usual figure


class Bone(NamedTuple):
    """Describes a bone of the middle or the left side.

    `offset` is where it usually starts from its parent, and `spread` how much people differ in that, in metres.
    It turns about X, Y and Z between `least` and `most` degrees, at a cost of `stiffness`; 0 there locks an axis.
    """

    parent: str
    offset: Triple
    spread: Triple
    stiffness: Triple = (1, 1, 1)
    least: Triple | None = None
    most: Triple | None = None


_BACK = (ON_LINE, 0.003, 0.02)
TRUNK = {
    "hips": Bone("(Object)", (0, 0, 0), (ON_LINE, ON_LINE, ON_LINE)),
    "spine": Bone("hips", (0, 0, 0.10), _BACK, (2, 2, 2), (-35, -30, -30), (55, 30, 30)),
    "chest": Bone("spine", (0, 0, 0.12), _BACK, (2, 2, 2), (-35, -30, -30), (45, 30, 30)),
    "upper_chest": Bone("chest", (0, 0, 0.12), _BACK, (2, 2, 2), (-35, -30, -30), (45, 30, 30)),
    "neck": Bone("upper_chest", (0, 0, 0.16), _BACK, (1.5, 1.5, 1.5), (-55, -45, -50), (55, 45, 50)),
    "head": Bone("neck", (0, 0, 0.10), _BACK, (1, 1, 1), (-55, -40, -55), (45, 40, 55)),
}
LIMBS = {
    "thigh": Bone("hips", (0.09, 0, -0.06), (0.01, 0.005, 0.005)),
    "shin": Bone("thigh", (0, 0, -0.42), (ON_LINE, ON_LINE, 0.1), (1, SIDEWAYS, 0), (-12, -25, -35), (165, 25, 35)),
    "foot": Bone("shin", (0, 0, -0.42), (ON_LINE, ON_LINE, 0.1), (1, 1, 1), (-55, -50, -60), (85, 50, 60)),
    "toe": Bone("foot", (0, -0.135, -0.055), (ON_LINE, 0.02, 0.005), (0, 0, 0)),
    "shoulder": Bone("upper_chest", (0.03, 0, 0.11), (0.003, 0.005, 0.015), (0, 2, 2), (-30, -55, -45), (30, 30, 45)),
    "upper_arm": Bone("shoulder", (0.15, 0, -0.01), (0.04, 0.005, 0.005)),
    "forearm": Bone(
        "upper_arm", (0.29, 0, 0), (0.1, ON_LINE, ON_LINE), (0, SIDEWAYS, 1), (-35, -30, -165), (35, 30, 15)
    ),
    "hand": Bone("forearm", (0.26, 0, 0), (0.1, ON_LINE, ON_LINE)),
}


def on_side(name: str, side: str) -> str:
    """Gives a limb's bone its side. A bone of the trunk has none."""
    return f"{name}.{side}" if name in LIMBS else name


def _sided(bone: Bone, side: str) -> Bone:
    bone = bone._replace(parent=on_side(bone.parent, side))
    if side == "L":
        return bone
    x, y, z = bone.offset
    bone = bone._replace(offset=(-x, y, z))
    if bone.least and bone.most:
        (x0, y0, z0), (x1, y1, z1) = bone.least, bone.most
        bone = bone._replace(least=(x0, -y1, -z1), most=(x1, -y0, -z0))
    return bone


BONES = TRUNK | {f"{name}.{side}": _sided(bone, side) for side in SIDES for name, bone in LIMBS.items()}
NAMES = ("(Object)", *BONES)
INDEX = {name: bone for bone, name in enumerate(NAMES)}
PARENTS = np.array([-1, *(INDEX[bone.parent] for bone in BONES.values())])
OFFSETS = np.array([(0, 0, 0), *(bone.offset for bone in BONES.values())], float)
HIPS = INDEX["hips"]
SHIN_LENGTH = float(length(OFFSETS[INDEX["foot.L"]]))


def figure(offsets: np.ndarray) -> Skeleton:
    """Builds the skeleton whose bones start at `offsets` (bones, 3) from their parents, standing on the floor."""
    size = length(offsets[INDEX["foot.L"]]) / SHIN_LENGTH
    offsets, tails = offsets.copy(), np.zeros_like(offsets)
    # Backwards, so that a bone points at its first child.
    for bone in range(len(NAMES) - 1, HIPS, -1):
        tails[PARENTS[bone]] = offsets[bone]
    tails[INDEX["head"]] = size * HEAD_LENGTH * UP
    for side, mirror in SIDES.items():
        tails[INDEX[f"hand.{side}"]] = size * HAND_LENGTH * LEFT * mirror
        tails[INDEX[f"toe.{side}"]] = size * TOE_LENGTH * FORWARD
    drops = [-sum(offsets[INDEX[f"{name}.{side}"], 2] for name in ("thigh", "shin", "foot", "toe")) for side in SIDES]
    offsets[HIPS] = (max(drops) + size * BALL_HEIGHT) * UP
    return Skeleton(NAMES, PARENTS, rot.identity(len(NAMES)), offsets, tails)


def freedoms(easing: float) -> list[JointDof]:
    """Lists the ways in which the figure moves. A change to them is smoothed over `easing` seconds."""
    dofs = [JointDof(HIPS, is_translation=True, easing=easing)]
    for name, bone in BONES.items():
        stiffness = np.array(bone.stiffness, float)
        if (free := stiffness > 0).any():
            dofs.append(JointDof(INDEX[name], stiffness[free], np.eye(3)[free], easing=easing))
    return dofs


USUAL = figure(OFFSETS)
