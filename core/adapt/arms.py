"""Bends the arms of a retargeted take: out of the body, onto what they touch, and to their goals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from ..body import Body, Limb
from ..clip import Clip
from ..contacts import contact_mask
from ..feet.limbs import hinge_range, limb_dofs
from ..frames.smoothing import blurred
from ..geometry import rotations as rot
from ..geometry.surfaces import Plane
from ..geometry.vectors import length
from ..solve.constraint import Constraint
from ..solve.constraints.angles import Aims
from ..solve.constraints.points import PointAt, PointSurfaceDistance
from ..solve.model import JointDof
from ..solve.solver import COARSE_TO_FINE, Level, solve
from ..work import Work, stage
from .collisions import arm_out_of_body, limbs_apart
from .settings import Settings
from .touches import Touches, carry_touches
from .volumes import CollisionProxies

REACH = 300.0  # weight per metre on a person
NEAR_FLOOR = 0.3  # metres on a person
SAMPLES_A_SECOND = 24
HANG = 5.0  # weight per radian
SHRUG = 3.5  # radians that cost as much as moving the shoulder by the arm's length
# An arm that is deep in the body first drifts out along a slow curve, which settles the side that it passes on.
LEVELS = (Level(0.3, 0.03, 3, 0.03), Level(0.1, 0.3, 5, 0.015))


class HandGoal(NamedTuple):
    """Where an arm's palm, or else its wrist, must be. `places` (frames, 3) counts where `wanted` is set."""

    arm: str
    wanted: np.ndarray
    places: np.ndarray
    is_palm: bool = False

    def at(self, frames: slice | np.ndarray) -> "HandGoal":
        return self._replace(wanted=self.wanted[frames], places=self.places[frames])


def adapt_arms(
    source_clip: Clip,
    source: CollisionProxies,
    clip: Clip,
    target: CollisionProxies,
    settings: Settings,
    goals: Sequence[HandGoal],
) -> Work[Clip]:
    """Both clips are one unbroken span. The change is smooth, so it is found on a sample of the frames."""
    goals = [*goals, *_leaning(clip, target)]
    frames = (
        np.linspace(0, len(clip) - 1, min(len(clip), int(len(clip) * SAMPLES_A_SECOND / clip.fps) + 2))
        .round()
        .astype(int)
    )
    rate = clip.fps * len(frames) / len(clip)
    theirs, sample = (replace(whole.poses(frames), fps=rate) for whole in (source_clip, clip))
    body, margin = target.body, settings.margin * target.body.size

    touches = Touches(np.zeros(len(sample), bool))
    if settings.keep_touches:
        touches = carry_touches(
            theirs, source, sample, target, margin, [arm for arm in body.free_arms if arm.name not in settings.reaching]
        )
    constraints = [*touches.constraints, *_reaching(target, [goal.at(frames) for goal in goals])]
    if settings.avoid_collisions:
        constraints += [c for arm in body.free_arms for c in arm_out_of_body(sample, target, arm, margin)]
        constraints += limbs_apart(sample, target, body.free_arms, touches.together)
    hands = [JointDof(arm.end, easing=0.1) for arm in touches.arms]
    hands += [_shrug(body, arm) for arm in body.free_arms if _lacks_collar_bone(body, arm)]
    solved, arms = yield from stage(_bend(sample, target, constraints, hands, LEVELS), 0, 0.7)
    if not arms:
        return clip

    # Taken in the world, the change adds nothing to the jitter of the shoulder that the arm hangs from.
    bones = [bone for arm in arms for bone in arm.joints]
    change = rot.log(rot.change(sample.pose_of(bones).rotations, solved.pose_of(bones).rotations))
    shifts = (solved.offsets - sample.offsets)[:, bones]
    spline = CubicSpline(frames, blurred(np.stack([change, shifts], axis=1), 0.03 * rate), bc_type="natural")
    (change, shifts), offsets = spline(np.arange(len(clip))).swapaxes(0, 1), clip.offsets.copy()
    offsets[:, bones] += shifts
    turns = rot.multiply(rot.exp(change), clip.pose_of(bones).rotations)
    clip = replace(clip, offsets=offsets).oriented(dict(zip(bones, turns.swapaxes(0, 1), strict=True)))
    return (yield from stage(_bend(clip, target, _reaching(target, goals), [], COARSE_TO_FINE), 0.7, 1))[0]


def _lacks_collar_bone(body: Body, arm: Limb) -> bool:
    return body.skin is not None and arm.shoulder is None and arm.upper not in body.skeleton.welded


def _shrug(body: Body, arm: Limb) -> JointDof:
    """Stubby rigs have their shoulders deep in the trunk, and nothing to move them out with but the joint itself."""
    reach = float(length(np.subtract(*body.reference_pose.positions[[arm.end, arm.upper]])))
    return JointDof(arm.upper, SHRUG / reach, is_translation=True, easing=0.2)


def _leaning(clip: Clip, flesh: CollisionProxies) -> list[HandGoal]:
    """A hand that bears weight stays where planting put it."""
    masks = {arm: contact_mask(clip.contacts, len(clip), f"hand.{arm.side}") for arm in flesh.body.free_arms}
    return [
        HandGoal(arm.name, down, clip.pose_of([arm.end]).positions[:, 0]) for arm, down in masks.items() if down.any()
    ]


def _reaching(flesh: CollisionProxies, goals: Sequence[HandGoal]) -> list[Constraint]:
    return [
        PointAt(
            arm.end,
            np.flatnonzero(goal.wanted),
            REACH / flesh.body.size,
            goal.places[goal.wanted],
            flesh.palm(arm)[0] * goal.is_palm,
        )
        for goal in goals
        if (arm := flesh.body.anatomy.limb(goal.arm)) and goal.wanted.any()
    ]


def _bend(
    clip: Clip, flesh: CollisionProxies, constraints: list[Constraint], hands: list[JointDof], levels: Sequence[Level]
) -> Work[tuple[Clip, list[Limb]]]:
    body, held = flesh.body, {bone for constraint in constraints for bone in constraint.bones}
    arms = [arm for arm in body.free_arms if held & {arm.middle, arm.end}]
    if arms:
        dofs = [*hands, *(freedom for arm in arms for freedom in limb_dofs(body, arm, easing=0.1))]
        constraints = [
            *constraints,
            *(c for arm in arms for c in (hinge_range(clip, body, arm), _same_direction(clip, body, arm))),
            *(c for arm in arms for c in _above_floor(clip, body, arm)),
        ]
        clip = (yield from solve(clip, dofs, constraints, levels)).clip
    return clip, arms


def _above_floor(clip: Clip, body: Body, arm: Limb) -> Iterator[PointSurfaceDistance]:
    """The arm of someone who lies on the floor must not be pushed into it."""
    bones = [arm.middle, arm.end]
    for bone, heights in zip(bones, clip.pose_of(bones).positions[..., 2].T, strict=True):
        if (near := np.flatnonzero(heights < body.floor + NEAR_FLOOR * body.size)).size:
            lowest = np.minimum(heights, body.floor + NEAR_FLOOR / 3 * body.size)
            yield PointSurfaceDistance(bone, near, REACH / body.size, Plane(lowest))


def _same_direction(clip: Clip, body: Body, arm: Limb) -> Aims:
    """An elbow that is pushed out leaves the forearm hanging, rather than lifting the whole arm like a wing."""
    along = body.direction(arm.middle, arm.outward)
    directions = rot.rotate(clip.pose_of([arm.middle]).rotations[:, 0], along)
    return Aims(arm.middle, np.arange(len(clip)), HANG, along, directions)
