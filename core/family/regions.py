"""The region that a family can reach, for a clip that starts on the origin.

Each kind has an `outline` (lines, 2, 3) to draw, and the `spot` in it that stands for a value.
"""

import numpy as np
from scipy.optimize import lsq_linear
from scipy.spatial import ConvexHull

CORNERS = 26  # to begin with


class Hull:
    """A convex hull with few corners. Each of its places is inside by at least half of a margin."""

    def __init__(self, places: np.ndarray, margin: float) -> None:
        heights, turns = np.linspace(-1, 1, 2 * CORNERS + 1)[1::2], np.pi * (3 - 5**0.5) * np.arange(CORNERS)
        ways = np.column_stack([*(np.sqrt(1 - heights**2) * [np.cos(turns), np.sin(turns)]), heights])
        self.corners = places[(ways @ places.T).argmax(axis=1)] + margin * ways
        for _ in places:
            faces = ConvexHull(self.corners).equations
            heights = places @ faces[:, :3].T + faces[:, 3]
            place, face = np.unravel_index(heights.argmax(), heights.shape)
            if heights[place, face] < -margin / 2:
                break
            self.corners = np.vstack([self.corners, places[place] + margin * faces[face, :3]])

    @property
    def outline(self) -> np.ndarray:
        """Returns the edges."""
        edges = ConvexHull(self.corners).simplices[:, [[0, 1], [1, 2], [2, 0]]]
        return self.corners[np.unique(np.sort(edges.reshape(-1, 2)), axis=0)]

    def spot(self, value: np.ndarray) -> np.ndarray:
        """Returns the value, which is a place itself."""
        return value

    def nearest(self, place: np.ndarray) -> np.ndarray:
        """Returns the nearest point of the hull, by bounded least squares over mixes of its corners."""
        ways = self.corners - place
        rows = np.vstack([ways.T / np.abs(ways).max(), np.ones(len(ways))])
        # With fewer rows than unknowns, the nnls of scipy 1.15 gives wrong answers.
        shares = lsq_linear(rows, np.eye(4)[3], (0, np.inf), "bvls", tol=1e-14).x
        return shares @ self.corners / shares.sum()


class Trail:
    """A line through the spots of samples whose value is one number. For several, it has only a middle."""

    def __init__(self, values: np.ndarray, spots: np.ndarray) -> None:
        order = np.argsort(values[:, 0])
        self.values, self.spots, self.is_line = values[order, 0], spots[order], values.shape[1] == 1

    @property
    def outline(self) -> np.ndarray:
        """Returns the pieces of the line."""
        return np.stack([self.spots[:-1], self.spots[1:]], axis=1) if self.is_line else np.empty((0, 2, 3))

    def spot(self, value: np.ndarray) -> np.ndarray:
        """Returns the point on the line for a value."""
        if not self.is_line:
            return self.spots.mean(axis=0)
        return np.array([np.interp(value[0], self.values, column) for column in self.spots.T])
