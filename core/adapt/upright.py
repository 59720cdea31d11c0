"""Which way is up, in a rest pose and in a take."""

from typing import NamedTuple

import numpy as np

from .. import rotations as rot
from ..body import Anatomy
from ..clip import Clip
from ..vectors import UP, dot, length, nearest_axis, unit


class Bearing(NamedTuple):
    """Unit directions of a pose or of many: from the feet to the hips, from hands to shoulders, and so on."""

    legs: np.ndarray
    arms: np.ndarray
    back: np.ndarray
    left: np.ndarray


def bearing(anatomy: Anatomy, places: np.ndarray) -> Bearing:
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
    return (dot(pose.legs, pose.arms) > 0.55) & (np.abs(dot(unit(pose.legs + pose.arms), pose.back)) < 0.6)


def on_two_legs(pose: Bearing) -> np.ndarray:
    return dot(pose.legs, pose.back) > 0.6


def find_up(clip: Clip, anatomy: Anatomy) -> np.ndarray:
    """The world axis that is up in a take. It is Z unless the body plainly stands along another."""
    places = clip.sample(64).pose.positions
    poses = bearing(anatomy, places)
    four = on_four_legs(poses).mean() > 0.7 and bool(anatomy.tail)
    up = (poses.legs + (poses.arms if four else poses.back)).mean(axis=0) / 2
    axis = nearest_axis(up)
    if dot(up, axis) < 0.7 or axis[2] > 0:
        return UP
    # Someone who lies on the floor also points along a level axis, but has nothing far below the hips.
    leg = anatomy.legs[0]
    reach = length(places[0, leg.upper] - places[0, leg.middle]) * 2
    hips = places[:, [leg.upper for leg in anatomy.legs], 2].mean(axis=1)
    lying = np.percentile(hips - places[:, anatomy.main_bones, 2].min(axis=1), 90) < 0.3 * reach
    on_floor = np.ptp(hips) < 0.2 * reach
    at_rest = bearing(anatomy, clip.skeleton.rest.positions)
    # Floors are usually at zero, which tells lying from standing still.
    joints = places[:, anatomy.main_bones]
    stands_on_zero = abs(np.median(dot(joints, axis).min(axis=1))) < min(0.1 * reach, abs(joints[..., 2].min()))
    return UP if lying and on_floor and dot(at_rest.back, axis) < 0.7 and not stands_on_zero else axis


def turned_upright(clip: Clip, up: np.ndarray, back: bool = False) -> Clip:
    """With the given axis turned to Z or, with `back`, Z turned to it again."""
    if dot(up, UP) > 0.999:
        return clip
    turn = rot.between(up, UP)
    return clip.moved(0, np.zeros(3), rot.inverse(turn) if back else turn)
