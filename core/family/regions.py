"""The region that a family can reach, as lines to draw."""

import numpy as np
from scipy.spatial import ConvexHull

from .family import Family

CORNERS = 40


def outline(family: Family) -> np.ndarray:
    """(lines, 2, 3), for a clip that starts on the origin. It is empty for a function of several numbers."""
    spots, parameter = family.samples.spots, family.parameter
    if not parameter.limb:
        return np.stack([spots[:-1], spots[1:]], axis=1)[: len(spots) * (family.samples.values.shape[1] == 1)]
    # The furthest samples in some even directions, each moved on by a part of what the solver can add.
    heights, turns = np.linspace(-1, 1, 2 * CORNERS + 1)[1::2], np.pi * (3 - 5**0.5) * np.arange(CORNERS)
    ways = np.column_stack([*(np.sqrt(1 - heights**2) * [np.cos(turns), np.sin(turns)]), heights])
    corners = spots[(ways @ spots.T).argmax(axis=1)] + 0.5 * parameter.slack * ways
    faces = ConvexHull(corners).simplices
    return corners[np.unique(np.sort(faces[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)), axis=0)]


def spot_of(family: Family, value: np.ndarray) -> np.ndarray:
    """The point in that region which stands for a value."""
    if family.parameter.limb:
        return value
    order = np.argsort(family.samples.values[:, 0])
    values, spots = family.samples.values[order, 0], family.samples.spots[order]
    return np.array([np.interp(value[0], values, column) for column in spots.T])
