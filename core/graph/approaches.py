"""Lines on the floor from one place and heading to another: a turn, a straight, and a turn."""

import itertools
from typing import NamedTuple

import numpy as np

from ..errors import MotionError

RADII = (0.45, 0.9, 1.8)  # metres on a person
STRAIGHT = 0.35  # at each end, to set off and to stop in
NEAREST = 0.5


class Spot(NamedTuple):
    """`place` is x + iy, and `facing` an angle from X."""

    place: complex
    facing: float


def approaches(start: Spot, goal: Spot, size: float) -> list[np.ndarray]:
    """The shortest way (n, 3) for each of a few radii, unless it is far longer than the shortest of all."""
    if abs(goal.place - start.place) < NEAREST * size:
        raise MotionError("The character is within a step of that place already. Move the goal further away")
    found = []
    for radius in RADII:
        ways = (
            _way(start, goal, radius * size, STRAIGHT * size, sides) for sides in itertools.product((1, -1), repeat=2)
        )
        found.append(min((way for way in ways if way is not None), key=_length))
    shortest = min(map(_length, found))
    return [np.column_stack([way.real, way.imag, 0 * way.real]) for way in found if _length(way) < shortest + 4 * size]


def _length(way: np.ndarray) -> float:
    return float(np.abs(np.diff(way)).sum())


def _way(start: Spot, goal: Spot, radius: float, straight: float, sides: tuple[int, ...]) -> np.ndarray | None:
    """A side of 1 turns left."""
    ahead = np.exp(1j * np.array([start.facing, goal.facing]))
    straight = min(straight, abs(goal.place - start.place) / 4)
    centres = np.array([start.place, goal.place]) + ahead * (
        straight * np.array([1, -1]) + 1j * radius * np.array(sides)
    )
    gap, across = centres[1] - centres[0], radius * (sides[0] - sides[1])
    if abs(gap) < abs(across):
        return None
    heading = np.angle(gap) + np.arcsin(across / max(abs(gap), 1e-12))
    arcs = []
    for centre, side, (first, last) in zip(
        centres, sides, ((start.facing, heading), (heading, goal.facing)), strict=True
    ):
        sweep = (side * (last - first) + 1e-6) % (2 * np.pi)
        arcs.append(centre - 1j * side * radius * np.exp(1j * (first + side * np.linspace(0, sweep, 48))))
    return np.r_[start.place, arcs[0], arcs[1], goal.place]
