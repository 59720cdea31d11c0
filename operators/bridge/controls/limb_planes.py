"""The plane that a limb bends in, which a pole control follows."""

import numpy as np

from ....core import rotations as rot
from ....core.kinematics import Pose
from ....core.vectors import X, cross, dot, length, unit
from ..matrices import compose


def limb_frame(rest: Pose, pose: Pose, joints: list[int]) -> np.ndarray:
    """Along the line from a limb's root to its end, and across the plane that it bends in."""
    turns, places = pose.rotations[:, joints[0]], pose.positions[:, joints[0]]
    at_rest = _bend(rest.positions[joints])
    hinge = rot.rotate(turns, rot.unrotate(rest.rotations[joints[0]], unit(at_rest)) if length(at_rest) > 1e-3 else X)
    bend = _bend(pose.positions[:, joints])
    # A straight limb has no plane but the one that its upper bone remembers.
    normal = (
        bend * np.copysign(1, dot(bend, hinge))[:, None] + hinge * 0.1 * np.exp(-((length(bend) / 0.1) ** 2))[:, None]
    )
    return compose(places, rot.from_axes(pose.positions[:, joints[2]] - places, normal), np.ones(3))


def _bend(places: np.ndarray) -> np.ndarray:
    top, middle, end = np.moveaxis(places, -2, 0)
    return cross(unit(middle - top), unit(end - middle))
