"""Standing offsets: the same small change to the pose on every frame."""

from dataclasses import replace

from ..body import Body
from ..clip import Clip
from ..frames.spans import ease
from ..geometry import rotations as rot
from ..geometry.vectors import LEFT, UP, cross
from .settings import Offsets


def with_offsets(clip: Clip, body: Body, offsets: Offsets) -> Clip:
    """Adds the artist's pose corrections to every frame."""
    if offsets == Offsets():
        return clip
    anatomy, turns = body.anatomy, clip.rotations.copy()
    changes = [
        (limb.upper, cross(limb.outward, UP) * (offsets.legs_out if limb.is_leg else offsets.arms_out))
        for limb in anatomy.limbs
    ]
    changes += [(bone, LEFT * offsets.lean / len(anatomy.spine)) for bone in anatomy.spine]
    changes += [(bone, -LEFT * offsets.head_up / len(anatomy.neck)) for bone in anatomy.neck]
    for bone, vector in changes:
        turns[:, bone] = rot.multiply(rot.exp(body.direction(int(body.skeleton.parents[bone]), vector)), turns[:, bone])
    # Feet keep their tilt.
    feet = [foot.limb.end for foot in body.feet]
    world = dict(zip(feet, clip.pose_of(feet).rotations.swapaxes(0, 1), strict=True))
    clip = replace(clip, rotations=turns)
    if offsets.level_head and anatomy.neck:
        head = clip.pose_of([anatomy.head]).rotations[:, 0]
        up = rot.rotate(head, body.direction(anatomy.head, UP))
        # In a cartwheel there is no nearest way up.
        share = offsets.level_head * ease(up[:, 2] / 0.5)
        levelled = rot.multiply(rot.exp(rot.log(rot.between(up, UP)) * share[:, None]), head)
        world[anatomy.head] = rot.multiply(
            levelled, rot.about(body.direction(anatomy.head, -LEFT), share * offsets.head_up)
        )
    return clip.oriented(world)
