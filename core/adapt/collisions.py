"""Constraints that keep a body's limbs out of its trunk, its head and each other."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import ndimage

from ..body import Limb
from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import length
from ..solve.constraint import Constraint
from ..solve.constraints.pairs import SegmentsClear, closest_points
from ..solve.constraints.points import PointCloudCollision
from .volumes import Capsule, CollisionProxies

KEEP_OUT, KEEP_APART = 120.0, 25.0  # weights per metre on a person
WATCHED = 0.03  # metres on a person


def arm_out_of_body(clip: Clip, flesh: CollisionProxies, arm: Limb, margin: float) -> list[Constraint]:
    """Empty if the arm never comes within `margin` of the body. The trunk and legs are taken to stay as they are."""
    body, frames, watched = flesh.body, np.arange(len(clip)), []
    volumes = [(volume, volume.moving(clip, body)) for volume in flesh.volumes.values()]
    for bone in (arm.middle, arm.end):
        outline, pose = flesh.outline(bone), clip.pose_of([bone])
        in_t = body.reference_pose.point(bone, outline)
        outline = outline * np.median(clip.scales[:, bone])
        points = pose.positions + outline @ rot.to_matrix(pose.rotations[:, 0]).transpose(0, 2, 1)
        radius = length(outline - outline.mean(axis=0)).max()
        for volume, surface in volumes:
            # What overlaps even with the arms spread, such as a huge head and a shoulder, cannot be cleared.
            clearances = np.minimum(margin, volume.loft.nearest(in_t - body.reference_pose.positions[volume.bone])[0])
            gaps = surface.nearest(points.mean(axis=1, keepdims=True), frames)[0][:, 0] - radius - margin
            if (close := frames[gaps < WATCHED * body.size]).size:
                gaps[close] = (surface.nearest(points[close], close)[0] - clearances).min(axis=1)
            watched.append((bone, surface, outline, clearances, ndimage.minimum_filter1d(gaps, 5)))
    # An arm that is pushed out of one volume may run into another, the further the deeper it was.
    depth = -ndimage.minimum_filter1d(np.min([gaps for *_, gaps in watched], axis=0), 9)
    found = list[Constraint]()
    for bone, surface, outline, clearances, gaps in watched:
        if (near := (depth > 0) & (gaps < WATCHED * body.size + 0.5 * depth)).any():
            found.append(PointCloudCollision(bone, frames[near], KEEP_OUT / body.size, surface, outline, clearances))
    return found


def limbs_apart(clip: Clip, flesh: CollisionProxies, limbs: list[Limb], exempt: np.ndarray) -> Iterator[Constraint]:
    """Between the lower halves of two arms or two legs, on the frames that are not `exempt`."""
    if len(limbs) != 2:
        return
    matched, size = flesh.body.reference_pose, flesh.body.size
    sides = [[flesh.capsule(bone) for bone in (limb.middle, limb.end)] for limb in limbs]
    bones = [capsule.bone for side in sides for capsule in side]
    pose = clip.pose_of(bones)

    def ends(capsule: Capsule) -> list[np.ndarray]:
        return [pose.point(bones.index(capsule.bone), end) for end in capsule.ends]

    for a, b in product(*sides):
        standing = np.subtract(*closest_points(*matched.point(a.bone, a.ends), *matched.point(b.bone, b.ends)))
        distance = min(a.radius + b.radius, 0.9 * float(length(standing)))
        gaps = np.where(exempt, np.inf, length(np.subtract(*closest_points(*ends(a), *ends(b)))) - distance)
        if gaps.min() < -0.005 * size:
            near = ndimage.maximum_filter1d(gaps < 0, int(0.3 * clip.fps) | 1) & ~exempt
            yield SegmentsClear((a.bone, b.bone), np.flatnonzero(near), KEEP_APART / size, (a.ends, b.ends), distance)
