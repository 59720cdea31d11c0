"""A take on a person of standard build, so that only what the performer does tells it from another."""

from collections.abc import Collection
from functools import cache

import numpy as np

from ..adapt.bodies import body_of
from ..adapt.pose_copy import copy_rotations
from ..body import Body
from ..clip import Clip
from ..compare.poses import Poses
from ..feet.tracks import hips_track
from ..mannequin import PERSON, skeleton_of

TRUNK = "trunk"


@cache
def _person() -> Body:
    return body_of(Clip.at_rest(skeleton_of(PERSON), 1, 30))


def copied(clip: Clip, source: Body, target: Body, base: Clip) -> Clip:
    """Copies a take's turns, and its hips' way to scale, as a retarget begins. `base` is the target at rest."""
    # A clip keeps the pose that is asked of it, which would double the size of a take that is held.
    result = copy_rotations(clip.poses(slice(None)), source, target, base)
    hips = hips_track(clip, source) * target.size / source.size
    return result.moved(target.root_bone, hips - hips_track(result, target))


def standard_poses(clip: Clip, body: Body, parts: Collection[str] = ()) -> Poses:
    """Returns the pose features of a take on the standard person.

    With `parts`, such as "arm.L", only those count, a pose at a time. Other creatures keep their own build.
    """
    person = _person()
    if not body.is_quadruped and len(body.anatomy.limbs) == len(person.anatomy.limbs):
        clip, body = copied(clip, body, person, Clip.at_rest(person.skeleton, len(clip), clip.fps)), person
    tops = [limb.upper for limb in body.anatomy.limbs if limb.name in parts]
    if TRUNK in parts:
        tops.append(body.anatomy.chest)
    bones = np.isin(np.arange(len(body.skeleton)), tops)
    return Poses(clip, body, bones=bones, window=0) if parts else Poses(clip, body)
