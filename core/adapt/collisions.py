"""Constraints that keep a body's limbs out of its trunk, its head and each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..anatomy import Limb
from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.surfaces import Surface
from ..geometry.vectors import dot, length, unit
from ..solve.constraint import Constraint
from ..solve.constraints.pairs import SegmentsClear, closest_points
from ..solve.constraints.points import PointCloudCollision
from .volumes import CAPSULE_SHARE, Capsule, CollisionProxies

KEEP_OUT, KEEP_APART = 120.0, 25.0  # weights per metre on a person
# Metres on a person: from where a limb is watched; an overlap that is none; and what two fits of one volume differ by.
WATCHED, BRUSHING, SAME_DEPTH = 0.03, 0.005, 0.004
AS_NEAR_AS_AT_REST = 0.9  # of the distance that two limbs have in the reference pose, which they may always have
LEEWAY = 1.25  # times as deep as its source, to which an arm may go
PASSING = 0.3  # seconds that one limb takes to go round another


@dataclass(frozen=True, eq=False)
class _Shrunk:
    """A surface that lies further in by `depths`, one for each frame."""

    surface: Surface
    depths: np.ndarray

    def nearest(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances, normals = self.surface.nearest(points, frames)
        return distances + self.depths[frames, None], normals


@dataclass(frozen=True, eq=False)
class _Rod:
    """All within `radius` of the segment between two `ends` (2, frames, 3)."""

    ends: np.ndarray
    radius: float

    def nearest(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, end = self.ends[:, frames, None]
        shares = (dot(points - start, end - start) / dot(end - start, end - start)).clip(0, 1)
        away = points - start - shares[..., None] * (end - start)
        return length(away) - self.radius, unit(away)


class Partner(NamedTuple):
    """Another body in the same world, on the same frames."""

    clip: Clip
    proxies: CollisionProxies

    def at(self, frames: slice | np.ndarray) -> "Partner":
        """Keeps only some frames."""
        return Partner(self.clip.poses(frames), self.proxies)

    def surfaces(self, with_arms: bool) -> list[Surface]:
        """Its trunk, head and legs and, if asked for, its arms without their hands."""
        body = self.proxies.body
        found: list[Surface] = [volume.moving(self.clip, body) for volume in self.proxies.volumes.values()]
        for bone in (bone for arm in body.free_arms for bone in arm.joints[:2]) if with_arms else ():
            capsule, pose = self.proxies.capsule(bone), self.clip.pose_of([bone])
            found.append(_Rod(np.array([pose.point(0, end) for end in capsule.ends]), capsule.radius / CAPSULE_SHARE))
        return found

    def points(self, bone: int) -> np.ndarray:
        """Places the outline of one of its parts in the world, as (frames, n, 3)."""
        pose = self.clip.pose_of([bone])
        return pose.positions + self.proxies.outline(bone) @ rot.to_matrix(pose.rotations[:, 0]).transpose(0, 2, 1)


def _gaps_to(points: np.ndarray, surface: Surface, within: float) -> np.ndarray:
    """The least distance of some points (frames, n, 3) from a surface. It is only exact if it is `within` a bound."""
    frames, centres = np.arange(len(points)), points.mean(axis=1, keepdims=True)
    gaps = surface.nearest(centres, frames)[0][:, 0] - length(points[0] - centres[0]).max()
    if (close := frames[gaps < within]).size:
        gaps[close] = surface.nearest(points[close], close)[0].min(axis=1)
    return gaps


def body_overlap(one: Partner, other: Partner) -> np.ndarray:
    """Measures how deep two bodies are in each other on each frame, arms aside. It is negative where they are clear."""
    gaps = []
    for ours, theirs in ((one, other), (other, one)):
        body, surfaces = ours.proxies.body, theirs.surfaces(with_arms=False)
        arms = {bone for arm in body.free_arms for bone in arm.joints}
        for points in (ours.points(bone) for bone, own in ours.proxies.parts.items() if len(own) and bone not in arms):
            gaps += [_gaps_to(points, surface, WATCHED * body.size) for surface in surfaces]
    return -np.min(gaps, axis=0)


def arm_out_of_partner(
    clip: Clip, proxies: CollisionProxies, arm: Limb, margin: float, partner: Partner
) -> Iterator[Constraint]:
    """Keeps an upper arm and forearm a `margin` on a person from a partner. Hands may touch whatever they like."""
    size, surfaces = proxies.body.size, partner.surfaces(with_arms=True)
    for bone in arm.joints[:2]:
        points, outline = Partner(clip, proxies).points(bone), proxies.outline(bone)
        for surface in surfaces:
            gaps = ndimage.minimum_filter1d(_gaps_to(points, surface, 3 * WATCHED * size), 5)
            if (near := np.flatnonzero(gaps < 3 * WATCHED * size)).size:
                yield PointCloudCollision(
                    bone, near, KEEP_OUT / size, surface, outline, np.full(len(outline), margin * size)
                )


class _Encounter(NamedTuple):
    """A bone's `outline` and one volume. `gaps` are what the nearest point has over its clearance, on each frame."""

    bone: int
    surface: Surface
    outline: np.ndarray
    clearances: np.ndarray
    gaps: np.ndarray


