"""Jolts of a frame or two in the trunk and legs, which optical captures are full of."""

import numpy as np

from ..body import Body
from ..clip import Clip
from ..frames.smoothing import despiked
from ..geometry import rotations as rot
from ..geometry.vectors import unit

LONGEST_JOLT = 0.025  # seconds
LEAST_TURN, LEAST_SHIFT = np.radians(0.3), 0.002


def despike_trunk(clip: Clip, body: Body) -> Clip:
    """Removes jolts that are too short to be motion.

    A jolt of the pelvis carries the feet with it. With the feet held, it would have to come out at the knees.
    """
    reach, anatomy = int(LONGEST_JOLT * clip.fps), body.anatomy
    if reach < 1:
        return clip
    legs = [bone for foot in body.feet for bone in foot.limb.joints]
    shoulders = [arm.shoulder for arm in body.free_arms if arm.shoulder is not None]
    calmed = sorted(
        {anatomy.hips, anatomy.pelvis, anatomy.chest, *anatomy.spine, *anatomy.neck[:-1], *shoulders, *legs}
    )
    # The joints further out have undone each jolt, and must not go on doing so.
    kept = sorted({anatomy.head, *(arm.upper for arm in body.free_arms)} - {*calmed})
    pose = clip.pose_of([*calmed, *kept])
    turns, count = pose.rotations, len(calmed)
    turns[:, :count] = unit(despiked(rot.continuous(turns[:, :count]), reach, LEAST_TURN))
    chest = despiked(pose.positions[:, calmed.index(anatomy.chest)], reach, LEAST_SHIFT * body.size)
    clip = clip.oriented(dict(zip([*calmed, *kept], turns.swapaxes(0, 1), strict=True)))
    return clip.moved(body.root_bone, chest - clip.pose_of([anatomy.chest]).positions[:, 0])
