"""Triangles as a shape to keep out of, and as ground to stand on."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..errors import MotionError
from .surfaces import RoundedBox
from .vectors import cross, dot, length, unit

MOST_TRIANGLES = 2_000_000
CANDIDATES, MOST_PIECES = 6, 100_000  # triangles tried for each point; pieces split in one round, to bound memory
EXACT_WITHIN, FINE_WITHIN = 4, 12  # grains: from the bounds, within which distances are exact; and from the focus
BEHIND = 0.3  # the cosine beyond which a point is behind a face, and not beside its edge


class Mesh:
    """Measures distances to triangles, `corners` (n, 3, 3). They are true to about a tenth of `grain` near the mesh.

    Further off they may read short. Inside is told by the way that the faces point; an open mesh has no inside unless
    it `is_solid`. A mesh much larger than its grain is kept fine only around the points in `focus`.
    """

    def __init__(self, corners: np.ndarray, grain: float, is_solid: bool = True, focus: np.ndarray | None = None):
        if len(corners) > MOST_TRIANGLES:
            raise MotionError(f"it has {len(corners):,} triangles, and the limit is {MOST_TRIANGLES:,}")
        self.corners = corners[length(_normals(corners)) > 1e-14 * grain**2]
        if not len(self.corners):
            raise MotionError("it has no faces")
        self.grain, self.is_solid, self.focus = grain, is_solid, focus
        low, high = self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))
        self.bounds = RoundedBox((high - low) / 2, centre=(high + low) / 2)

    @cached_property
    def _pieces(self) -> tuple[KDTree, np.ndarray]:
        """The middles of small pieces of the triangles, and the triangle that each is a part of."""
        focus = None if self.focus is None else KDTree(self.focus)
        pieces, owners, middles, found = self.corners, np.arange(len(self.corners)), [], []
        while len(pieces):
            edges, centres = length(np.roll(pieces, -1, axis=1) - pieces), pieces.mean(axis=1)
            large = edges.max(axis=1) > self.grain
            if focus is not None:
                large[large] = (
                    edges[large].max(axis=1) > (focus.query(centres[large])[0] - FINE_WITHIN * self.grain) / 2
                )
            large &= large.sum() < MOST_PIECES
            middles.append(centres[~large])
            found.append(owners[~large])
            order = (edges[large].argmax(axis=1)[:, None] + np.arange(3)) % 3
            a, b, c = np.take_along_axis(pieces[large], order[..., None], axis=1).swapaxes(0, 1)
            pieces = np.concatenate([np.stack([end, (a + b) / 2, c], axis=1) for end in (a, b)])
            owners = np.tile(owners[large], 2)
        # Slivers fall into far more pieces than they need, which would crowd their neighbours out of a query.
        centres, owners = np.concatenate(middles), np.concatenate(found)
        cells = np.column_stack([owners, np.floor(centres / self.grain).astype(int)])
        kept = np.unique(cells, axis=0, return_index=True)[1]
        return KDTree(centres[kept]), owners[kept]

    @cached_property
    def _outward(self) -> np.ndarray:
        """A mirrored or flipped solid has its faces pointing in."""
        normals = _normals(self.corners)
        return unit(normals) * np.copysign(1, dot(normals, self.corners[:, 0] - self.bounds.centre).sum())

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the distances of points (..., 3), negative inside, and the outward normals."""
        distances, normals = self.bounds.nearest(points)
        if (near := distances < EXACT_WITHIN * self.grain).any():
            distances[near], normals[near] = self._exact(points[near])
        return distances, normals

    def _exact(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tree, owners = self._pieces
        triangles = owners[tree.query(points, np.arange(min(CANDIDATES, tree.n)) + 1)[1]]
        away = points[:, None] - _closest(points[:, None], self.corners[triangles])
        distances, rows = length(away), np.arange(len(points))
        facing = dot(away, self._outward[triangles])
        # At an edge, the face that looks most squarely at the point knows which side it is on.
        best = (distances - 1e-6 * np.abs(facing)).argmin(axis=1)
        distances, away = distances[rows, best], away[rows, best]
        inside = (facing[rows, best] < -BEHIND * distances) & self.is_solid
        sides = np.where(inside, -1.0, 1.0)
        normals = np.where(
            distances[:, None] > 1e-12, unit(away) * sides[:, None], self._outward[triangles[rows, best]]
        )
        return distances * sides, normals

    def heights(self, places: np.ndarray, ceilings: np.ndarray) -> np.ndarray:
        """Finds the height of the highest face at each place (n, 2) under its ceiling; NaN where there is none."""
        flat, (middles, radii) = self._floors
        away = np.abs(middles - (places.min(axis=0) + places.max(axis=0)) / 2)
        near = np.flatnonzero((away <= np.ptp(places, axis=0) / 2 + radii[:, None]).all(axis=1))
        found = KDTree(places).query_ball_point(middles[near], radii[near])
        which = np.fromiter((index for indices in found for index in indices), int)
        corners = flat[np.repeat(near, [len(indices) for indices in found])]
        a, b, c = (corners[:, corner, :2] - places[which] for corner in range(3))
        shares = np.stack([p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0] for p, q in ((b, c), (c, a), (a, b))], axis=1)
        shares /= shares.sum(axis=1, keepdims=True)
        levels, result = dot(shares, corners[..., 2]), np.full(len(places), np.nan)
        hit = (shares > -1e-9).all(axis=1) & (levels <= ceilings[which])
        np.fmax.at(result, which[hit], levels[hit])
        return result

    @cached_property
    def _floors(self) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The triangles that are not walls, and a circle about each as seen from above."""
        flat = self.corners[np.abs(self._outward[:, 2]) > 1e-3]
        middles = flat[..., :2].mean(axis=1)
        return flat, (middles, 1.001 * length(flat[..., :2] - middles[:, None]).max(axis=1))


def _normals(corners: np.ndarray) -> np.ndarray:
    return cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])


def _closest(points: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The point of each triangle (..., 3, 3) that is nearest to its point."""
    edges, reaches = np.roll(corners, -1, axis=-2) - corners, points[..., None, :] - corners
    normals = unit(_normals(corners))
    over = np.all(dot(cross(edges, reaches), normals[..., None, :]) >= 0, axis=-1)
    away = reaches - edges * (dot(reaches, edges) / dot(edges, edges)).clip(0, 1)[..., None]
    to_edge = np.take_along_axis(away, dot(away, away).argmin(axis=-1)[..., None, None], axis=-2)[..., 0, :]
    return points - np.where(over[..., None], normals * dot(reaches[..., 0, :], normals)[..., None], to_edge)
