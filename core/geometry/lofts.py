"""Volumes made of convex rings stacked along Z, fitted around points. They follow a waist, and push out sideways."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from .vectors import UP, length

RINGS, SIDES = 14, 24
AROUND = np.column_stack([f(np.arange(SIDES) * 2 * np.pi / SIDES) for f in (np.cos, np.sin)])
ENOUGH_FOR_A_RING = 32  # points
THINNEST, OPEN_END = 0.02, 0.2  # the least size, as a share of the whole; room past an open end, in radii


@dataclass(frozen=True, eq=False)
class Loft:
    """Stacks rings, each with a centre, `centres` (rings, 3), and `radii` (rings, sides) along `AROUND`.

    The rings are evenly spaced, and count only between the heights in `span`. An end that is not `capped` is open:
    something else takes over there, and nothing is pushed out through it.
    """

    centres: np.ndarray
    radii: np.ndarray
    span: tuple[float, float]
    capped: tuple[bool, bool]

    @classmethod
    def around(cls, points: np.ndarray, capped: tuple[bool, bool]) -> "Loft":
        """Fits convex rings round points (n, 3)."""
        low, least = float(points[:, 2].min()), THINNEST * float(length(np.ptp(points, axis=0)))
        heights = np.linspace(low, max(points[:, 2].max(), low + least), RINGS)
        apart = np.abs(points[:, 2] - heights[:, None])
        # A coarse mesh has few points at any one height, so its rings take in more.
        enough = min(ENOUGH_FOR_A_RING, len(points) // 3)
        thickness = np.maximum(np.partition(apart, enough, axis=1)[:, enough], 0.5 * (heights[1] - low))
        reaches = np.array([(points[near, :2] @ AROUND.T).max(axis=0) for near in apart <= 1.001 * thickness[:, None]])
        reaches = ndimage.grey_closing(reaches, (3, 1), mode="nearest")
        middles = reaches @ AROUND * (2 / SIDES)
        room = np.maximum(reaches - middles @ AROUND.T, least)
        radii = 1 / (AROUND @ AROUND.T / room[:, None]).max(axis=2)
        return cls(np.column_stack([middles, heights]), radii, (low, float(heights[-1])), capped)

    @property
    def heights(self) -> np.ndarray:
        """Returns the Z of each ring."""
        return self.centres[:, 2]

    def moved(self, shift: np.ndarray, scale: float = 1.0) -> "Loft":
        """Returns the loft shifted, and then scaled."""
        low, high = ((height + shift[2]) * scale for height in self.span)
        return Loft((self.centres + shift) * scale, self.radii * scale, (low, high), self.capped)

    @cached_property
    def _table(self) -> np.ndarray:
        """(rings + 1, sides + 1, 3): the radius, and how the wall slopes round the ring and up it."""
        around = (np.roll(self.radii, -1, axis=1) - np.roll(self.radii, 1, axis=1)) * SIDES / (4 * np.pi * self.radii)
        up = np.gradient(self.radii + self.centres[:, :2] @ AROUND.T, self.heights, axis=0).clip(-1, 1)
        table = np.pad(np.stack([self.radii, around, up], axis=-1), ((0, 0), (0, 1), (0, 0)), "wrap")
        return np.concatenate([table, table[-1:]])

    def polar(self, points: np.ndarray) -> np.ndarray:
        """Returns the way from the middle of the ring at each point's height to the point, as complex numbers."""
        middles = np.interp(points[..., 2], self.heights, self.centres[:, 0] + 1j * self.centres[:, 1])
        return points[..., 0] + 1j * points[..., 1] - middles

    def _wall(self, heights: np.ndarray, angles: np.ndarray) -> np.ndarray:
        ring, side = np.interp(heights, self.heights, np.arange(RINGS)), angles * (SIDES / (2 * np.pi)) % SIDES
        row, column = ring.astype(int), np.minimum(side.astype(int), SIDES - 1)
        corner, table = row * (SIDES + 1) + column, self._table.reshape(-1, 3)
        a, b, c, d = (table.take(corner + step, axis=0) for step in (0, 1, SIDES + 1, SIDES + 2))
        up, along = (ring - row)[..., None], (side - column)[..., None]
        a += along * (b - a)
        return a + up * (c + along * (d - c) - a)

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns distances, negative inside, and outward normals: true near the surface, and a guide elsewhere."""
        heights, outward = points[..., 2], self.polar(points)
        radii, around, up = np.moveaxis(self._wall(heights, np.angle(outward)), -1, 0)
        steepness, far = np.sqrt(1 + around**2 + up**2), np.maximum(np.abs(outward), 1e-12)
        level = outward * (1 - 1j * around) / (far * steepness)
        distances, normals = (far - radii) / steepness, np.stack([level.real, level.imag, -up / steepness], axis=-1)
        for end, sign, capped in zip(self.span, (-1, 1), self.capped, strict=True):
            beyond = (heights - end) * sign
            through = beyond > (distances if capped else 0)
            past = beyond if capped else np.maximum(distances, 0) + beyond + OPEN_END * radii
            distances = np.where(through, past, distances)
            normals[through] = sign * UP
        return distances, normals

    def surface(self, heights: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """Returns the points of the wall at some heights and angles."""
        points = np.stack(
            [*(np.interp(heights, self.heights, self.centres[:, axis]) for axis in (0, 1)), heights], axis=-1
        )
        points[..., :2] += self._wall(heights, angles)[..., :1] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        return points

    def outline(self, rings: int = 5) -> np.ndarray:
        """Returns points (rings, sides, 3) over its span, to draw."""
        return self.surface(
            *np.meshgrid(np.linspace(*self.span, rings), np.arange(SIDES) * 2 * np.pi / SIDES, indexing="ij")
        )
