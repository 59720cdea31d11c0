"""Dubins paths (Dubins 1957): the shortest lines from one place and heading to another, for a least radius of turn.

Each is a turn, a straight and a turn.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..errors import MotionError

RADII = (0.45, 0.9, 1.8)  # metres on a person
STRAIGHT = 0.35  # metres on a person at each end, to set off and to stop in
NEAREST, DETOUR = 0.5, 4  # metres on a person: a step; and how much longer than the shortest a path may be
ARC_POINTS = 48  # enough for a whole circle to look round


class FloorPose(NamedTuple):
    """A place on the floor, and a heading.

    `place` is x + iy, and `facing` an angle from X.
    """

    place: complex
    facing: float

    @property
    def point(self) -> np.ndarray:
        """Returns the place in three dimensions, at a height of 0."""
        return np.array([self.place.real, self.place.imag, 0])


def approaches(start: FloorPose, goal: FloorPose, size: float) -> list[np.ndarray]:
    """Returns the shortest path (n, 3) for each of a few radii, unless it is far longer than the shortest of all."""
    if abs(goal.place - start.place) < NEAREST * size:
        raise MotionError("The character is within a step of that place already. Move the goal further away")
    found = []
    for radius in RADII:
        ways = (_way(start, goal, radius * size, STRAIGHT * size, sides) for sides in product((1, -1), repeat=2))
        found.append(min((way for way in ways if way is not None), key=_length))
    longest = min(map(_length, found)) + DETOUR * size
    return [np.column_stack([way.real, way.imag, 0 * way.real]) for way in found if _length(way) < longest]


def _length(way: np.ndarray) -> float:
    return float(np.abs(np.diff(way)).sum())


def _way(
    start: FloorPose, goal: FloorPose, radius: float, straight: float, sides: tuple[int, ...]
) -> np.ndarray | None:
    """Returns a path of complex points, if its circles leave room for one. A side of 1 turns left."""
    ahead = np.exp(1j * np.array([start.facing, goal.facing]))
    straight = min(straight, abs(goal.place - start.place) / 4)
    to_centres = ahead * (straight * np.array([1, -1]) + 1j * radius * np.array(sides))
    centres = np.array([start.place, goal.place]) + to_centres
    gap, across = centres[1] - centres[0], radius * (sides[0] - sides[1])
    if abs(gap) < abs(across):
        return None
    heading = np.angle(gap) + np.arcsin(across / max(abs(gap), 1e-12))
    arcs = []
    for centre, side, first, last in zip(centres, sides, (start.facing, heading), (heading, goal.facing), strict=True):
        sweep = (side * (last - first) + 1e-6) % (2 * np.pi)
        arcs.append(centre - 1j * side * radius * np.exp(1j * (first + side * np.linspace(0, sweep, ARC_POINTS))))
    return np.r_[start.place, arcs[0], arcs[1], goal.place]
