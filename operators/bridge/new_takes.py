"""A rig that gets new motion, in an action of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy

from ...core.adapt.upright import turned_upright
from ...core.clip import Clip
from ...core.vectors import UP
from ...core.work import Work
from . import characters, notes, records, takes
from .curves import actions, keys, other_channels
from .curves.channels import OBJECT
from .scenes import scene_rate
from .takes import Take


def open_host(obj: Any) -> Work[Take]:
    """A rig that is to get new motion: its own take or, if it has none, one frame of it at rest."""
    if len(actions.key_range(actions.curves_of(obj))) > 1:
        return (yield from takes.open_take(obj))
    character = yield from characters.open_character(obj)
    reading = character.rig.resting(1, 1, scene_rate())
    return Take(character.rig, reading, reading.clip, UP, character.body, character.bone_map)


def keying(host: Take, clip: Clip) -> Work[Callable[[str], Any]]:
    """All the work but the writing, so that many results can be made before anything changes.

    The function that it returns gives the rig the new action, under a name.
    """
    rig, switches = host.rig, host.rig.switches("IK")
    own = {key: channel for key, channel in clip.channels.items() if key[0] == OBJECT and key[1] not in switches}  # type: ignore[index]
    clip = replace(turned_upright(host.located(clip), host.up, back=True), channels={})
    rest = yield from characters.at_rest(rig, clip)
    basis = yield from rig.basis_for(rest, clip, switches)
    notes.add(rig.shortfall)

    def write(name: str) -> Any:
        characters.write_take(rig, rest, basis, clip, name, switches)
        other_channels.write(rig.obj, rest.frames, own)
        records.store_take(rig, clip)
        action = rig.obj.animation_data.action
        action.motionwright.rate = clip.fps
        return action

    return write


def is_untouched(action: Any) -> bool:
    """Whether nobody has keyed a result by hand since it was made."""
    return action.motionwright.fingerprint == keys.fingerprint(actions.curves_in(action))


def give(host: Take, clip: Clip, name: str, instead_of: Any = None) -> Work[None]:
    """Keys a clip into a new action. An earlier result that it comes `instead_of` goes, if nobody has touched it."""
    obj, write = host.rig.obj, (yield from keying(host, clip))
    is_spare = bool(instead_of) and instead_of == actions.action_of(obj) and not instead_of.use_fake_user
    is_spare = is_spare and is_untouched(instead_of)
    action = write(name)
    if is_spare and instead_of.users <= 3:  # its new fake user, the new record, and the pointer that we were given
        old, new = instead_of.motionwright, action.motionwright
        new.original, new.original_slot = old.original, old.original_slot
        known = {item.name for item in new.unkeyed}
        for item in (item for item in old.unkeyed if item.name not in known):
            saved = new.unkeyed.add()
            saved.name, saved.index, saved.value = item.name, item.index, item.value
        name = instead_of.name
        bpy.data.actions.remove(instead_of)
        action.name = name
