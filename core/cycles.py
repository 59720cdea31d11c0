"""Whether a motion's last frame repeats its first, wherever its travel has taken it."""

from typing import NamedTuple

import numpy as np

from .geometry import rotations as rot
from .geometry.vectors import UP, length
from .skeleton import Skeleton

# Metres on a person. Hand-keyed loops, and those that an exporter has rounded or resampled, miss by up to 1.5 cm.
WIDEST_SEAM, ROUNDING = 0.02, 0.002
LEVER = 0.1  # metres at which a bone's turn is compared with a shift: a hand's breadth
RETURN = 0.25  # of the furthest that a pose gets from the first; a take that barely moves has not come back
STILL = 1e-6  # metres on a person, under which a bone does not move at all


class Cycle(NamedTuple):
    """How a loop goes on. Its `travellers` are the bones that end elsewhere: a root, the hips, or IK targets.

    They move along the floor. They also turn about the vertical if it `turns`, and end higher or lower if it `climbs`.
    """

    travellers: tuple[int, ...] = ()
    turns: bool = False
    climbs: bool = False


def cycle_of(skeleton: Skeleton, rotations: np.ndarray, offsets: np.ndarray) -> Cycle | None:
    """Tests a sample of frames (frames, bones, ...) that begins with a motion's first and ends with its last."""
    size, below = skeleton.size, skeleton.tree.below
    shifts = length(offsets - offsets[0]) / size
    apart = shifts + LEVER * rot.angle(rot.change(rotations[0], rotations))
    is_open = apart[-1] > WIDEST_SEAM
    returns = (apart.max(axis=0) > STILL) & ~is_open
    # A limb that ends in another pose is no traveller, even if it has only turned about the vertical.
    can_travel = ((shifts[-1] > WIDEST_SEAM) | (below.mean(axis=1) > 0.5)) & ~below[returns].any(axis=0)
    if (is_open & ~can_travel).any() or (is_open.any() and not returns.any()):
        return None
    travellers = np.flatnonzero(is_open)
    world = skeleton.tree.to_world(rotations[[0, -1]], offsets[[0, -1]])
    yaws = rot.twist_angle(rot.change(*world.rotations[:, travellers]), UP)
    rises = np.diff(world.positions[:, travellers, 2], axis=0) / size
    cycle = Cycle(
        tuple(travellers.tolist()),
        bool((LEVER * np.abs(yaws) > ROUNDING).any()),
        bool((np.abs(rises) > WIDEST_SEAM).any()),
    )
    turns, places = repeat_of_first(skeleton, rotations[[0, -1]], offsets[[0, -1]], cycle)
    seam = length(skeleton.tree.to_world(turns, places).positions - world.positions[1]).max() / size
    seam = max(seam, LEVER * rot.angle(rot.change(turns, rotations[-1])).max())
    # Seen from the first frame's travellers, so that the travel itself does not count as getting away.
    held_turns, held_offsets = (np.where(is_open[:, None], table[0], table) for table in (rotations, offsets))
    held = skeleton.tree.to_world(held_turns, held_offsets).positions
    furthest = max(length(held - held[0]).max() / size, apart[:, ~is_open].max())
    return cycle if seam < min(WIDEST_SEAM, ROUNDING + RETURN * furthest) else None


def repeat_of_first(
    skeleton: Skeleton, rotations: np.ndarray, offsets: np.ndarray, cycle: Cycle
) -> tuple[np.ndarray, np.ndarray]:
    """Finds the rotations and offsets that the last of two frames would have, if it repeated the first exactly."""
    tree, turns, places = skeleton.tree, rotations[0].copy(), offsets[0].copy()
    if not cycle.travellers:
        return turns, places
    world = tree.to_world(rotations, offsets)
    for bone in cycle.travellers:
        turn, place = world.rotations[0, bone], world.positions[1, bone].copy()
        if cycle.turns:
            turn = rot.multiply(rot.about(UP, rot.twist_angle(rot.change(*world.rotations[:, bone]), UP)), turn)
        if not cycle.climbs:
            place[2] = world.positions[0, bone, 2]
        if bone:
            parent, repeated = skeleton.parents[bone], tree.to_world(turns, places)
            turn, place = rot.relative(repeated.rotations[parent], turn), repeated.local(parent, place)
        turns[bone], places[bone] = turn, place
    return turns, places
