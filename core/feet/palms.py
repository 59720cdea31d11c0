"""Lays the hands of a capture flat on what they press."""

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..contacts import contact_mask
from ..frames.smoothing import decay_from_keys
from ..frames.spans import runs
from ..geometry import rotations as rot
from ..geometry.vectors import UP, across

LETTING_GO = 0.06  # seconds
PALM_DOWN = 0.5  # the cosine of the most that a hand may be rolled, and still be meant to lie on its palm


def with_flat_hands(clip: Clip, body: Body) -> Clip:
    """Levels each hand while it is down.

    Few captures bend the wrist of a hand that bears weight, which would leave a character on its fingertips.
    """
    if body.skin is None:
        return clip
    downs = {arm: contact_mask(clip.contacts, len(clip), f"hand.{arm.side}") for arm in body.free_arms}
    turns = {arm.end: _flat(clip, body, arm, down) for arm, down in downs.items() if down.any()}
    return clip.oriented(turns) if turns else clip


def _flat(clip: Clip, body: Body, arm: Limb, down: np.ndarray) -> np.ndarray:
    turns = clip.pose_of([arm.end]).rotations[:, 0]
    fingers, backs = (rot.rotate(turns, body.direction(arm.end, axis)) for axis in (arm.outward, UP))
    wanted = turns.copy()
    for start, stop in runs(down):
        middle = (start + stop) // 2
        ahead, back = fingers[middle], backs[middle]
        if ahead[2] < 0:
            level = rot.between(ahead, across(ahead - ahead[2] * back, UP))
            if (back := rot.rotate(level, back))[2] > PALM_DOWN:
                level = rot.multiply(rot.between(back, UP), level)
            wanted[start:stop] = rot.multiply(level, turns[middle])
    change = decay_from_keys(rot.log(rot.relative(turns, wanted)), down, LETTING_GO * clip.fps)
    return rot.multiply(turns, rot.exp(change))
