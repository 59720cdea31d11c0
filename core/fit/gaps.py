"""Carries a point through the frames on which it was not seen."""

import numpy as np

from ..frames.spans import interpolated
from ..geometry.vectors import length

COMPANIONS, SAMPLES = 4, 200  # points that carry a hidden one; frames on which they are chosen
NEARNESS = 0.05  # metres of wobble that a metre of distance counts as


def without_gaps(points: np.ndarray) -> np.ndarray:
    """Fills the NaNs of points (frames, points, 3), each of which is seen at some time.

    A hidden point moves rigidly with the few that keep their distance from it best and are seen meanwhile.
    """
    seen = np.isfinite(points).all(axis=-1)
    joined = np.stack(
        [interpolated(track, known) for track, known in zip(points.swapaxes(0, 1), seen.T, strict=True)], 1
    )
    result = joined.copy()
    for point in np.flatnonzero(~seen.all(axis=0)):
        known = seen[:, point]
        frames = np.flatnonzero(known)[:: -(-known.sum() // SAMPLES)]
        distances = length(joined[frames] - joined[frames, point, None])
        costs = distances.std(axis=0) + NEARNESS * distances.mean(axis=0) + (~seen[~known]).mean(axis=0)
        costs[point] = np.inf
        cloud = joined[:, np.argsort(costs)[:COMPANIONS]]
        centres = cloud.mean(axis=1)
        cloud = cloud - centres[:, None]
        turns = _best_turns(cloud[frames[len(frames) // 2]], cloud)
        local = interpolated(np.einsum("fji,fj->fi", turns, joined[:, point] - centres), known)
        result[~known, point] = (centres + np.einsum("fij,fj->fi", turns, local))[~known]
    return result


def _best_turns(shape: np.ndarray, clouds: np.ndarray) -> np.ndarray:
    """The matrices that turn a centred shape nearest to each cloud (Kabsch 1976)."""
    left, _, right = np.linalg.svd(clouds.swapaxes(1, 2) @ shape)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right
