"""Relaxes the hands of a character whose take says nothing of its fingers."""

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..edit.hands import POSES, with_hand_pose
from ..geometry import rotations as rot

AT_REST = np.radians(0.5)  # a finger that never turns further from its rest pose was not recorded
FILLED_IN = 2  # fingers; some captures fill in one finger and a thumb that nobody recorded


def relax_idle_hands(result: Clip, target: Body, take: Clip, source: Body) -> Clip:
    """Relaxes the hands of a result whose take has no finger data. A hand lies flat wherever it is in contact.

    Between two bare skeletons with the same fingers, the take stays the capture that it is.
    """
    is_same_capture = source.skin is None and target.skin is None and _joint_counts(source) == _joint_counts(target)
    if is_same_capture or any(_has_finger_data(take, source, arm) for arm in source.free_arms):
        return result
    for arm in (arm for arm in target.free_arms if arm.fingers):
        result = with_hand_pose(result, target, arm, POSES["RELAXED"])
    return result


def _has_finger_data(take: Clip, body: Body, arm: Limb) -> bool:
    """Fingers in a skin were seen by whoever made the take, and are meant as they are, even at rest."""
    if body.skin is not None:
        return bool(arm.fingers)
    if len(arm.fingers) <= FILLED_IN:
        return False
    bones = [bone for chain in arm.fingers.values() for bone in chain]
    return bool((rot.angle(rot.relative(body.skeleton.rotations[bones], take.rotations[:, bones])) > AT_REST).any())


def _joint_counts(body: Body) -> list[dict[str, int]]:
    return [{name: len(chain) for name, chain in arm.fingers.items()} for arm in body.free_arms]
