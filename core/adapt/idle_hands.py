"""Relaxes the hands of a character whose take says nothing of its fingers."""

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..edit.hands import POSES, with_hand_pose
from ..geometry import rotations as rot
from ..geometry.vectors import length, unit

AT_REST = np.radians(0.5)  # a finger that never turns further from its rest pose was not recorded
SAME_BUILD = 1e-3  # as a share of the fingers' lengths; rigs are stored in single precision
FILLED_IN = 2  # fingers; some captures fill in one finger and a thumb that nobody recorded


def relax_idle_hands(result: Clip, target: Body, take: Clip, source: Body) -> Clip:
    """Relaxes the hands of a result whose take has no finger data. A hand lies flat wherever it is in contact.

    A take that was made on the very same hand shows that hand as it is meant to be.
    """
    if any(_has_finger_data(take, source, arm) for arm in source.free_arms):
        return result
    for arm in (arm for arm in target.free_arms if arm.fingers):
        theirs = source.anatomy.limb(arm.name)
        if theirs is None or not _is_same_hand(source, theirs, target, arm):
            result = with_hand_pose(result, target, arm, POSES["RELAXED"])
    return result


def _has_finger_data(take: Clip, body: Body, arm: Limb) -> bool:
    if body.skin is None and len(arm.fingers) <= FILLED_IN:
        return False
    bones = [bone for chain in arm.fingers.values() for bone in chain]
    return bool((rot.angle(rot.relative(body.skeleton.rotations[bones], take.rotations[:, bones])) > AT_REST).any())


def _is_same_hand(source: Body, theirs: Limb, target: Body, ours: Limb) -> bool:
    """Compares the proportions of all that the two hands carry, whatever their names, axes and size."""
    builds = []
    for skeleton, arm in ((source.skeleton, theirs), (target.skeleton, ours)):
        builds.append(unit(np.sort(length(skeleton.offsets[skeleton.tree.below[arm.end]]))))
    return len(builds[0]) == len(builds[1]) and bool(length(builds[0] - builds[1]) < SAME_BUILD)
