"""The rest of the body on the ground: hands and knees that bear weight, and a trunk or head that lies on it."""

from dataclasses import dataclass, field

import numpy as np

from ..body import Body, Limb
from ..clip import Clip
from ..contacts import Kind, contact_mask
from ..frames.smoothing import blurred, decay_from_keys
from ..frames.spans import distance_to, runs
from ..geometry import rotations as rot
from ..geometry.surfaces import Plane
from ..geometry.vectors import UP, across, length
from ..skin import Skin
from ..solve.constraint import Constraint
from ..solve.constraints.points import PointStays, PointSurfaceDistance
from .ground import Ground
from .tracks import JOINT_CLEARANCE, joint_parts

HOLD, TOUCH, KEEP_OUT = 200.0, 60.0, 60.0  # weights per metre on a person
GUIDE, APPROACH = 2.0, 0.3  # a weight per m/s, and seconds
KNEE_SHARE = 0.1  # a knee gives way to the foot of the same leg


@dataclass
class Leaning:
    """Constraints, the arms that they need freed, and the world rotations that those arms' hands must keep."""

    constraints: list[Constraint] = field(default_factory=list)
    arms: list[Limb] = field(default_factory=list)
    hands: dict[int, np.ndarray] = field(default_factory=dict)


def lean(clip: Clip, body: Body, ground: Ground) -> Leaning:
    result, frames = Leaning(), np.arange(len(clip))
    for arm in body.free_arms:
        if (down := contact_mask(clip.contacts, len(clip), f"hand.{arm.side}")).any():
            result.hands[arm.end] = _palm_on_floor(clip, body, arm, down)
    clip = clip.oriented(result.hands)

    touching = {}
    for part, bone in joint_parts(body).items():
        touching[bone] = down = contact_mask(clip.contacts, len(clip), part)
        if down.any():
            share = (KNEE_SHARE if part.startswith("knee") else 1.0) / body.size
            fixed = contact_mask(clip.contacts, len(clip), part, Kind.PLANTED, Kind.PIVOTING)
            clearance = _clearance(clip, body, bone)[down]
            result.constraints += [
                PointStays(bone, frames[:-1][fixed[:-1] & fixed[1:]], HOLD * share),
                _approach(clip, bone, down, fixed, ground.under(part)[down] + clearance, GUIDE * share),
                PointSurfaceDistance(
                    bone, frames[down], TOUCH * share, Plane(ground.under(part)), clearance, touches=True
                ),
            ]
    if body.skin is not None:
        floor = np.minimum(ground.lowest, ground.level)
        bones = _padded_joints(body)
        heights = clip.pose_of(bones).positions[..., 2] - floor[:, None]
        for bone, height in zip(bones, heights.T, strict=True):
            near = (height < _thickness(body, bone) + 0.05 * body.size) & ~touching.get(bone, np.False_)
            if near.any() and (height - (clearance := _clearance(clip, body, bone)))[near].min() < 0.02 * body.size:
                result.constraints.append(
                    PointSurfaceDistance(bone, frames[near], KEEP_OUT / body.size, Plane(floor), clearance[near])
                )
    held = {bone for constraint in result.constraints for bone in constraint.bones}
    result.arms = [arm for arm in body.free_arms if held & {arm.middle, arm.end}]
    return result


def _approach(
    clip: Clip, bone: int, down: np.ndarray, fixed: np.ndarray, heights: np.ndarray, weight: float
) -> PointStays:
    """Brings a joint down to each contact, and away from it, without a jerk."""
    own = clip.pose_of([bone]).positions[:, 0]
    wanted = own.copy()
    wanted[down, 2] = heights
    for start, stop in runs(fixed):
        wanted[start:stop, :2] = own[start:stop, :2].mean(axis=0)
    away = distance_to(down) / (APPROACH * clip.fps)
    near = np.flatnonzero(~(down[:-1] & down[1:]) & (away[:-1] < 1))
    steps = np.diff(own + decay_from_keys(wanted - own, down, 0.3 * APPROACH * clip.fps), axis=0)
    return PointStays(bone, near, weight * clip.fps * (1 - away[near]) ** 2, steps=steps[near])


def _padded_joints(body: Body) -> list[int]:
    """The joints whose flesh can reach the floor before a foot does."""
    anatomy = body.anatomy
    limbs = [bone for limb in anatomy.limbs for bone in (limb.upper, limb.middle)] + [arm.end for arm in body.free_arms]
    return sorted({anatomy.pelvis, anatomy.chest, anatomy.head, *limbs})


def _flesh(body: Body, bone: int) -> Skin | None:
    """The skin that a joint pushes into the floor: all of a hand or head, and what is close around any other."""
    if body.skin is None:
        return None
    skin, tree, anatomy = body.skin, body.skeleton.tree, body.anatomy
    if bone == anatomy.head or any(bone == arm.end for arm in body.free_arms):
        mine = tree.below[bone][skin.owners]
    elif limb := next((limb for limb in anatomy.limbs if bone in (limb.upper, limb.middle)), None):
        rest = body.skeleton.rest.positions
        close = length(skin.points - rest[bone]) < 0.35 * length(rest[limb.end] - rest[limb.middle])
        mine = close & (tree.below[limb.upper] & ~tree.below[limb.end])[skin.owners]
    else:
        mine = skin.owners == bone
    return skin.part(mine) if mine.any() else None


def _thickness(body: Body, bone: int) -> float:
    flesh = _flesh(body, bone)
    return float(length(flesh.points - body.skeleton.rest.positions[bone]).max()) if flesh else 0.0


def _clearance(clip: Clip, body: Body, bone: int) -> np.ndarray:
    """How far a joint is above the lowest point of its flesh."""
    if not (flesh := _flesh(body, bone)):
        return np.full(len(clip), JOINT_CLEARANCE * body.size)
    lowest = clip.lowest(flesh.outline(60))
    return blurred(clip.pose_of([bone]).positions[:, 0, 2] - lowest, 0.03 * clip.fps)


def _palm_on_floor(clip: Clip, body: Body, arm: Limb, down: np.ndarray) -> np.ndarray:
    """Few captures bend the wrist of a hand that bears weight, which would leave a character on its fingertips."""
    turns = clip.pose_of([arm.end]).rotations[:, 0]
    if body.skin is None:
        return turns
    fingers, back = (rot.rotate(turns, body.direction(arm.end, axis)) for axis in (arm.outward, UP))
    wanted = turns.copy()
    for start, stop in runs(down):
        middle = (start + stop) // 2
        if fingers[middle, 2] < 0:
            level = rot.between(fingers[middle], across(fingers[middle] - fingers[middle, 2] * back[middle], UP))
            wanted[start:stop] = rot.multiply(level, turns[middle])
    return rot.multiply(turns, rot.exp(decay_from_keys(rot.log(rot.relative(turns, wanted)), down, 0.06 * clip.fps)))
