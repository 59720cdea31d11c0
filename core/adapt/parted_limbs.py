"""Tells a limb that lacks joints from one whose bones a control rig has hung apart."""

from ..geometry.vectors import length
from ..skeleton import Skeleton
from .limb_search import ARM, LEG
from .names import read_names
from .short_limbs import ShortLimb

AT_TAIL = 0.25  # of a bone's length; a head this near to its tail carries it on


def is_parted(skeleton: Skeleton, limb: ShortLimb) -> bool:
    """Tells whether a bone that is named as the limb's next starts where the limb ends, without hanging from it."""
    if limb.end is not None:
        return False
    parts = LEG if limb.is_leg else ARM
    last, missing = (limb.upper, parts[1]) if limb.middle is None else (limb.middle, parts[2])
    # The limb's last bone may be split for its twist.
    carried = skeleton.tree.below[last]
    tails = [skeleton.rest.point(bone, skeleton.tails[bone]) for bone in carried.nonzero()[0]]
    return any(
        length(tails - skeleton.rest.positions[bone]).min() < AT_TAIL * length(skeleton.tails[last])
        for bone, hint in enumerate(read_names(skeleton.names))
        if hint.side == limb.side and hint[missing] > 0.5 and not carried[bone]
    )
