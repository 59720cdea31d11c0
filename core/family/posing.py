"""Data-driven inverse kinematics: the whole body follows a hand or foot as it does in a library's nearest poses.

The pose is the inverse-distance mean (Shepard 1968) of those whose hands and feet lie nearest. The solver then takes
the limb the rest of the way.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..adapt.pose_copy import copy_rotations
from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..edit.placing import PlanarTransform
from ..feet.tracks import hips_track
from ..frames.spans import ease
from ..geometry import rotations as rot
from ..geometry.vectors import length
from ..library.library import Library
from ..work import Work, stage
from .parameters import headings, stand_of
from .reaching import place_of, reach
from .weights import inverse_distances

RATE, MOST = 12.0, 20_000  # poses a second, and in all
NEIGHBOURS, FEWEST = 0.02, 24  # the share of the poses that are mixed, and the least number
BLUR = 0.1  # metres on a person within which poses count about alike
WIDER = 4  # times as many for an arm that is not dragged, since the target says little of what it does
OWN = 0.4  # metres on a person that a drag goes before nothing is left of the pose that it began with
STANCE, OTHER_HAND = 0.3, 0.1  # how much these count in finding poses, against the dragged point


@dataclass(frozen=True, eq=False)
class PoseDatabase:
    """Poses on one body, each facing forward. `ends` (poses, limbs, 3) are the wrists and ankles, from the hips."""

    body: Body
    rotations: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, library: Library) -> Work["PoseDatabase"]:
        """Samples the poses of a library, on its performer."""
        performer, parts = library.known_performer, []
        body, step = performer.body, max(library.fps / RATE, sum(map(len, library)) / MOST)
        for index, entry in enumerate(library):
            clip, source = yield from stage(library.motion(entry), index / len(library), (index + 1) / len(library))
            some = clip.poses(np.arange(*entry.profile.span, step).astype(int))
            poses = copy_rotations(some, source, body, performer.rest.poses(np.zeros(len(some), int)))
            poses = PlanarTransform(-headings(poses, body), np.zeros(3)).applied(poses, body.root_bone)
            parts.append((_own_rotations(poses, body).astype(np.float32), _ends(poses, body)))
            yield (index + 1) / len(library)
        return cls(body, *map(np.concatenate, zip(*parts, strict=True)))


class Poser:
    """One drag of a limb, from one pose. The other feet stay where they are."""

    def __init__(self, database: PoseDatabase, pose: Clip, limb: Limb) -> None:
        self.database, self.body, self.pose, self.limb = database, database.body, pose, limb
        body, limbs = database.body, list(database.body.anatomy.limbs)
        self.stand, self.start = stand_of(pose, body), place_of(pose, limb)[0]
        self.own = self.stand.inverse.applied(pose, body.root_bone)
        held = [limbs.index(foot.limb) for foot in body.feet if foot.limb != limb]
        self.index = limbs.index(limb)
        self.scales = np.array([1 if own == limb else STANCE if own.is_leg else OTHER_HAND for own in limbs])[:, None]
        # All is seen from the ground that the body stands on, so that a low target brings a crouch.
        ends = _ends(self.own, body)
        self.grounds, ground = (
            np.column_stack([own[:, held, :2].mean(axis=1), own[:, held, 2].min(axis=1)])
            for own in (database.ends, ends)
        )
        self.keys, self.key = (database.ends - self.grounds[:, None]) * self.scales, ends[0] - ground
        self.ground, self.own_ground = hips_track(self.own, body)[0] + ground[0], ground[0]
        tree, anatomy = body.skeleton.tree, body.anatomy
        tips = [anatomy.head, *(own.middle if own.is_leg and own != limb else own.end for own in limbs)]
        self.bones = np.flatnonzero(tree.below[:, tips].any(axis=1) & tree.below[body.root_bone])
        self.is_idle = tree.below[:, self.bones][[arm.upper for arm in body.free_arms if arm != limb]].sum(axis=0) > 0

    def at(self, target: np.ndarray) -> Work[Clip]:
        """Poses the body with the limb's end on a target."""
        body, key = self.body, self.key.copy()
        key[self.index] = self.stand.inverse.of(target) - self.ground
        distances = length((self.keys - key * self.scales).reshape(len(self.keys), -1))
        count = max(round(NEIGHBOURS * len(distances)), FEWEST)
        near, wide = (inverse_distances(distances, count * times, BLUR * body.size) for times in (1, WIDER))
        share = _share(float(length(target - self.start)) / (OWN * body.size))
        mean = np.where(self.is_idle[:, None], self._mean(*wide), self._mean(*near))
        change = share * rot.log(rot.relative(_own_rotations(self.own, body)[0, self.bones], mean))
        turns = self.own.rotations.copy()
        turns[0, self.bones] = rot.multiply(turns[0, self.bones], rot.exp(change))
        mixed = replace(self.own, rotations=turns)
        hips = hips_track(self.own, body) + share * near[1] @ (self.own_ground - self.grounds[near[0]])
        mixed = self.stand.applied(mixed.moved(body.root_bone, hips - hips_track(mixed, body)), body.root_bone)
        return (yield from reach(mixed, body, {(self.limb, 0): target}, self.pose))

    def _mean(self, poses: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return rot.mean(self.database.rotations[np.ix_(poses, self.bones)] * np.sqrt(shares)[:, None, None])


def _share(gone: float) -> float:
    """It sets off gently, and levels out."""
    return float(2 * ease(np.array(0.5 + gone / 2)) - 1) * min(gone * 4, 1.0)


def _ends(poses: Clip, body: Body) -> np.ndarray:
    return poses.pose_of([limb.end for limb in body.anatomy.limbs]).positions - hips_track(poses, body)[:, None]


def _own_rotations(poses: Clip, body: Body) -> np.ndarray:
    """With the carrier's in the world, since a take may have turned a root above it."""
    turns = poses.rotations.copy()
    turns[:, body.root_bone] = poses.pose_of([body.root_bone]).rotations[:, 0]
    return turns
