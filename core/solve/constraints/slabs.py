"""Points of the skin that stay between two planes: on a floor, above it, or at a distance from what they touch."""

from dataclasses import dataclass

import numpy as np

from ...clip import Clip
from ...geometry import rotations as rot
from ...geometry.vectors import dot
from ..constraint import NEARLY, ResidualBlock
from ..model import KinematicState


@dataclass(frozen=True, eq=False)
class PointsInSlabs:
    """Each point's reach along its normal lies between `least` and `most`, either of which may be infinite.

    There is one point for each of `bones`, and it may be another on each frame: `locals` is (frames, points, 3), in
    those bones' spaces. `normals` are in the world. They, the bounds and the `weights` per metre broadcast to that.
    """

    bones: list[int]
    frames: np.ndarray
    locals: np.ndarray
    normals: np.ndarray
    least: np.ndarray | float
    most: np.ndarray | float
    weights: np.ndarray | float

    def misses(self, clip: Clip) -> np.ndarray:
        """Measures how far each point is from its slab in a clip: (frames, points)."""
        turns, places = clip.poses(self.frames).pose_of(self.bones)
        reach = dot(places + rot.rotate(turns, self.locals), self.normals)
        return np.abs(reach - reach.clip(self.least, self.most))

    def rows(self, state: KinematicState) -> ResidualBlock:
        chosen, shape = state.within(self.frames), self.locals.shape[:2]
        frames, slots = self.frames[chosen], [state.model.slot[bone] for bone in self.bones]
        normals = np.broadcast_to(self.normals, self.locals.shape)[chosen]
        least, most, weights = (np.broadcast_to(own, shape)[chosen] for own in (self.least, self.most, self.weights))
        turns, places = (table[frames - state.model.first][:, slots] for table in state.pose)
        points = places + rot.rotate(turns, self.locals[chosen])
        reach = dot(points, normals)
        is_active = (np.minimum(reach - least, most - reach).clip(max=1e9) * weights < NEARLY) & (weights > 0)
        # The active points of each frame are packed into its first rows, which keeps the system small.
        rows, used = np.cumsum(is_active, axis=1) - 1, is_active.any(axis=1)
        residuals = np.zeros((len(frames), max(rows.max(initial=0), 0) + 1))
        jacobians = np.zeros((*residuals.shape, len(state.model.axes)))
        excess = (reach - reach.clip(least, most)) * weights
        for column in np.flatnonzero(is_active.any(axis=0)):
            own = np.flatnonzero(is_active[:, column])
            jacobian = state.directional_jacobian(
                self.bones[column], frames[own], points[own, column], normals[own, column]
            )
            residuals[own, rows[own, column]] = excess[own, column]
            jacobians[own, rows[own, column]] = jacobian * weights[own, column, None]
        return ResidualBlock(frames[used], residuals[used], (jacobians[used],))
