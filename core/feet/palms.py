"""Lays the hands of a capture flat on what they press."""

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..contacts import contact_mask
from ..frames.smoothing import blurred, decay_from_keys
from ..frames.spans import ease, runs
from ..geometry import rotations as rot
from ..geometry.vectors import UP, across
from .ground import Ground

LETTING_GO = 0.06  # seconds
LOW_WRIST = 0.08  # metres on a person, under which fingers cannot hang down; at twice that they are left alone
PALM_DOWN = 0.5  # the cosine of the most that a hand may be rolled, and still be meant to lie on its palm


def with_flat_hands(clip: Clip, body: Body, ground: Ground) -> Clip:
    """Levels each hand while it is down, or its wrist is at the floor.

    Few captures bend the wrist of a hand that bears weight, which would leave a character on its fingertips.
    """
    turns = {}
    for arm in body.free_arms if body.skin is not None else ():
        part, pose = f"hand.{arm.side}", clip.pose_of([arm.end])
        heights = np.abs(pose.positions[:, 0, 2] - ground.under(part)) / body.size
        shares, down = ease(2 - heights / LOW_WRIST), contact_mask(clip.contacts, len(clip), part)
        if shares.any() or down.any():
            turns[arm.end] = _flat(pose.rotations[:, 0], body, arm, shares, down, clip.fps)
    return clip.oriented(turns) if turns else clip


def _flat(turns: np.ndarray, body: Body, arm: Limb, shares: np.ndarray, down: np.ndarray, fps: float) -> np.ndarray:
    """Raises fingers that point down by their `shares` of the way, and holds a hand flat while it is `down`."""
    fingers, backs = (rot.rotate(turns, body.direction(arm.end, axis)) for axis in (arm.outward, UP))
    raising = rot.log(rot.between(fingers, across(fingers - fingers[:, 2:] * backs, UP)))
    raising[fingers[:, 2] >= 0] = 0
    raised = rot.multiply(rot.exp(blurred(raising * shares[:, None], LETTING_GO * fps)), turns)
    wanted = raised.copy()
    for start, stop in runs(down):
        middle = (start + stop) // 2
        level = rot.exp(raising[middle])
        if (back := rot.rotate(level, backs[middle]))[2] > PALM_DOWN:
            level = rot.multiply(rot.between(back, UP), level)
        if fingers[middle, 2] < 0:
            wanted[start:stop] = rot.multiply(level, turns[middle])
    return rot.multiply(raised, rot.exp(decay_from_keys(rot.log(rot.relative(raised, wanted)), down, LETTING_GO * fps)))
