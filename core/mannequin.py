"""Skeletons in a T-pose, from a few lengths."""

from dataclasses import dataclass

import numpy as np

from .geometry import rotations as rot
from .geometry.kinematics import Pose, Tree
from .geometry.vectors import Y, length
from .skeleton import Skeleton

# Where a person's joints are, as shares: of the back from the hips up, of the back above its top, of the arm from the
# shoulder to the fingertips, and of the foot.
SPINE, HEAD_BASE, ARM, TOE_TIP = (0.05, 0.3, 0.6, 1.05, 1.15), 0.15, (0, 0.53, 1, 1.3), 1.45
BALL_HEIGHT, COLLAR_OUT, COLLAR_DOWN = 0.025, 0.03, 0.04  # metres: above the floor, and from the top of the back
BEND = 0.01  # metres that a knee or an elbow is out of line, which tells the way that it bends


@dataclass(frozen=True)
class Proportions:
    """Holds a figure's lengths, in metres. `hips`, `shoulders`, `belly` and `limb` are half widths."""

    leg: float
    ankle: float
    foot: float
    hips: float
    back: float
    shoulders: float
    arm: float
    head: float
    belly: float
    limb: float


PERSON = Proportions(
    leg=0.86, ankle=0.08, foot=0.14, hips=0.09, back=0.52, shoulders=0.18, arm=0.56, head=0.24, belly=0.14, limb=0.045
)


def bones_of(size: Proportions) -> dict[str, tuple[str, np.ndarray, np.ndarray]]:
    """Returns each bone's parent, head and tail."""
    bones, hips = {}, size.ankle + size.leg
    top = hips + size.back

    def chain(parent: str, names: list[str], points: list[tuple[float, float, float]]) -> None:
        for name, head, tail in zip(names, points, points[1:], strict=False):
            bones[name], parent = (parent, np.array(head), np.array(tail)), name

    heights = [*(hips + size.back * share for share in SPINE), top + HEAD_BASE * size.back + size.head]
    chain("(Object)", ["hips", "spine", "chest", "neck", "head"], [(0, 0, height) for height in heights])
    for side, x in (("L", 1), ("R", -1)):
        leg = [(0, hips), (-BEND, size.ankle + size.leg / 2), (0, size.ankle)]
        toes = [(-size.foot, BALL_HEIGHT), (-TOE_TIP * size.foot, BALL_HEIGHT)]
        names = [f"{name}.{side}" for name in ("thigh", "shin", "foot", "toe")]
        chain("hips", names, [(x * size.hips, y, z) for y, z in leg + toes])
        arm = [COLLAR_OUT, *(size.shoulders + size.arm * share for share in ARM)]
        names = [f"{name}.{side}" for name in ("shoulder", "upper_arm", "forearm", "hand")]
        chain(
            "chest", names, [(x * out, BEND if joint == 2 else 0.0, top - COLLAR_DOWN) for joint, out in enumerate(arm)]
        )
    return bones


def skeleton_of(size: Proportions) -> Skeleton:
    """Builds the skeleton of a figure."""
    bones = bones_of(size)
    names = ("(Object)", *bones)
    parents = np.array([-1, *(names.index(parent) for parent, _, _ in bones.values())])
    heads = np.array([np.zeros(3), *(head for _, head, _ in bones.values())])
    spans = np.array([Y, *(tail - head for _, head, tail in bones.values())])
    turns, offsets = Tree(parents).to_local(Pose(rot.between(Y, spans), heads))
    return Skeleton(names, parents, turns, offsets, length(spans)[:, None] * Y)
