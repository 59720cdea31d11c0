"""A small library that connects well, and a path to try it on."""

import numpy as np

from ..clip import Clip
from ..skeleton import Skeleton
from .walk import Keys, walk


def _turn(degrees: float, start: float, seconds: float) -> Keys:
    rate = np.radians(degrees) / (0.7 * seconds)
    return [(start + share * seconds, own) for share, own in ((0, 0), (0.3, rate), (0.7, rate), (1, 0))]


def example_takes(skeleton: Skeleton, fps: float) -> dict[str, Clip]:
    """Animates standing, walking, running and turning, by name."""
    takes: dict[str, tuple[float, Keys | float, Keys | float]] = {
        "Idle": (7, 0, 0),
        "Start": (4.4, 0, [(1.5, 0), (2.1, 1)]),
        "Stroll": (4.4, 0, 1),
        "Stop": (4.6, 0, [(2.3, 1), (3.0, 0)]),
        "Speed Up": (4.4, 0, [(1.5, 1), (2.6, 2)]),
        "Run": (3, 0, 2),
        "Slow Down": (4.4, 0, [(1.4, 2), (2.6, 1)]),
    }
    for side, sign in (("Left", 1), ("Right", -1)):
        takes[f"Veer {side}"] = 5.2, _turn(60 * sign, 1.3, 2.6), 1
        takes[f"Turn {side}"] = 4.4, _turn(90 * sign, 1.3 + 0.275 * (1 - sign), 1.4), 1
        takes[f"Run {side}"] = 3.6, _turn(70 * sign, 1.0, 1.6), 2
    return {name: walk(skeleton, seconds, fps, turning, effort) for name, (seconds, turning, effort) in takes.items()}


def example_path(start: np.ndarray) -> np.ndarray:
    """Returns points (n, 3) for a smooth curve to go through, setting off along -Y."""
    return start + np.array([(0, 0, 0), (0, -2, 0), (1.8, -4, 0), (4, -2.6, 0), (4.4, 1.5, 0), (3.2, 6, 0)])
