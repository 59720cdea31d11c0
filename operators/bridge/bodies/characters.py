"""A rig that is to be given a new take."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....core.adapt.bodies import build_body
from ....core.adapt.matched_pose import stands_at_rest
from ....core.adapt.recognition import BoneMap
from ....core.body import Body
from ....core.clip import Clip
from ....core.errors import UnknownBodyError
from ....core.geometry.kinematics import Tree
from ....core.work import Work
from ..curves import actions, channels, keys, other_channels
from ..curves.channels import ChannelValues
from ..rigs.rigs import PlainRig, Reading
from ..rigs.skins import read_skin
from ..takes import originals, records
from ..takes.takes import open_take
from . import bone_maps, decisions
from .adapters import rig_for


@dataclass
class Character:
    rig: PlainRig
    body: Body
    bone_map: BoneMap


def open_character(obj: Any) -> Work[Character]:
    rig = rig_for(obj)
    skin = read_skin(rig)
    found = bone_maps.find_map(rig, None, skin)
    try:
        anatomy = bone_maps.anatomy_from(rig, found)
        if stands_at_rest(rig.skeleton, anatomy):
            return Character(
                rig, build_body(rig.skeleton, anatomy, skin, None, decisions.corrections_of(rig, skin)), found
            )
        reason = UnknownBodyError("its rest pose is not a standing body, and it has no take to learn one from")
        error = bone_maps.unknown_body(rig, reason)
    except UnknownBodyError as unknown:
        error = unknown
    if not actions.curves_of(obj):
        raise error
    take = yield from open_take(obj)
    assert take.bone_map
    return Character(take.rig, take.known_body, take.bone_map)


def at_rest(rig: PlainRig, like: Clip) -> Work[Reading]:
    """The rig at rest over the frames of a clip. It grows and shrinks as its present action has it."""
    rig.check_size(range(len(like)))
    rest = rig.resting(len(like), like.start, like.fps, actions.curves_of(rig.obj))
    return rest if np.allclose(rest.basis.scales[:, 1:], 1) else (yield from rig.showing(rest))


def give_take(rig: PlainRig, clip: Clip, name: str) -> Work[None]:
    rest, switches = (yield from at_rest(rig, clip)), rig.switches("IK")
    write_take(rig, rest, (yield from rig.basis_for(rest, clip, switches)), clip, name, switches)


@contextmanager
def preserving_action(obj: Any) -> Iterator[None]:
    """For a block that gives the object a new action: afterwards it plays, and stands, as it did."""
    earlier = actions.action_of(obj)
    was_kept = earlier and earlier.use_fake_user
    holders = [(holder, holder.matrix_basis.copy()) for holder in (obj, *(obj.pose.bones if obj.pose else ()))]
    with actions.playing(obj, earlier, actions.slot_of(obj)):
        yield
    if earlier and not earlier.library:
        earlier.use_fake_user = bool(was_kept)
    for holder, matrix in holders:
        if holder.matrix_basis != matrix:
            holder.matrix_basis = matrix


@keys.read_once()
def write_take(
    rig: PlainRig, rest: Reading, basis: ChannelValues, clip: Clip, name: str, switches: Mapping[str, float]
) -> None:
    """Keys a clip into a new action. Curves of the earlier action that move no bone, such as a face's, come along."""
    obj = rig.obj
    earlier = actions.curves_of(obj)
    keyed = list(channels.keyed(rig.nodes, (), clip.start, basis, _worth_keying(rig, basis)))

    originals.start_new(obj, name)
    originals.remember_unkeyed(obj, [*switches, *(item.node.path(item.prop) for item in keyed)])
    store = actions.curve_store(obj)
    for curve in earlier:
        if not other_channels.is_transform(curve.data_path) and curve.data_path not in switches:
            keys.copy_curve(curve, store)
    channels.write(obj, rest.frames, keyed)
    other_channels.write(obj, rest.frames[:1], other_channels.held(switches, 1))
    records.store_take(rig, clip)
    records.store_markers(obj.animation_data.action, clip)


def _worth_keying(rig: PlainRig, basis: ChannelValues) -> list[np.ndarray]:
    """Every bone's rotation, so that the take stands alone, and what else differs from the rig as it is now."""
    now = channels.read(rig.nodes, (), np.zeros(1))
    changed = channels.differences(now, basis, rig.key_sizes)
    changed[1][:, rig.driven] = True
    # Another take may leave a root wherever its travel took it.
    roots = Tree(rig.hierarchy.parents).below[:, changed[0].any(axis=0)].any(axis=1)
    changed[0] |= roots & np.isin(np.arange(len(rig.nodes)), rig.driven)
    for part, mask in enumerate(changed):
        under_strips = bool(actions.live_strips(rig.obj)) and part != 2
        mask[:, rig.keyable[1:]] |= under_strips
        mask[:, np.setdiff1d(np.arange(len(rig.nodes)), rig.keyable)] = False
    changed[0][:, rig.hierarchy.connected] = False
    return changed
