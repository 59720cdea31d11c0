"""Adjusts a copied pose where the new body's proportions would exaggerate it."""

import numpy as np

from ..body import Body
from ..clip import Clip
from ..feet.tracks import hips_track
from ..frames.smoothing import blurred
from ..frames.spans import ease
from ..geometry import rotations as rot
from ..geometry.vectors import UP, length

JITTER = 0.05  # seconds


def steady_trunk(clip: Clip, body: Body, source_back: np.ndarray) -> Clip:
    """Lets the line from hips to head shake no more than the source's, which is given for each frame.

    In a capture, the jitter of one spine joint is undone by the next. On a spine of other lengths it is not.
    """
    anatomy = body.anatomy
    carries_legs = body.skeleton.tree.below[:, anatomy.legs[0].upper]
    bent = [bone for bone in (*anatomy.spine, *anatomy.neck[:-1]) if not carries_legs[bone]]
    kept = [anatomy.head, *(arm.upper for arm in anatomy.arms)]
    if not bent or not anatomy.neck:
        return clip
    pose, back = clip.pose_of(bent + kept), back_line(clip, body)
    lever = length(back) / length(pose.positions[:, len(bent)] - pose.positions[:, 0])
    apart = rot.log(rot.between(back, source_back))
    turn = rot.exp((apart - blurred(apart, JITTER * clip.fps)) * np.minimum(lever, 2)[:, None])
    pose.rotations[:, : len(bent)] = rot.multiply(turn[:, None], pose.rotations[:, : len(bent)])
    return clip.oriented(dict(zip(bent + kept, pose.rotations.swapaxes(0, 1), strict=True)))


def back_line(clip: Clip, body: Body) -> np.ndarray:
    """Measures the vector from the hips to the head on each frame."""
    return clip.pose_of([body.anatomy.head]).positions[:, 0] - hips_track(clip, body)


def flatten_big_feet(clip: Clip, body: Body, source: Body) -> Clip:
    """Tips big boots less near the ground. Tipped like a person's feet, they would drive the knees up to the chest."""
    world = {}
    for foot in body.feet:
        oversize = body.oversize(foot) / source.oversize(source.feet[0])
        if foot.is_paw or oversize <= 1:
            continue
        pose = clip.pose_of([foot.limb.end])
        turns, heights = pose.rotations[:, 0], pose.positions[:, 0, 2]
        up = rot.rotate(turns, body.direction(foot.limb.end, UP))
        low = 1 - ease((heights - np.percentile(heights, 10)) / (0.6 * body.size))
        # A foot that is upside down has no nearest way to lie flat.
        share = (1 - oversize**-1.4) * low * ease((up[:, 2] + 0.6) / 0.6)
        world[foot.limb.end] = rot.multiply(rot.exp(rot.log(rot.between(up, UP)) * share[:, None]), turns)
        if (toe := foot.limb.toe) is not None:
            straight = rot.relative(*body.reference_pose.rotations[[foot.limb.end, toe]])
            bend = rot.slerp(rot.relative(turns, clip.pose_of([toe]).rotations[:, 0]), straight, share)
            world[toe] = rot.multiply(world[foot.limb.end], bend)
    return clip.oriented(world)
