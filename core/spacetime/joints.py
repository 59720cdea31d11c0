"""How readily each joint gives, and how far a person's can."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..feet.limbs import hinge_axis
from ..geometry import rotations as rot
from ..geometry.vectors import length
from ..solve.constraints.angles import JointRanges
from ..solve.model import JointDof
from .goals import Limits
from .objectives import Objectives

LEG_EASING = 0.06  # seconds; the legs must keep up with each step
SLACK = np.radians(3)  # beyond where the take itself goes, so that a limit is not active from the start
# Stiffness: the cost of a radian against an arm's, or of a metre on a person. Heavy parts give last.
SHIFT, RISE, HIPS, HEAD, COLLAR, LIMB_END, BEARING, MINOR = 8.0, 4.0, 5.0, 1.3, 3.5, 1.3, 0.8, 1.5
BACK = np.array([2.5, 4, 4])  # a spine bows more readily than it leans or twists
TRAVELS = 0.01  # metres on a person; a joint that moves further in the take may be moved

# Degrees from a T-pose about the body's left, backward and upward axes, for the left side.
SPINE, NECK = ((-35, 90), (-40, 40), (-55, 55)), ((-60, 60), (-40, 40), (-80, 80))
SHOULDER = ((-20, 20), (-40, 20), (-30, 25))
LEG = (((-125, 35), (-55, 30), (-50, 50)), ((-5, 155), (-180, 180), (-180, 180)), ((-55, 60), (-35, 35), (-40, 40)))
ARM = (
    ((-110, 110), (-100, 110), (-135, 50)),
    ((-180, 180), (-180, 180), (-155, 5)),
    ((-110, 110), (-80, 80), (-40, 40)),
)


def joint_dofs(
    clip: Clip, body: Body | None, wanted: Sequence[int], objectives: Objectives, easing: float
) -> list[JointDof]:
    """Frees the joints for goals on the `wanted` bones, whose effect is eased over about `easing` seconds."""
    skeleton = clip.skeleton
    if body is None:
        return _plain_dofs(clip, wanted, easing)
    anatomy, stiff, below = body.anatomy, objectives.stiff, skeleton.tree.below

    def ball(bone: int, stiffness: np.ndarray | float, pace: float = easing) -> JointDof:
        """Its axes are the body's own: to the left, backward and up."""
        axes = rot.to_matrix(body.reference_pose.rotations[skeleton.parents[bone]])
        return JointDof(bone, stiffness, axes, easing=pace)

    shifting = np.array([SHIFT, SHIFT, RISE]) * stiff("hips") / body.size
    found = [JointDof(body.root_bone, shifting, is_translation=True, easing=easing)]
    found.append(JointDof(anatomy.hips, HIPS * stiff("hips"), easing=easing))
    # A chain gives as much in all, however many bones it has.
    for chain, stiffness in ((anatomy.spine, BACK * stiff("spine")), (anatomy.neck, HEAD * stiff("head"))):
        found += [ball(bone, stiffness * len(chain) ** 0.5) for bone in chain]
    for limb in anatomy.limbs:
        own, pace, swing = stiff("legs" if limb.is_leg else "arms"), easing, np.ones(3)
        if limb not in body.free_arms:
            pace = min(easing, LEG_EASING * (2 if below[limb.middle, list(wanted)].any() else 1))
            own, swing = BEARING * own, np.array([1, 2, 2])
        found += [ball(limb.upper, own * swing, pace), ball(limb.end, LIMB_END * own, pace)]
        found.append(JointDof(limb.middle, own, hinge_axis(body, limb)[None], easing=pace))
        found += [] if limb.shoulder is None else [ball(limb.shoulder, COLLAR * own, pace)]
    # Fingers, toes, tails and props give only for a goal of their own.
    main = {dof.bone for dof in found}
    others = np.flatnonzero(below[:, list(wanted)].any(axis=1) & ~below[:, sorted(main)].any(axis=1)).tolist()
    others += sorted(set(wanted) - main - set(others))
    found += [JointDof(bone, MINOR, easing=easing) for bone in others]
    loose = [b for b in others if b in wanted and not below[body.root_bone, b] and b not in skeleton.welded]
    return found + [JointDof(bone, SHIFT / body.size, is_translation=True, easing=easing) for bone in loose]


def _plain_dofs(clip: Clip, wanted: Sequence[int], easing: float) -> list[JointDof]:
    """A joint is the stiffer the more it carries. The topmost slides if it travels in the take, or has a goal."""
    skeleton = clip.skeleton
    carried = skeleton.tree.below @ length(skeleton.tails)
    found = []
    for bone in range(1, len(skeleton)):
        found.append(JointDof(bone, 1 + 3 * carried[bone] / max(carried[0], 1e-9), easing=easing))
        travels = length(np.ptp(clip.offsets[:, bone], axis=0)) > TRAVELS * skeleton.size
        if travels or (bone in wanted and skeleton.parents[bone] == 0):
            found.append(JointDof(bone, SHIFT / skeleton.size, is_translation=True, easing=easing))
    return found


def human_ranges(body: Body) -> dict[int, np.ndarray]:
    """Returns the range (3, 2) of each joint of a biped, in radians."""
    anatomy, found = body.anatomy, dict[int, np.ndarray]()
    if body.is_quadruped:
        return found
    for chain, ends in ((anatomy.spine, SPINE), (anatomy.neck, NECK)):
        found |= {bone: np.radians(ends) / len(chain) ** 0.8 for bone in chain}
    for limb in anatomy.limbs:
        own = dict(zip(limb.joints, LEG if limb.is_leg else ARM, strict=True))
        for bone, ends in (own if limb.shoulder is None else own | {limb.shoulder: SHOULDER}).items():
            mirror = np.array([[1], [-1], [-1]]) if limb.side == "R" else 1
            found[bone] = np.sort(np.radians(ends) * mirror)
    return found


def human_limits(body: Body, bones: Sequence[int], start: int, stop: int) -> Limits | None:
    """Makes a goal of the ranges of those of the bones that are a person's joints."""
    ranges, matched = human_ranges(body), body.reference_pose.rotations
    if not (joints := [bone for bone in ranges if bone in bones]):
        return None
    above, ends = matched[body.skeleton.parents[joints]], np.array([ranges[bone] for bone in joints])
    centres, axes = rot.relative(above, matched[joints]), rot.to_matrix(above)
    return Limits(
        start=start, stop=stop, joints=joints, centres=centres, axes=axes, least=ends[..., 0], most=ends[..., 1]
    )


def own_limits(clip: Clip, bone: int, least: np.ndarray, most: np.ndarray, start: int, stop: int) -> Limits:
    """Makes a goal of a range in radians from the rest pose, about the bone's own axes."""
    rest = clip.skeleton.rotations[[bone]]
    axes = rot.to_matrix(rest).swapaxes(1, 2)
    return Limits(start=start, stop=stop, joints=[bone], centres=rest, axes=axes, least=least[None], most=most[None])


def widened_limits(limits: Limits, clip: Clip, weight: float) -> JointRanges:
    """Makes a constraint of the limits, widened wherever the take itself goes beyond them."""
    angles = limits.angles(clip)
    least, most = np.minimum(limits.least, angles - SLACK), np.maximum(limits.most, angles + SLACK)
    return replace(limits.constraint(clip, weight), least=least, most=most)
