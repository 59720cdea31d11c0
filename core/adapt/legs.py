"""Moves the legs of a retargeted take before its feet are planted: past each other, and to the source's footprints."""

from collections.abc import Mapping

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..feet.footprints import Footing
from ..feet.limbs import hinge_range, hips_dof, limb_dofs
from ..solve.constraint import Constraint
from ..solve.constraints.points import PointAt
from ..solve.solver import Level, solve
from ..work import Work
from .collisions import limbs_apart, limbs_meet
from .volumes import CollisionProxies

PLACED, LEVEL = 100.0, 10.0  # weights per metre on a person
SMOOTH = (Level(0.1, 0.3, 5, 0.015),)


def adapt_legs(
    source_clip: Clip,
    clip: Clip,
    body: Body,
    proxies: tuple[CollisionProxies, CollisionProxies] | None,
    goals: Mapping[Limb, np.ndarray],
    is_authored: bool,
) -> Work[Clip]:
    """Bends the legs to their `goals` (frames, 2) for the ankles.

    With both bodies' `proxies`, a swinging leg goes round the other.
    """
    down, constraints = [Footing.of(clip, foot).down for foot in body.feet], list[Constraint]()
    if proxies:
        exempt = np.all(down, axis=0)
        if is_authored:
            exempt |= limbs_meet(source_clip, proxies[0], proxies[0].body.anatomy.legs)
        constraints += limbs_apart(clip, proxies[1], body.anatomy.legs, exempt)
    if not (constraints or goals):
        return clip
    limbs, frames = [foot.limb for foot in body.feet], np.arange(len(clip))
    pose = clip.pose_of([limb.end for limb in limbs])
    for limb, places, standing in zip(limbs, pose.positions.swapaxes(0, 1), down, strict=True):
        if limb in goals:
            places[:, :2] = goals[limb]
        weights = np.where(standing | (limb in goals), PLACED, LEVEL) / body.size
        constraints += [PointAt(limb.end, frames, weights, places), hinge_range(clip, body, limb)]
    dofs = [dof for limb in limbs for dof in limb_dofs(body, limb)]
    if goals:
        dofs.append(hips_dof(body))
    solved = (yield from solve(clip, dofs, constraints, SMOOTH)).clip
    return solved.oriented({limb.end: turns for limb, turns in zip(limbs, pose.rotations.swapaxes(0, 1), strict=True)})
