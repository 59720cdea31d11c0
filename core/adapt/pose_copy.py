"""Gives one body the pose of another: each bone turns from its matched pose as its counterpart does."""

from collections.abc import Sequence

import numpy as np

from ..body import Body
from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import length


def copy_rotations(clip: Clip, source: Body, target: Body, base: Clip) -> Clip:
    """`base` is the target's clip to start from. Bones without a counterpart keep what they have in it."""
    theirs, ours = source.anatomy, target.anatomy
    copier = _Copier(clip, source, target)
    copier.pair(theirs.pelvis, ours.hips)
    copier.pair(theirs.pelvis, ours.pelvis)
    copier.back()
    if theirs.neck and ours.neck:
        copier.spread([theirs.chest, *theirs.neck], [ours.chest, *ours.neck])
    if theirs.tail and ours.tail:
        copier.tail()
    for limb in ours.limbs:
        if other := theirs.limb(limb.name):
            for a, b in zip(
                [other.shoulder, *other.joints, other.toe], [limb.shoulder, *limb.joints, limb.toe], strict=True
            ):
                copier.pair(a, b)
            # Some captures fill in one finger and a thumb that nobody recorded.
            for name in limb.fingers.keys() & other.fingers.keys() if len(other.fingers) > 2 else ():
                for a, b in zip(other.fingers[name], limb.fingers[name], strict=False):
                    copier.pair(a, b)
    copier.steady_limb_roots()
    matched = target.reference_pose.rotations
    return base.oriented({bone: rot.multiply(turn, matched[bone]) for bone, turn in copier.turns.items()})


class _Copier:
    def __init__(self, clip: Clip, source: Body, target: Body) -> None:
        self.source, self.target = source, target
        self.moved = rot.change(source.reference_pose.rotations, clip.pose.rotations)
        self.turns: dict[int, np.ndarray] = {}

    def pair(self, theirs: int | None, ours: int | None) -> None:
        if theirs is not None and ours is not None:
            self.turns[ours] = self.moved[:, theirs]

    def sample(
        self, theirs: Sequence[int], their_places: np.ndarray, ours: Sequence[int], our_places: np.ndarray
    ) -> None:
        """Each of our bones turns as their chain does at the same share of its length."""
        for bone, place in zip(ours, np.interp(our_places, their_places, np.arange(len(theirs))), strict=True):
            below, above = theirs[int(place)], theirs[min(int(place) + 1, len(theirs) - 1)]
            self.turns[bone] = rot.slerp(self.moved[:, below], self.moved[:, above], place % 1)

    def spread(self, theirs: Sequence[int], ours: Sequence[int]) -> None:
        """Two chains whose first bones are a pair already, and whose last bones become one."""
        self.sample(theirs, _shares(self.source, theirs), ours[1:], _shares(self.target, ours)[1:])

    def back(self) -> None:
        theirs, ours = self.source.anatomy, self.target.anatomy
        if ours.spine:
            self.spread([theirs.pelvis, *theirs.spine], [ours.pelvis, *ours.spine])

    def tail(self) -> None:
        theirs, ours = self.source.anatomy.tail, self.target.anatomy.tail
        self.sample(theirs, np.linspace(0, 1, len(theirs)), ours, (np.arange(len(ours)) + 0.5) / len(ours))

    def steady_limb_roots(self) -> None:
        """Where thighs hang from the spine, or arms from the neck, those bones must not swing them about."""
        anatomy, below = self.target.anatomy, self.target.skeleton.tree.below
        for chain, limbs, trunk in (
            (anatomy.spine[:-1], anatomy.legs, anatomy.hips),
            (anatomy.neck[:-1], anatomy.arms, anatomy.chest),
        ):
            for bone in chain:
                if any(below[bone, limb.upper] for limb in limbs):
                    self.turns[bone] = self.turns[trunk]


def _shares(body: Body, chain: Sequence[int]) -> np.ndarray:
    """Where each bone acts, from 0 for the first to 1 for the last; those between act at their middles."""
    steps = length(np.diff(body.reference_pose.positions[list(chain[1:])], axis=0)) + 1e-6 * body.size
    return np.r_[0, (np.cumsum(steps) - steps / 2) / max(steps.sum(), 1e-30), 1][: len(chain)]
