"""Which way is up, in a rest pose and in a take."""

from typing import NamedTuple

import numpy as np

from ..anatomy import Anatomy
from ..clip import Clip
from ..feet.gait import find_steps, leg_size
from ..geometry import rotations as rot
from ..geometry.vectors import UP, dot, nearest_axis, unit

ALONG = 0.7  # the cosine of 45 degrees, within which a body lies along an axis
LEVEL_STEP = 0.3  # the sine of the steepest step that still goes across an axis
SOLE_HEIGHT = 0.1  # metres on a person, from the floor to the lowest joint at most


class Bearing(NamedTuple):
    """Unit directions of a pose or of many: from the feet to the hips, from hands to shoulders, and so on."""

    legs: np.ndarray
    arms: np.ndarray
    back: np.ndarray
    left: np.ndarray


def bearing(anatomy: Anatomy, places: np.ndarray) -> Bearing:
    """Measures which way the legs, arms, back and hips point."""

    def centre(bones: list[int]) -> np.ndarray:
        return places[..., bones, :].mean(axis=-2)

    def along(limbs: list) -> np.ndarray:
        spans = [unit(places[..., limb.upper, :] - places[..., limb.end, :]) for limb in limbs]
        return np.mean(spans, axis=0) if spans else np.zeros_like(places[..., 0, :])

    thighs = [leg.upper for leg in anatomy.legs]
    legs, shoulders = along(anatomy.legs), [arm.upper for arm in anatomy.arms]
    has_back = anatomy.head != anatomy.hips or len(shoulders) == 2
    back = unit(centre(shoulders if len(shoulders) == 2 else [anatomy.head]) - centre(thighs)) if has_back else legs
    return Bearing(legs, along(anatomy.arms), back, unit(places[..., thighs[0], :] - places[..., thighs[1], :]))


def on_four_legs(pose: Bearing) -> np.ndarray:
    """Marks the frames on which all limbs point one way, across the back."""
    return (dot(pose.legs, pose.arms) > 0.55) & (np.abs(dot(unit(pose.legs + pose.arms), pose.back)) < 0.6)


def on_two_legs(pose: Bearing) -> np.ndarray:
    """Marks the frames on which the legs are in line with the back."""
    return dot(pose.legs, pose.back) > 0.6


class Up(NamedTuple):
    """The world axis that is up in a take, and in a few words what tells so.

    If the body lies along a `doubted` axis and nothing tells whether that is up, the take is left as it is.
    """

    axis: np.ndarray
    reason: str
    doubted: np.ndarray | None = None


SCENE_UP = Up(UP, "the scene")


def find_up(clip: Clip, anatomy: Anatomy, has_skin: bool = False) -> Up:
    """Finds which way is up. It is the scene's Z, unless the rest pose or the body's own steps tell another axis.

    That a body lies along an axis tells nothing: it may be asleep, or swimming.
    """
    rest = bearing(anatomy, clip.skeleton.rest.positions)
    rest_axis = _standing_axis(rest, bool(on_four_legs(rest)))
    if has_skin and rest_axis is not None and rest_axis[2] > 0:
        return Up(UP, "the rest pose")
    joints = clip.sample(64).pose.positions
    poses = bearing(anatomy, joints)
    axis = _standing_axis(poses, on_four_legs(poses).mean() > 0.7 and bool(anatomy.tail))
    if axis is None or axis[2] > 0:
        return SCENE_UP
    if rest_axis is not None and dot(rest_axis, axis) > 0:
        return Up(axis, "the rest pose")
    ways = np.array([step.way for step in find_steps(clip, anatomy)]).reshape(-1, 3)
    if len(ways) and np.median(np.abs(dot(unit(ways), axis))) < LEVEL_STEP:
        return Up(axis, "its steps")
    # Floors are usually at zero. A body that lies on the scene's floor is never partly under it.
    joints = joints[:, anatomy.main_bones] / leg_size(joints[-1], anatomy)
    stands_at_zero = abs(np.median(dot(joints, axis).min(axis=1))) < SOLE_HEIGHT
    if stands_at_zero and np.median(joints[..., 2].min(axis=1)) < -SOLE_HEIGHT / 2:
        return Up(axis, "its feet, which stand at zero")
    return SCENE_UP._replace(doubted=axis)


def _standing_axis(poses: Bearing, is_quadruped: bool) -> np.ndarray | None:
    """The world axis along which a body stands in one pose, or in most of many."""
    up = np.atleast_2d(poses.legs + (poses.arms if is_quadruped else poses.back)).mean(axis=0) / 2
    axis = nearest_axis(up)
    return axis if dot(up, axis) > ALONG else None


def turned_upright(clip: Clip, up: np.ndarray, back: bool = False) -> Clip:
    """Turns the given axis to Z or, with `back`, Z to it again."""
    if dot(up, UP) > 0.999:
        return clip
    turn = rot.between(up, UP)
    return clip.moved(0, np.zeros(3), rot.inverse(turn) if back else turn)
