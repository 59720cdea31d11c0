"""Moves the legs of a retargeted take before its feet are planted: past each other, and to the source's footprints."""

from collections.abc import Mapping

import numpy as np

from ..body import Body, Limb
from ..clip import Clip
from ..feet.footprints import Footing
from ..feet.limbs import hinge_range, hips_dof, limb_dofs
from ..solve.constraint import Constraint
from ..solve.constraints.points import PointAt
from ..solve.solver import Level, solve
from ..work import Work
from .collisions import limbs_apart
from .volumes import CollisionProxies

PLACED, LEVEL = 100.0, 10.0  # weights per metre on a person
SMOOTH = (Level(0.1, 0.3, 5, 0.015),)


def adapt_legs(clip: Clip, body: Body, flesh: CollisionProxies | None, goals: Mapping[Limb, np.ndarray]) -> Work[Clip]:
    """With `flesh`, a swinging leg goes round the other. `goals` (frames, 2) are places for ankles."""
    down = [Footing.of(clip, foot).down for foot in body.feet]
    constraints: list[Constraint] = (
        [*limbs_apart(clip, flesh, body.anatomy.legs, np.all(down, axis=0))] if flesh else []
    )
    if not (constraints or goals):
        return clip
    limbs, frames = [foot.limb for foot in body.feet], np.arange(len(clip))
    pose = clip.pose_of([limb.end for limb in limbs])
    for limb, places, standing in zip(limbs, pose.positions.swapaxes(0, 1), down, strict=True):
        if limb in goals:
            places[:, :2] = goals[limb]
        weights = np.where(standing | (limb in goals), PLACED, LEVEL) / body.size
        constraints += [PointAt(limb.end, frames, weights, places), hinge_range(clip, body, limb)]
    dofs = [freedom for limb in limbs for freedom in limb_dofs(body, limb)] + [hips_dof(body)] * bool(goals)
    solved = (yield from solve(clip, dofs, constraints, SMOOTH)).clip
    return solved.oriented({limb.end: turns for limb, turns in zip(limbs, pose.rotations.swapaxes(0, 1), strict=True)})
