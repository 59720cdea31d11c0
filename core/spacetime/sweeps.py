"""A body's spheres as an obstacle sees them go by, at moments close enough that none can slip through it."""

import numpy as np

from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.surfaces import Placed
from ..geometry.vectors import UP, dot, length
from .spheres import Spheres

RATE = 120  # moments a second
NO_LEVEL = -1e9
# Metres on a person. What lies within FLOOR of the ground is the floor, which feet may touch.
FLOOR, STRIDE, BEHIND, CUT = 0.04, 0.015, 0.15, 0.5


class Sweep:
    """Samples the spheres' `points` (moments, spheres, 3) in the obstacle's space, over a span of frames."""

    def __init__(self, clip: Clip, span: slice, spheres: Spheres, surface: Placed, floor: np.ndarray, size: float):
        self.span, self.shape, self.size = slice(span.start, min(span.stop, len(clip))), surface.shape, size
        frames, self.radii = np.arange(len(clip))[self.span], spheres.radii
        world = spheres.centres(clip.poses(frames))
        self.local, self.between = surface.local(world, frames), int(np.ceil(RATE / clip.fps - 0.01))
        time = np.arange((len(frames) - 1) * self.between + 1) / self.between
        self.before, self.after = np.floor(time).astype(int), np.ceil(time).astype(int)
        # Nothing passes through the space that a cut jumps over.
        is_cut = length(world[self.after] - world[self.before]).min(axis=1) > CUT * size
        self._shares = (time - self.before) * ~is_cut
        self.points, self.world = self.at_moments(self.local), self.at_moments(world)
        self.turns, self.floor = surface.path.rotations[frames][self.before], floor[frames][self.before]
        moments, each = np.mgrid[: len(time), : len(self.radii)]
        self._gaps = self._gaps_at(moments, each, UP, np.zeros(each.shape))

    def at_moments(self, values: np.ndarray) -> np.ndarray:
        """Interpolates values from the frames to the moments."""
        return values[self.before] + (self._shares * (values[self.after] - values[self.before]).T).T

    def on_frames(self, values: np.ndarray) -> np.ndarray:
        """Takes, for each frame, the largest value from the frame before to the frame after."""
        result = np.full((len(self.local), *values.shape[1:]), -np.inf)
        for frames in (self.before, self.after):
            np.maximum.at(result, frames, values)
        return result

    def gaps(self) -> np.ndarray:
        """Returns each sphere's room, (moments, spheres)."""
        return self._gaps

    def _gaps_at(
        self, moments: np.ndarray, spheres: np.ndarray, direction: np.ndarray, moves: np.ndarray
    ) -> np.ndarray:
        """For some spheres at some moments, each moved along a direction of the world."""
        ways, ups = (rot.unrotate(self.turns, axis)[moments] for axis in (direction, UP))
        distances, normals = self.shape.nearest(self.points[moments, spheres] + moves[..., None] * ways)
        heights = self.world[moments, spheres, 2] + moves * direction[2] - distances * dot(normals, ups)
        is_floor = (heights < self.floor[moments] + FLOOR * self.size) & (distances > -FLOOR * self.size)
        gaps = distances - self.radii[spheres]
        return np.where(is_floor, np.maximum(gaps, 4 * FLOOR * self.size), gaps)

    def approach(self, start: int, stop: int, hits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns how far the body moves against the obstacle, and the normal at each touch, in the world."""
        frames, spheres = np.nonzero(hits[self.span][start - self.span.start : stop - self.span.start])
        frames += start - self.span.start
        turns = self.turns[frames * self.between]
        first, last = max(frames[0] - 2, 0), min(frames[-1] + 2, len(self.local) - 1)
        travel = (self.local[last] - self.local[first])[np.unique(spheres)].mean(axis=0)
        return rot.rotate(turns[0], travel), rot.rotate(turns, self.shape.nearest(self.local[frames, spheres])[1])

    def way_out(self, direction: np.ndarray, chosen: np.ndarray, margin: float, furthest: float) -> float:
        """Finds the least move at which the chosen spheres are always clear; infinite if that is too far."""
        moments, spheres = np.nonzero(chosen & (self._gaps < furthest + margin))
        # A sphere cannot touch before it has moved as far as it had room.
        safe_until, move = self._gaps[moments, spheres] - margin, 0.0
        while move <= furthest:
            due = np.flatnonzero(safe_until <= move)
            room = self._gaps_at(moments[due], spheres[due], direction, np.full(len(due), move)) - margin
            if room.min(initial=0) >= 0:
                return move
            safe_until[due] = move + room
            move += max(-room.min(), 2 * STRIDE * self.size)
        return np.inf

    def levels(self, direction: np.ndarray, chosen: np.ndarray, margin: float, origins: np.ndarray) -> np.ndarray:
        """Finds how far back along a direction each can come from its origin untouched, (frames, spheres)."""
        own = self.world @ direction
        starts = np.maximum(self.at_moments(origins) - own, 0)
        moments, spheres = np.nonzero(chosen & (self._gaps < np.maximum(starts, BEHIND * self.size) + margin))
        moves, levels = starts[moments, spheres], np.full(own.shape, NO_LEVEL)
        while len(moves):
            room = self._gaps_at(moments, spheres, direction, moves) - margin
            hit = room < 0
            levels[moments[hit], spheres[hit]] = (own[moments, spheres] + moves - room)[hit]
            moves = moves - np.maximum(room, STRIDE * self.size)
            going = ~hit & (moves > -BEHIND * self.size)
            moments, spheres, moves = moments[going], spheres[going], moves[going]
        return self.on_frames(levels)
