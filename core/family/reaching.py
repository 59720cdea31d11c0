"""Brings a hand or foot exactly to a place on one frame, with the other feet held."""

from collections.abc import Mapping

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..contacts import contact_mask
from ..errors import MotionError
from ..feet.limbs import hinge_range, hips_dof, limb_dofs
from ..feet.planting import HOLD
from ..solve.constraints.points import PointAt
from ..solve.model import JointDof
from ..solve.solver import Level, solve
from ..work import Work

EASING = 0.1  # seconds over which a change spreads
SHOULDER, SPINE = 3.0, 2.0  # stiffnesses, so that the arm does most of the reaching
# A loose pass and then a firm one: for a single pose, and for a clip.
ONE_POSE = Level(0.0, 0.02, 5, 0.01), Level(0.0, 0.5, 4, 0.002)
A_CLIP = Level(0.07, 0.1, 5, 0.01), Level(0.0, 1.0, 4, 0.002, 0.05)


def limb_named(body: Body, name: str) -> Limb:
    """Returns a limb such as "arm.L", and refuses a rig that lacks it."""
    if (limb := body.anatomy.limb(name)) is None:
        raise MotionError(f"The rig has no {'left' if name[-1] == 'L' else 'right'} {name[:3]}")
    return limb


def place_of(clip: Clip, limb: Limb) -> np.ndarray:
    """Returns the track (frames, 3) of a limb's wrist or ankle."""
    return clip.pose_of([limb.end]).positions[:, 0]


def reach(
    clip: Clip, body: Body, goals: Mapping[tuple[Limb, int], np.ndarray], footing: Clip | None = None
) -> Work[Clip]:
    """Solves for the least change of a clip that puts limbs on their goals.

    `goals` has a place for a limb on a frame. The feet stay as in `footing`, by default the clip itself.

    The first frame of a longer clip stays as it is.
    """
    footing, frames, anatomy = footing or clip, np.arange(len(clip)), body.anatomy
    weight = HOLD / body.size
    constraints: list = [PointAt(limb.end, np.array([at]), weight, goal[None]) for (limb, at), goal in goals.items()]
    limbs, turns = {limb for limb, _ in goals}, {}
    for foot in body.feet:
        limb, held = foot.limb, np.ones(len(clip), bool)
        if limb in limbs:
            held = contact_mask(clip.contacts, len(clip), foot.ball_part)
            held[[at for other, at in goals if other == limb]] = False
        ankle = footing.pose_of([limb.end])
        constraints.append(PointAt(limb.end, frames[held], weight, ankle.positions[held, 0]))
        if held.any():
            turns[limb.end] = ankle.rotations[:, 0]
    dofs, trunk = [hips_dof(body)], list[JointDof]()
    for limb in sorted(limbs | {foot.limb for foot in body.feet}, key=lambda limb: limb.name):
        dofs += limb_dofs(body, limb, EASING)
        constraints.append(hinge_range(clip, body, limb, np.bool_(len(clip) == 1)))
        if limb in limbs and not limb.is_leg:
            dofs += [JointDof(limb.shoulder, SHOULDER, easing=EASING)] if limb.shoulder is not None else []
            trunk = [JointDof(bone, SPINE * len(anatomy.spine) ** 0.5, easing=EASING) for bone in anatomy.spine]
    levels, window = (ONE_POSE, None) if len(clip) == 1 else (A_CLIP, slice(1, len(clip)))
    return (yield from solve(clip, dofs + trunk, constraints, levels, window)).clip.oriented(turns)
