"""Finds the bone on the other side of a rig whose body may not be known yet."""

from collections.abc import Sequence

import numpy as np

from ..geometry import rotations as rot
from ..geometry.vectors import LEFT, dot, length, unit
from ..skeleton import Skeleton

FURTHEST = 0.05  # metres on a person, between a bone and the mirror image of its opposite


def opposite_bone(skeleton: Skeleton, bone: int, pairs: Sequence[tuple[int, int]]) -> int | None:
    """Returns the other bone that lies where a bone's mirror image does at rest, if there is one.

    The mirror stands between the `pairs` of left and right bones that are known, or else across the object's X.
    """
    heads, below = skeleton.rest.positions, skeleton.tree.below
    normal, centre = rot.rotate(skeleton.rest.rotations[0], LEFT), heads[0]
    if pairs:
        left, right = heads[np.array(pairs).T]
        normal, centre = unit(np.median(left - right, axis=0)), np.median(left + right, axis=0) / 2
    # Bones that start on one spot, as hips and collars often do, differ in what they carry.
    marks = np.stack([heads, below @ heads / below.sum(axis=1, keepdims=True)], axis=1)
    mirrored = marks[bone] - 2 * dot(marks[bone] - centre, normal)[:, None] * normal
    gaps = length(marks - mirrored).mean(axis=1)
    nearest = int(gaps.argmin())
    return nearest if nearest != bone and gaps[nearest] < FURTHEST * skeleton.size else None
