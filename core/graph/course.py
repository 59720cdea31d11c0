"""What is asked of motion along a path: the line on the floor, and what to do on each part of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..edit.bending import SHORTEST, Line, distances_along
from ..errors import MotionError

LONGEST = 2000.0  # metres on a person
RESTING = ("stop", "start", "idle")  # labels that ask for a standstill, and so take up none of the path


class Part(NamedTuple):
    """A stretch of the path, with the label and speed that are asked on it.

    It ends at the share `until` of the path, unless it is the last. No label, or a speed of 0, is any.
    """

    label: str = ""
    speed: float = 0.0
    until: float = 1.0


def equal_parts(labels: Sequence[str]) -> list[Part]:
    """Shares the path equally between the labels that move."""
    moving = np.cumsum([label not in RESTING for label in labels])
    return [Part(label, 0, count / max(moving[-1], 1)) for label, count in zip(labels, moving, strict=True)]


class PathGoal:
    """A path to follow, in parts.

    `points` (n, 3) and all speeds are given in the world, for a body of `size`. It keeps them as on a person.

    `stops` are the distances at which the body stands.
    """

    def __init__(self, points: np.ndarray, size: float, parts: Sequence[Part] = (), speed: float = 0.0) -> None:
        points, self.size = points / size, size
        length = distances_along(points)[-1] if len(points) > 1 and np.isfinite(points).all() else 0
        if length < SHORTEST:
            raise MotionError("The curve has no length on the floor. Draw a longer one, seen from above")
        if length > LONGEST:
            raise MotionError(
                f"The path is {length * size:,.0f} long, and the limit for this rig is {LONGEST * size:,.0f}. "
                "Check the scale of both, or split the path"
            )
        self.line, self.parts, self.stops, reached = Line(points), list[Part](), list[float](), 0.0
        last = max((number for number, part in enumerate(parts) if part.label not in RESTING), default=-1)
        for number, (label, own, until) in enumerate(parts):
            if label in RESTING:
                self.stops.append(reached)
            else:
                reached = 1.0 if number == last else float(np.clip(until, reached, 1))
                self.parts.append(Part(label, (own or speed) / size, reached))
        if not self.parts:
            self.stops = [float(part.label == "stop") for part in parts]
        self.stops = sorted({self.length * share for share in self.stops})
        self.parts = self.parts or [Part("", speed / size)]
        self._ends = np.array([part.until for part in self.parts]) * self.length

    @property
    def length(self) -> float:
        """Returns the length of the path, on a person."""
        return self.line.length

    def part_at(self, distances: np.ndarray) -> np.ndarray:
        """Returns the index of the part at each distance along the path."""
        return np.searchsorted(self._ends[:-1], distances, "right")

    def headings_at(self, distances: np.ndarray) -> np.ndarray:
        """Returns the path's heading at each distance along it."""
        return np.interp(distances, self.line.distances, self.line.headings)
