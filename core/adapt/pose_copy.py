"""Gives one body the pose of another: each bone turns from its matched pose as its counterpart does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..anatomy import Limb
from ..body import Body
from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import length
from .counterparts import counterparts

SAME_SHARE = 0.05  # of a chain's length, within which its bones are those of another
LEAST_SHIFT, LEAST_GROWTH = 1e-4, 1e-4  # metres on a person, and a share: what single precision leaves on still bones


def copy_rotations(clip: Clip, source: Body, target: Body, base: Clip) -> Clip:
    """Copies the pose. Bones without a counterpart keep what they have in `base`, a clip of the target's."""
    return Correspondence(source, target).turned(clip, base)


class Correspondence:
    """Which of the source's bones each of the target's follows.

    `mixes` has two bones and a share between them for each that turns. `pairs` has those with one true counterpart.
    """

    def __init__(self, source: Body, target: Body) -> None:
        self.source, self.target = source, target
        self.mixes: dict[int, tuple[int, int, float]] = {}
        self.pairs: dict[int, int] = {}
        self._trunk()
        for limb in target.anatomy.limbs:
            if other := source.anatomy.limb(limb.name):
                self._limb(other, limb)
        self._steady_limb_roots()
        # Roots have a rule of their own.
        taken = {*self.mixes, *target.skeleton.tree.path(0, target.anatomy.hips)}
        self._pair_all(counterparts(source, target, self.pairs, taken))

    def turned(self, clip: Clip, base: Clip) -> Clip:
        """Turns each bone of `base` from its reference pose as the source's does."""
        moved = rot.change(self.source.reference_pose.rotations, clip.pose.rotations)
        world = {}
        for bone, (one, other, share) in self.mixes.items():
            turn = rot.slerp(moved[:, one], moved[:, other], share) if share else moved[:, one]
            world[bone] = rot.multiply(turn, self.target.reference_pose.rotations[bone])
        return base.oriented(world)

    def shifted(self, clip: Clip, result: Clip) -> Clip:
        """Gives each pair the source's location and scale keys. The hips have theirs already."""
        source, target = self.source, self.target
        travellers = {0, *target.skeleton.tree.path(0, target.anatomy.hips), *target.skeleton.welded}
        ours = np.array([bone for bone in self.pairs if bone not in travellers], int)
        theirs = np.array([self.pairs[bone] for bone in ours], int)
        # The whole rig's growth is not a bone's own.
        growth = clip.scales[:, :1].mean(axis=-1, keepdims=True)
        shifts = clip.offsets[:, theirs] / growth - source.skeleton.offsets[theirs]
        change = rot.relative(
            target.reference_pose.rotations[target.skeleton.parents[ours]],
            source.reference_pose.rotations[source.skeleton.parents[theirs]],
        )
        is_shifted = np.abs(shifts).max(axis=(0, 2)) > LEAST_SHIFT * source.size
        offsets = result.offsets.copy()
        offsets[:, ours[is_shifted]] += (
            rot.rotate(change[is_shifted], shifts[:, is_shifted]) * target.size / source.size
        )
        scales = result.scales
        if np.abs(clip.scales / growth - 1).max() > LEAST_GROWTH:
            scales = scales * self._growth(clip.scales / growth)
        return replace(result, offsets=offsets, scales=scales)

    def _growth(self, scales: np.ndarray) -> np.ndarray:
        """The source's scales along the target's axes. A bone with no counterpart grows with its parent."""
        skeleton, found = self.target.skeleton, {0: 0}
        for bone in range(1, len(skeleton)):
            found[bone] = self.pairs.get(bone, found[skeleton.parents[bone]])
        theirs = list(found.values())
        axes = rot.to_matrix(
            rot.relative(self.source.reference_pose.rotations[theirs], self.target.reference_pose.rotations)
        )
        return np.einsum("fbi,bij->fbj", scales[:, theirs], axes**2)

    def _pair_all(self, pairs: Mapping[int, int]) -> None:
        self.pairs |= pairs
        self.mixes |= {ours: (theirs, theirs, 0.0) for ours, theirs in pairs.items()}

    def _pair(self, theirs: Sequence[int | None], ours: Sequence[int | None]) -> None:
        self._pair_all({b: a for a, b in zip(theirs, ours, strict=False) if a is not None and b is not None})

    def _trunk(self) -> None:
        theirs, ours = self.source.anatomy, self.target.anatomy
        self._pair(
            [theirs.pelvis if ours.hips == ours.pelvis else theirs.hips, theirs.pelvis], [ours.hips, ours.pelvis]
        )
        if ours.spine:
            self._spread([theirs.pelvis, *theirs.spine], [ours.pelvis, *ours.spine])
        if theirs.neck and ours.neck:
            self._spread([theirs.chest, *theirs.neck], [ours.chest, *ours.neck])
        if len(theirs.tail) == len(ours.tail):
            self._pair(theirs.tail, ours.tail)
        elif theirs.tail and ours.tail:
            middles = ((np.arange(len(tail)) + 0.5) / len(tail) for tail in (theirs.tail, ours.tail))
            self._sample(theirs.tail, ours.tail, *middles)

    def _limb(self, theirs: Limb, ours: Limb) -> None:
        self._pair([theirs.shoulder, *theirs.joints, theirs.toe], [ours.shoulder, *ours.joints, ours.toe])
        # Some captures fill in one finger and a thumb that nobody recorded.
        is_recorded = len(theirs.fingers) > 2 or self.source.skin is not None
        for name, chain in ours.fingers.items():
            if is_recorded and name in theirs.fingers:
                self._pair(theirs.fingers[name], chain)

    def _sample(
        self, theirs: Sequence[int], ours: Sequence[int], their_places: np.ndarray, our_places: np.ndarray
    ) -> None:
        """Each of our bones turns as their chain does at the same share of its length."""
        for bone, place in zip(ours, np.interp(our_places, their_places, np.arange(len(theirs))), strict=True):
            self.mixes[bone] = theirs[int(place)], theirs[min(int(place) + 1, len(theirs) - 1)], place % 1

    def _spread(self, theirs: Sequence[int], ours: Sequence[int]) -> None:
        """Two chains whose first bones are a pair already, and whose last bones become one."""
        their_shares, our_shares = _shares(self.source, theirs), _shares(self.target, ours)
        self._sample(theirs, ours[1:], their_shares, our_shares[1:])
        if len(theirs) == len(ours) and np.abs(their_shares - our_shares).max() < SAME_SHARE:
            self._pair(theirs[1:], ours[1:])
        elif len(theirs) > 1:
            self._pair(theirs[-1:], ours[-1:])

    def _steady_limb_roots(self) -> None:
        """Where only our thighs hang from the spine, or arms from the neck, those bones must not swing."""
        theirs, ours = self.source.anatomy, self.target.anatomy
        for chain, limbs, their_limbs, trunk in (
            (ours.spine[:-1], ours.legs, theirs.legs, ours.hips),
            (ours.neck[:-1], ours.arms, theirs.arms, ours.chest),
        ):
            for bone in chain:
                is_alike = bone in self.pairs and _carries(self.source, self.pairs[bone], their_limbs)
                if _carries(self.target, bone, limbs) and not is_alike:
                    self.mixes[bone] = self.mixes[trunk]


def _carries(body: Body, bone: int, limbs: Sequence[Limb]) -> bool:
    return any(body.skeleton.tree.below[bone, limb.upper] for limb in limbs)


def _shares(body: Body, chain: Sequence[int]) -> np.ndarray:
    """Where each bone acts, from 0 for the first to 1 for the last; those between act at their middles."""
    steps = length(np.diff(body.reference_pose.positions[list(chain[1:])], axis=0)) + 1e-6 * body.size
    return np.r_[0, (np.cumsum(steps) - steps / 2) / max(steps.sum(), 1e-30), 1][: len(chain)]
