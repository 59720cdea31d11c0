"""Gives short limbs the joints that they lack, so that every tool sees whole limbs, and takes them out again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

import numpy as np

from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose, Tree
from ..geometry.vectors import UP, angle_between, dot, length, unit
from ..skeleton import Skeleton
from ..skin import Skin
from .legless import Legless
from .limb_search import ARM, LEG
from .names import read_names
from .roles import label
from .short_limbs import ShortLimb, is_digit

END_AT = 0.85  # of the way to the far end of a bone's skin, where an ankle or a wrist would be
END_FROM = 0.75  # of the way to that joint, from where the skin counts as the foot's or the hand's
ALONG_SKIN = np.radians(25)  # a tail that points further from its bone's skin is an importer's guess
SOLE_DIRECTIONS = 100


@dataclass(frozen=True, eq=False)
class _WholeLimb:
    """A limb of the completed skeleton. `sole` (n, 3) is the skin at rest of an added foot or hand."""

    short: ShortLimb
    joints: tuple[int, int, int]
    sole: np.ndarray


class Completion:
    """Holds a `skeleton` with whole limbs. `hosts` has for each of its bones the real one that it is, or lies in.

    An added joint is named for its part, in brackets: "(left shin)".
    """

    def __init__(
        self, real: Skeleton, limbs: Sequence[ShortLimb], skin: Skin | None, legless: Legless | None = None
    ) -> None:
        draft = _Draft(real)
        if legless:
            draft.add_legs(legless)
        joints = [draft.complete(limb, skin) for limb in limbs]
        self.skeleton, order = draft.ordered()
        self.hosts, index = np.array(draft.hosts)[order], np.argsort(order)
        self._limbs = [
            _WholeLimb(limb, tuple(index[list(own)].tolist()), np.empty((0, 3)))
            for limb, own in zip(limbs, joints, strict=True)
        ]
        self._legless = legless
        self._floor = float(skin.points[:, 2].min()) if skin else -np.inf
        if skin:
            shared = self.shared(replace(skin, skeleton=self.skeleton, bones=index[skin.bones]))
            self._limbs = [replace(limb, sole=_sole(limb, shared)) for limb in self._limbs]

    def shared(self, skin: Skin) -> Skin:
        """Hands the added joints their share of a skin that only the real bones carry."""
        bones, places = skin.bones.copy(), self.skeleton.rest.positions
        for limb in self._limbs:
            upper, middle, end = limb.joints
            host = upper if limb.short.middle is None else middle
            way = places[end] - places[host]
            along = (dot(skin.points - places[host], way) / dot(way, way))[:, None]
            if limb.short.middle is None:
                bones[(skin.bones == host) & (along > 0.5)] = middle
            if limb.short.end is None:
                bones[(skin.bones == host) & (along > END_FROM)] = end
        return replace(skin, bones=bones)

    def standing(self, clip: Clip) -> Clip:
        """Returns a take in which legs that were added whole hang straight down, and only turn with the hips."""
        if self._legless is None:
            return clip
        thighs = [self.skeleton.index(_added_name(f"thigh.{side}")) for side in self._legless.legs]
        turns, up = clip.pose_of(thighs).rotations, self._legless.up
        tilted = rot.rotate(rot.change(self.skeleton.rest.rotations[thighs], turns), up)
        hanging = rot.multiply(rot.between(tilted, up), turns)
        return clip.oriented(dict(zip(thighs, hanging.swapaxes(0, 1), strict=True)))

    def stiffened(self, clip: Clip) -> Clip:
        """Returns the nearest motion in which the added joints do not bend.

        A limb with no middle joint points at its end. A leg then slides at the hip, to keep its foot's place.
        An arm rises at the shoulder, as far as it would now reach into the floor.
        """
        skeleton, wanted = self.skeleton, clip.pose
        rotations = clip.rotations.copy()
        for limb in self._limbs:
            for real, joint in zip((limb.short.middle, limb.short.end), limb.joints[1:], strict=True):
                if real is None:
                    rotations[:, joint] = skeleton.rotations[joint]
        clip = replace(clip, rotations=rotations)
        turns = {}
        for limb in (limb for limb in self._limbs if limb.short.middle is None):
            upper, _, end = limb.joints
            ways = (pose.positions[:, end] - pose.positions[:, upper] for pose in (clip.pose, wanted))
            turns[upper] = rot.multiply(rot.between(*ways), wanted.rotations[:, upper])
            if limb.short.end is not None:
                turns[end] = wanted.rotations[:, end]
        clip = clip.oriented(turns)
        offsets, pose = clip.offsets.copy(), clip.pose
        for limb in (limb for limb in self._limbs if limb.joints[0] not in skeleton.welded):
            upper, goal, reached = limb.joints[0], self._footing(limb, wanted), self._footing(limb, pose)
            step = goal - reached
            if not limb.short.is_leg:
                step = UP * np.maximum(np.minimum(goal[:, 2:], self._floor) - reached[:, 2:], 0)
            offsets[:, upper] += rot.unrotate(pose.rotations[:, skeleton.parents[upper]], step)
        return replace(clip, offsets=offsets)

    def _footing(self, limb: _WholeLimb, pose: Pose) -> np.ndarray:
        """The middle of the sole, at the height of its lowest point, on each frame. With no sole it is the ankle."""
        end, rest = limb.joints[2], self.skeleton.rest
        if not len(limb.sole):
            return pose.positions[:, end]
        least, most = limb.sole.min(axis=0), limb.sole.max(axis=0)
        places = pose.point(end, rest.local(end, np.r_[(least[:2] + most[:2]) / 2, least[2]]))
        heights = rot.unrotate(pose.rotations[:, end], UP) @ rest.local(end, limb.sole).T
        places[:, 2] = pose.positions[:, end, 2] + heights.min(axis=1)
        return places


class _Draft:
    """A skeleton that joints are added to. They come after the real bones, until it is `ordered`."""

    def __init__(self, real: Skeleton) -> None:
        self.real, self.hints = real, read_names(real.names)
        self.names, self.places = list(real.names), list(real.rest.positions)
        self.parents, self.hosts = real.parents.tolist(), list(range(len(real)))

    def add(self, role: str, parent: int, place: np.ndarray) -> int:
        self.names.append(_added_name(role))
        self.parents.append(parent)
        self.hosts.append(self.hosts[parent])
        self.places.append(place)
        return len(self.names) - 1

    def add_legs(self, legless: Legless) -> None:
        for side, places in legless.legs.items():
            parent = legless.hips
            for part, place in zip(LEG, places, strict=True):
                parent = self.add(f"{part}.{side}", parent, place)

    def complete(self, limb: ShortLimb, skin: Skin | None) -> tuple[int, int, int]:
        _, middle_role, end_role = (f"{part}.{limb.side}" for part in (LEG if limb.is_leg else ARM))
        last = limb.middle or limb.upper
        far = _far_end(self.real, last, skin) if limb.end is None else self.places[limb.end]
        middle = limb.middle or self.add(middle_role, limb.upper, (self.places[limb.upper] + far) / 2)
        if limb.end is not None:
            self.parents[limb.end] = middle
            return limb.upper, middle, limb.end
        end = self.add(end_role, middle, far)
        for child in self.real.tree.children(last):
            if is_digit(self.real, self.hints, child):
                self.parents[child] = end
        return limb.upper, middle, end

    def ordered(self) -> tuple[Skeleton, list[int]]:
        """The skeleton with parents first, and the draft's number for each of its bones."""
        real, graph = self.real, {bone: [parent] for bone, parent in enumerate(self.parents) if bone}
        order = list(TopologicalSorter(graph).static_order())
        index, hosts = np.argsort(order), np.array(self.hosts)[order]
        parents = np.r_[-1, index[np.array(self.parents)[order[1:]]]]
        rotations, offsets = Tree(parents).to_local(Pose(real.rest.rotations[hosts], np.array(self.places)[order]))
        welded = frozenset(index[[*real.welded, *range(len(real), len(order))]].tolist())
        names = tuple(self.names[bone] for bone in order)
        return Skeleton(names, parents, rotations, offsets, real.tails[hosts], welded), order


def _added_name(role: str) -> str:
    return f"({label(role)})"


def _sole(limb: _WholeLimb, skin: Skin) -> np.ndarray:
    own = skin.owners == limb.joints[2]
    return skin.part(own).outline(SOLE_DIRECTIONS).points if limb.short.end is None and own.any() else limb.sole


def _far_end(skeleton: Skeleton, bone: int, skin: Skin | None) -> np.ndarray:
    """Where a limb's last bone ends: near the end of its skin, else at the bones that it carries, else at its tail."""
    head, children = skeleton.rest.positions[bone], skeleton.tree.children(bone)
    way = skeleton.rest.point(bone, skeleton.tails[bone]) - head
    if children and length(carried := skeleton.rest.positions[children].mean(axis=0) - head) > 0:
        way = carried
    if skin is None or not (own := skin.owners == bone).any():
        return head + way
    points = skin.points[own] - head
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    way = unit(way if angle_between(way, centre) < ALONG_SKIN else centre)
    return head + END_AT * dot(points, way).max() * way
