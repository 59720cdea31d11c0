"""A body that rides something: a deck, a lift or a cart that carries its whole object along.

Its contacts hold on the deck, so they are found and planted with the deck held still.
"""

from dataclasses import replace

import numpy as np

from ..anatomy import Anatomy
from ..clip import Clip
from ..frames.smoothing import velocity
from ..geometry import rotations as rot
from ..geometry.vectors import length
from .gait import leg_size

STANDING = 0.2  # m/s on a person, under which the stiller foot is on most frames of a take that stands on something
STILLER = 0.5  # of its speed through the world, under which that foot's speed over the deck must be


def held_still(clip: Clip, anatomy: Anatomy) -> Clip:
    """Puts a riding body's object back at rest. The clip itself is returned if its feet stand on the world instead."""
    if len(clip) < 3 or not (np.ptp(clip.offsets[:, 0], axis=0).any() or np.ptp(clip.rotations[:, 0], axis=0).any()):
        return clip
    still = carried_like(clip, Clip.at_rest(clip.skeleton, 1, clip.fps))
    size, ends = leg_size(clip.skeleton.rest.positions, anatomy), [leg.toe or leg.end for leg in anatomy.legs]
    aboard, ashore = (
        np.median(length(velocity(own.pose_of(ends).positions, clip.fps)).min(axis=1)) / size for own in (still, clip)
    )
    return still if aboard < min(STANDING, STILLER * ashore) else clip


def carried_like(clip: Clip, model: Clip) -> Clip:
    """Gives a clip the motion of another's object."""
    turns, offsets = clip.rotations.copy(), clip.offsets.copy()
    turns[:, 0], offsets[:, 0] = model.rotations[:, 0], model.offsets[:, 0]
    return replace(clip, rotations=turns, offsets=offsets)


def carried_along(clip: Clip, bone: int, riding: Clip, scale: float) -> Clip:
    """Moves a bone, and so a body on another rig, as the object of a `riding` clip moves from its rest."""
    rest = riding.skeleton
    turns = rot.change(rest.rotations[0], riding.rotations[:, 0])
    home = clip.skeleton.offsets[0]
    return clip.moved(bone, home - rot.rotate(turns, home) + scale * (riding.offsets[:, 0] - rest.offsets[0]), turns)
