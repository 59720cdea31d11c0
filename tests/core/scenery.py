"""Triangles to walk on and to keep out of."""

from itertools import product

import numpy as np
from scipy.spatial import ConvexHull


def box(low, high):
    points = np.array(list(product(*zip(low, high, strict=True))), float)
    hull = ConvexHull(points)
    corners = points[hull.simplices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.where(((normals * hull.equations[:, :3]).sum(axis=1) < 0)[:, None, None], corners[:, ::-1], corners)


def stairs(first, tread, rise, count):
    """They go along -Y from `first`, and end in a landing."""
    fronts = [first - tread * step for step in range(count)] + [first - 50]
    return np.concatenate([box([-5, fronts[n + 1], -9], [5, fronts[n], rise * (n + 1)]) for n in range(count)])
