"""Where a body's weight is."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..body import Body
from ..clip import Clip
from ..geometry.vectors import UP

GRAVITY = 9.81  # m/s²

# Each segment's share of a person's mass, and how far down the segment its centre lies.
LEG, ARM = ((0.142, 0.41), (0.043, 0.44), (0.014, 0.4)), ((0.027, 0.58), (0.016, 0.46), (0.006, 0.0))
TRUNK, HEAD = 0.435, 0.069
HEAD_ABOVE_JOINT = 0.06  # metres on a person


class Masses(NamedTuple):
    """Holds point masses: the bone that carries each, its place (n, 3) in that bone's space, and shares of 1."""

    bones: list[int]
    locals: np.ndarray
    shares: np.ndarray


def masses_of(body: Body) -> Masses:
    """Places a point mass on each segment of a body, with the shares of de Leva (1996)."""
    anatomy, places = body.anatomy, body.reference_pose.positions
    found = [(anatomy.head, places[anatomy.head] + HEAD_ABOVE_JOINT * body.size * UP, HEAD)]
    for limb in anatomy.limbs:
        joints = [*limb.joints, limb.end if limb.toe is None else limb.toe]
        for (bone, below), (share, along) in zip(pairwise(joints), LEG if limb.is_leg else ARM, strict=True):
            found.append((bone, places[bone] + along * (places[below] - places[bone]), share))
    # The trunk runs from between the hip joints to between the shoulders. Each slice goes with the bone that it is on.
    bottom = places[[leg.upper for leg in anatomy.legs]].mean(axis=0)
    top = places[[arm.upper for arm in anatomy.arms] or [anatomy.head]].mean(axis=0)
    trunk = [anatomy.hips, *anatomy.spine]
    for along in (1 / 6, 1 / 2, 5 / 6):
        point = bottom + along * (top - bottom)
        passed = [bone for bone in trunk if (point - places[bone]) @ (top - bottom) >= 0]
        found.append((passed[-1] if passed else anatomy.hips, point, TRUNK / 3))
    shares = np.array([share for *_, share in found])
    return Masses(
        [bone for bone, *_ in found],
        np.array([body.reference_pose.local(bone, point) for bone, point, _ in found]),
        shares / shares.sum(),
    )


def centre_of_mass(clip: Clip, body: Body) -> np.ndarray:
    """Computes the centre of mass (frames, 3) in the world."""
    bones, points, shares = masses_of(body)
    pose = clip.pose_of(bones)
    return np.tensordot(shares, [pose.point(index, point) for index, point in enumerate(points)], axes=1)
