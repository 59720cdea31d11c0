"""Jolts of a frame or two in the trunk and legs, which optical captures are full of."""

import numpy as np

from .. import rotations as rot
from ..body import Body
from ..clip import Clip
from ..smoothing import despiked
from ..vectors import unit

LONGEST_JOLT = 0.025  # seconds
LEAST_TURN, LEAST_SHIFT = np.radians(0.3), 0.002


def without_jolts(clip: Clip, body: Body) -> Clip:
    """A jolt of the pelvis carries the feet with it. With the feet held, it would have to come out at the knees."""
    reach, anatomy = int(LONGEST_JOLT * clip.fps), body.anatomy
    if reach < 1:
        return clip
    legs = [bone for foot in body.feet for bone in foot.limb.joints]
    calmed = sorted({anatomy.hips, anatomy.pelvis, *anatomy.spine[:-1], *legs} - {anatomy.chest})
    pose = clip.pose_of([*calmed, anatomy.chest])
    turns = unit(despiked(rot.continuous(pose.rotations[:, :-1]), reach, LEAST_TURN))
    chest = despiked(pose.positions[:, -1], reach, LEAST_SHIFT * body.size)
    clip = clip.oriented(dict(zip(calmed, turns.swapaxes(0, 1), strict=True)) | {anatomy.chest: pose.rotations[:, -1]})
    return clip.moved(body.carrier, chest - clip.pose_of([anatomy.chest]).positions[:, 0])
