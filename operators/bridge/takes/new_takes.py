"""A rig that gets new motion, in an action of its own."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy

from ....core.adapt.upright import SCENE_UP, turned_upright
from ....core.clip import Clip
from ....core.work import Work
from .. import notes
from ..bodies import characters
from ..curves import actions, other_channels, revisions
from ..curves.channels import OBJECT
from ..scenes import scene_rate
from . import records, takes
from .takes import Take


def open_host(obj: Any) -> Work[Take]:
    """A rig that is to get new motion: its own take or, if it has none, one frame of it at rest."""
    if len(actions.key_range(actions.curves_of(obj))) > 1:
        return (yield from takes.open_take(obj))
    character = yield from characters.open_character(obj)
    reading = character.rig.resting(1, 1, scene_rate())
    return Take(character.rig, reading, reading.clip, SCENE_UP, character.body, character.bone_map)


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


def _state(action: Any) -> str:
    """A digest of all that an artist can do to an action."""
    record = action.motionwright
    facts = [
        (action.name, revisions.revision(action), len(actions.all_curves(action)), bool(action.asset_data)),
        (action.use_frame_range, action.use_cyclic, [(marker.name, marker.frame) for marker in action.pose_markers]),
        (record.rate, record.contacts_edited, len(record.constraints.entries)),
        sorted(set(action.keys()) - {"motionwright"}),
    ]
    return f"{zlib.crc32(repr(facts).encode()):x}"


def mark_as_made(action: Any) -> None:
    """Notes the state of a finished result, for `is_untouched`."""
    action.motionwright.as_made = _state(action)


def is_untouched(action: Any) -> bool:
    """Tells whether a result is just as it was made."""
    return action.motionwright.as_made == _state(action)


@contextmanager
def _replacing(obj: Any, earlier: Any, pointers: int) -> Iterator[None]:
    """For a block that gives the rig a new action. An `earlier` result that it plays goes, if nobody needs it.

    `pointers` is how many of the add-on's own settings hold that result.
    """
    is_spare = bool(earlier) and earlier == actions.action_of(obj) and not (earlier.use_fake_user or earlier.library)
    is_spare = is_spare and earlier.users <= 1 + pointers and is_untouched(earlier)
    yield
    action = obj.animation_data.action
    if is_spare:
        old, new = earlier.motionwright, action.motionwright
        new.original, new.original_slot = old.original, old.original_slot
        for field in ("unkeyed", "standing"):
            items = getattr(new, field)
            known = {item.name for item in items}
            for item in (item for item in getattr(old, field) if item.name not in known):
                saved = items.add()
                saved.name, saved.index, saved.value = item.name, item.index, item.value
        name = earlier.name
        bpy.data.actions.remove(earlier)
        action.name = name
    mark_as_made(action)


@contextmanager
def retargeted_from(source: Any, obj: Any) -> Iterator[None]:
    """Wraps the keying of a retarget. It replaces an earlier result from the same take that nobody has touched."""
    played: Any = [actions.action_of(source), *(strip.action for strip in actions.live_strips(source))]
    facts = [
        (action.name, tuple(action.frame_range), revisions.revision(action, actions.slot_for(source, action)))
        for action in played
        if action
    ]
    take = f"{zlib.crc32(repr((source.name, facts)).encode()):x}"
    earlier: Any = actions.action_of(obj)
    with _replacing(obj, earlier if earlier and earlier.motionwright.made_from == take else None, pointers=0):
        yield
    obj.animation_data.action.motionwright.made_from = take


def give(host: Take, clip: Clip, name: str, instead_of: Any = None) -> Work[None]:
    """Keys a clip into a new action. An earlier result that it comes `instead_of` goes, if nobody has touched it."""
    write = yield from keying(host, clip)
    with _replacing(host.rig.obj, instead_of, pointers=1):
        write(name)
