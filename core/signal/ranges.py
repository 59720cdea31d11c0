"""The range that each joint has in a take: keeping values within it, and finding where a result has left it."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import dot, length, unit
from .signals import SPINNING

NOTICEABLE = np.radians(5)  # a knee that bends back by less still looks straight
STILL = np.radians(0.2)  # keys in single precision differ by less
# Through the faces, edges and corners of a cube. A range is the least and the most along each.
_DIRECTIONS = unit(np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if way > (0, 0, 0)]))


class Excess(NamedTuple):
    """A bone that is `angle` radians outside its range. `frame` is a number on the timeline."""

    angle: float
    bone: str
    frame: int


class Range:
    """A hull about some vectors (frames, 3), in their own principal axes, so that it fits a hinge tightly."""

    def __init__(self, vectors: np.ndarray) -> None:
        centred = vectors - vectors.mean(axis=0)
        self.directions = _DIRECTIONS @ np.linalg.eigh(centred.T @ centred)[1].T
        along = self.directions @ vectors.T
        self.least, self.most = along.min(axis=1, keepdims=True), along.max(axis=1, keepdims=True)

    def excess(self, vectors: np.ndarray) -> np.ndarray:
        """Measures how far outside the range each vector lies. It is negative or zero within."""
        along = self.directions @ vectors.T
        return np.maximum(self.least - along, along - self.most).max(axis=0)

    def clamped(self, vectors: np.ndarray) -> np.ndarray:
        """Moves the vectors that lie outside the range back to its edge."""
        result, outside = vectors.copy(), np.flatnonzero(self.excess(vectors) > 0)
        for direction, least, most in zip(self.directions, self.least, self.most, strict=True):
            along = result[outside] @ direction
            result[outside] += np.outer(along.clip(least, most) - along, direction)
        return result


def joints_of(clip: Clip) -> np.ndarray:
    """Masks the bones that hang from one that turns. The others carry the body, and are free to face any way."""
    turns = np.abs(dot(clip.rotations, clip.rotations[0])).min(axis=0) < np.cos(STILL / 2)
    above = clip.skeleton.tree.below & ~np.eye(len(clip.skeleton), dtype=bool)
    return above[turns].any(axis=0)


def find_excesses(take: Clip, result: Clip) -> list[Excess]:
    """Finds the joints that noticeably leave the range that they have in the take, worst first."""
    found = []
    for bone in np.flatnonzero(joints_of(take)):
        mean = rot.mean(take.rotations[:, bone])
        before, after = (rot.log(rot.change(mean, clip.rotations[:, bone])) for clip in (take, result))
        excess = Range(before).excess(after)
        if length(before).max() > SPINNING:
            # Near half a turn, two rotation vectors that lie far apart can be one rotation.
            excess[length(after) > SPINNING] = 0
        if excess.max() > NOTICEABLE:
            found.append(Excess(float(excess.max()), take.skeleton.names[bone], result.start + int(excess.argmax())))
    return sorted(found, reverse=True)
