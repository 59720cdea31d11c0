"""Lays a take's path along another line on the floor."""

import numpy as np

from ..body import Body
from ..clip import Clip
from ..errors import MotionError
from ..frames.smoothing import blurred
from ..geometry.vectors import length
from .placing import Placing, PlanarTransform
from .travel import WIDE_SWAY, path_of

STEP, CORNER, SHORTEST = 0.02, 0.25, 0.3  # metres on a person


class Line:
    """A line on the floor by the distance along it, with its corners rounded. Past its ends it goes straight on."""

    def __init__(self, points: np.ndarray, size: float = 1.0) -> None:
        along = distances_along(points)
        self.length = float(along[-1])
        self.distances = np.linspace(0, self.length, int(self.length / (STEP * size)) + 3)
        even = np.interp(self.distances, along, points[:, 0] + 1j * points[:, 1])
        self.points = blurred(even, CORNER / 2 / STEP)
        self.headings = np.unwrap(np.angle(np.gradient(blurred(even, CORNER / STEP))))

    def at(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gives the places (n, 3), at height 0, and the directions as angles from X."""
        headings = np.interp(distances, self.distances, self.headings)
        beyond = (distances - np.clip(distances, 0, self.length)) * np.exp(1j * headings)
        places = np.interp(distances, self.distances, self.points) + beyond
        return np.column_stack([places.real, places.imag, 0 * headings]), headings


def distances_along(points: np.ndarray) -> np.ndarray:
    """Measures the way along the floor from the first of some points to each."""
    return np.r_[0, np.cumsum(length(np.diff(points[:, :2], axis=0)))]


def bent(clip: Clip, body: Body, points: np.ndarray, stretch: float = 1.0, start: int = 0) -> tuple[Clip, float]:
    """Lays the clip along a line from its start. Returns it yet to be planted, and how far along the line it gets.

    Each stride is `stretch` times as long. Frames before `start`, such as a T-pose, only go along with that one.
    """
    if len(points) < 2 or distances_along(points)[-1] < SHORTEST * body.size:
        raise MotionError("Seen from above, the curve is shorter than a step of this character. Draw a longer one")
    places = path_of(clip, body, WIDE_SWAY)[0]
    places[:start] = places[start]
    own, along = Line(places, body.size), distances_along(places)
    if own.length < SHORTEST * body.size:
        raise MotionError("The take does not travel. If it walks in place, use Add Travel first")
    goals, headings = Line(points, body.size).at(along * stretch)
    move = PlanarTransform.between(places, goals, headings - own.at(along)[1])
    return move.applied(clip, Placing(clip, body).bone), own.length * stretch
