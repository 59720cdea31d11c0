"""The one body that a library's takes are brought onto."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..adapt.retargeting import retarget
from ..body import Body, Grounding
from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.vectors import UP
from ..work import Work
from .profiles import Motion, levelled
from .standard import copied

SAME_OFFSET, SAME_TURN = 2e-4, 1e-3  # metres on a person, and radians; a packed or exported copy is within them


@dataclass(frozen=True, eq=False)
class Performer:
    """The character that plays the takes.

    `rest` is one frame of the body at rest, upright, where its rig stands. `settings` tell of all else about it.
    """

    body: Body
    rest: Clip
    settings: str = ""

    @cached_property
    def shape(self) -> str:
        """Returns a digest that is the same for copies of a character, wherever they stand."""
        skeleton, up = self.body.skeleton, rot.unrotate(self.rest.rotations[0, 0], UP)
        numbers = np.r_[skeleton.offsets[1:].ravel(), rot.to_matrix(skeleton.rotations[1:]).ravel(), up]
        skin = len(self.body.skin or ())
        facts = repr((skeleton.names, self.body.anatomy, skin, self.settings)).encode()
        return f"{zlib.crc32(facts):x}{zlib.crc32((numbers.round(4) + 0.0).tobytes()):x}"

    def is_home(self, clip: Clip) -> bool:
        """Tells whether a clip of this shape was made for a rig that stands just here."""
        ours, theirs = self.body.skeleton, clip.skeleton
        return np.allclose(ours.offsets[0], theirs.offsets[0]) and np.allclose(ours.rotations[0], theirs.rotations[0])

    def perform(self, motion: Motion) -> Work[Clip]:
        """Puts a take on this body and its floor, with the travel on its hips. Another skeleton's is retargeted."""
        if self._is_own(motion.clip):
            return self.sketch(motion)
        return (yield from retarget(motion.clip, motion.body, self.body, base=self._resting(motion.clip))).clip

    def sketch(self, motion: Motion) -> Clip:
        """Puts a take on this body quickly, to look at: no foot is planted, and no arm is kept out of the body."""
        clip, body = motion.clip, self.body
        if self._is_own(clip):
            return levelled(self.housed(clip), body, body.floor)
        contacts = tuple(contact for contact in clip.contacts if contact.part in body.parts)
        rough = replace(copied(*motion, body, self._resting(clip)), contacts=contacts)
        # Its feet are as high as the performer's were, which says nothing of this body's floor.
        return levelled(rough, replace(body, grounding=Grounding.ON_FLOOR), body.floor)

    def _is_own(self, clip: Clip) -> bool:
        ours, theirs = self.body.skeleton, clip.skeleton
        return (
            ours.names == theirs.names
            and np.allclose(ours.offsets[1:], theirs.offsets[1:], atol=SAME_OFFSET * self.body.size)
            and np.allclose(rot.to_matrix(ours.rotations[1:]), rot.to_matrix(theirs.rotations[1:]), atol=SAME_TURN)
        )

    def _resting(self, like: Clip) -> Clip:
        return replace(self.rest.poses(np.zeros(len(like), int)), fps=like.fps, start=like.start)

    def housed(self, clip: Clip) -> Clip:
        """Returns a clip of the same shape of rig, with all above the hips at rest and the body just where it was."""
        return with_roots_of(clip, self.rest, self.body)


def with_roots_of(clip: Clip, pose: Clip, body: Body) -> Clip:
    """Returns a clip with all above the hips as in one pose, and the body just where it was."""
    above, hips = [0, *body.skeleton.tree.path(0, body.root_bone)][:-1], clip.pose_of([body.root_bone])
    turns, offsets = clip.rotations.copy(), clip.offsets.copy()
    turns[:, above], offsets[:, above] = pose.rotations[0, above], pose.offsets[0, above]
    clip = replace(clip, skeleton=body.skeleton, rotations=turns, offsets=offsets)
    return clip.posed(body.root_bone, Pose(hips.rotations[:, 0], hips.positions[:, 0]))