def _encounters(clip: Clip, proxies: CollisionProxies, arm: Limb, margin: float) -> dict[tuple[int, str], _Encounter]:
    """For the forearm (0) and the hand (1), with each volume by its name. `margin` is on a person."""
    body, frames, found = proxies.body, np.arange(len(clip)), {}
    surfaces = {name: volume.moving(clip, body) for name, volume in proxies.volumes.items()}
    for place, bone in enumerate((arm.middle, arm.end)):
        outline, pose = proxies.outline(bone), clip.pose_of([bone])
        spread = body.reference_pose.point(bone, outline)
        outline = outline * np.median(clip.scales[:, bone])
        points = pose.positions + outline @ rot.to_matrix(pose.rotations[:, 0]).transpose(0, 2, 1)
        radius = length(outline - outline.mean(axis=0)).max()
        for name, surface in surfaces.items():
            # What overlaps even with the arms spread, such as a huge head and a shoulder, cannot be cleared.
            volume = proxies.volumes[name]
            clearances = volume.loft.nearest(spread - body.reference_pose.positions[volume.bone])[0]
            clearances = np.minimum(margin * body.size, clearances)
            gaps = surface.nearest(points.mean(axis=1, keepdims=True), frames)[0][:, 0] - radius - margin * body.size
            if (close := frames[gaps < WATCHED * body.size]).size:
                gaps[close] = (surface.nearest(points[close], close)[0] - clearances).min(axis=1)
            found[place, name] = _Encounter(bone, surface, outline, clearances, gaps)
    return found


def arm_depths(clip: Clip, proxies: CollisionProxies, arm: Limb, margin: float) -> np.ndarray:
    """Measures how far an arm is within the margin of the body on each frame, at human size, with some leeway.

    Volumes overlap and end abruptly, so the deepest counts for all.
    """
    gaps = np.min([own.gaps for own in _encounters(clip, proxies, arm, margin).values()], axis=0) / proxies.body.size
    return LEEWAY * np.maximum(SAME_DEPTH - ndimage.minimum_filter1d(gaps, 3), 0)


def arm_out_of_body(
    clip: Clip, proxies: CollisionProxies, arm: Limb, margin: float, depths: np.ndarray
) -> list[Constraint]:
    """Keeps an arm a `margin` on a person from the body, but for the `arm_depths` of its source.

    It is empty if the arm never comes that near. The trunk and legs are taken to stay as they are.
    """
    size, frames, watched = proxies.body.size, np.arange(len(clip)), []
    allowed = depths * size
    for own in _encounters(clip, proxies, arm, margin).values():
        watched.append(
            own._replace(surface=_Shrunk(own.surface, allowed), gaps=ndimage.minimum_filter1d(own.gaps + allowed, 5))
        )
    # An arm that is pushed out of one volume may run into another, the further the deeper it was.
    depth = -ndimage.minimum_filter1d(np.min([own.gaps for own in watched], axis=0), 9)
    found = list[Constraint]()
    for bone, surface, outline, clearances, gaps in watched:
        if (near := (depth > 0) & (gaps < WATCHED * size + depth / 2)).any():
            found.append(PointCloudCollision(bone, frames[near], KEEP_OUT / size, surface, outline, clearances))
    return found


def _capsule_gaps(
    clip: Clip, proxies: CollisionProxies, limbs: list[Limb]
) -> Iterator[tuple[Capsule, Capsule, float, np.ndarray]]:
    """Finds how far apart each part of two limbs' lower halves must be, and what they have over."""
    if len(limbs) != 2:
        return
    reference = proxies.body.reference_pose
    sides = [[proxies.capsule(bone) for bone in (limb.middle, limb.end)] for limb in limbs]
    bones = [capsule.bone for side in sides for capsule in side]
    pose = clip.pose_of(bones)

    def ends(capsule: Capsule) -> list[np.ndarray]:
        return [pose.point(bones.index(capsule.bone), end) for end in capsule.ends]

    for a, b in product(*sides):
        standing = np.subtract(*closest_points(*reference.point(a.bone, a.ends), *reference.point(b.bone, b.ends)))
        distance = min(a.radius + b.radius, AS_NEAR_AS_AT_REST * float(length(standing)))
        yield a, b, distance, length(np.subtract(*closest_points(*ends(a), *ends(b)))) - distance


def limbs_meet(clip: Clip, proxies: CollisionProxies, limbs: list[Limb]) -> np.ndarray:
    """Finds the frames on which the lower halves of two limbs are in each other."""
    found = np.zeros(len(clip), bool)
    for *_, gaps in _capsule_gaps(clip, proxies, limbs):
        found |= gaps < BRUSHING * proxies.body.size
    return found


def limbs_apart(clip: Clip, proxies: CollisionProxies, limbs: list[Limb], exempt: np.ndarray) -> Iterator[Constraint]:
    """Keeps the lower halves of two arms or two legs apart, on the frames that are not `exempt`."""
    size = proxies.body.size
    for a, b, distance, gaps in _capsule_gaps(clip, proxies, limbs):
        gaps = np.where(exempt, np.inf, gaps)
        if gaps.min() < -BRUSHING * size:
            near = ndimage.maximum_filter1d(gaps < 0, int(PASSING * clip.fps) | 1) & ~exempt
            yield SegmentsClear((a.bone, b.bone), np.flatnonzero(near), KEEP_APART / size, (a.ends, b.ends), distance)
