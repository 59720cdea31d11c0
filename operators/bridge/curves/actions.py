"""Actions and their curves, the same on legacy and on slotted actions."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object
from bpy.utils import escape_identifier

SLOTTED = bpy.app.version >= (4, 4)
# Exporters take every action whose curves fit the rig, whatever its name. With this before their paths, none fit.
_HIDDEN = "motionwright_hidden."
_BONE = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def action_of(obj: Any) -> Action | None:
    return obj.animation_data.action if obj and obj.animation_data else None


def slot_of(obj: Any) -> str:
    """Returns the handle of the slot that an object plays, which survives renaming and copying. Empty before 4.4."""
    slot = obj.animation_data.action_slot if SLOTTED and obj.animation_data else None
    return str(slot.handle) if slot else ""


def handle_of(action: Any, slot: str) -> str:
    """Returns the handle for a stored slot. Versions up to 0.3.0 stored its identifier, which may have changed."""
    if not (SLOTTED and action and slot[:1].isalpha()):
        return slot
    found = [own for own in action.slots if own.identifier == slot or len(action.slots) == 1]
    return str(found[0].handle) if found else slot


def slot_for(obj: Any, action: Any) -> str:
    """Returns the slot of any action that is meant for an object."""
    if not SLOTTED or (action == action_of(obj) and slot_of(obj)):
        return slot_of(obj)
    played = obj.animation_data and obj.animation_data.action_slot
    recorded = handle_of(action, action.motionwright.slot) if action.motionwright.armature == obj.data else ""

    def suitability(slot: Any) -> tuple[bool, bool, bool, int]:
        is_namesake = slot.name_display == obj.name or bool(played and played.identifier == slot.identifier)
        curves = curves_in(action, str(slot.handle))
        return slot.target_id_type == obj.id_type, str(slot.handle) == recorded, is_namesake, len(curves)

    if len(action.slots) > 1:
        return str(max(action.slots, key=suitability).handle)
    return str(action.slots[0].handle) if action.slots else ""


def _bags(action: Any) -> list[Any]:
    """The owners of `fcurves` and `groups`."""
    if not SLOTTED:
        return [action]
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def curves_in(action: Any, slot: str | None = None) -> list[FCurve]:
    """The curves of one slot or, with none named, of the slot that has the most."""
    bags = _bags(action)
    if SLOTTED and slot is not None:
        bags = [bag for bag in bags if str(bag.slot_handle) == handle_of(action, slot)]
    return list(max(bags, key=lambda bag: len(bag.fcurves)).fcurves) if bags else []


def all_curves(action: Any) -> list[FCurve]:
    return [curve for bag in _bags(action) for curve in bag.fcurves]


def is_keyed_anywhere(path: str, index: int) -> bool:
    """Tells whether any action of the file has a curve for a channel."""
    return any(bag.fcurves.find(path, index=index) for action in bpy.data.actions for bag in _bags(action))


def hide(action: Action) -> None:
    """Keeps a working action out of exports. It no longer plays, and `path_of` gives its channels."""
    for curve in all_curves(action):
        if not curve.data_path.startswith(_HIDDEN):
            curve.data_path = _HIDDEN + curve.data_path


def path_of(curve: FCurve) -> str:
    """Returns the data path that a curve is for, even in a hidden action."""
    return curve.data_path.removeprefix(_HIDDEN)


def renamed_path(path: str, names: Mapping[str, str]) -> str:
    """Returns a data path with its bone under the name that `names` gives it."""
    if not names:
        return path
    escaped = {escape_identifier(old): escape_identifier(new) for old, new in names.items()}
    return _BONE.sub(lambda found: f'pose.bones["{escaped.get(found[1], found[1])}"]', path, count=1)


def curves_of(obj: Any) -> list[FCurve]:
    action = action_of(obj)
    return curves_in(action, slot_of(obj)) if action else []


def assign(obj: Any, action: Action | None, slot: str = "") -> None:
    """Make an object play an action. Blender alone leaves the slot empty for an action made for another object."""
    data = obj.animation_data_create()
    data.action = action
    if SLOTTED and action:
        suitable = list(data.action_suitable_slots)
        wanted = next((option for option in suitable if str(option.handle) == handle_of(action, slot)), None)
        data.action_slot = wanted or data.action_slot or next(iter(suitable), None)


def curve_store(obj: Any) -> Any:
    """The owner of `fcurves` and `groups` for the object's action, made if need be."""
    data = obj.animation_data
    action = data.action
    if not SLOTTED:
        return action
    if data.action_slot is None:
        data.action_slot = action.slots.new(obj.id_type, obj.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(data.action_slot, ensure=True)


@contextmanager
def playing(obj: Any, action: Action | None, slot: str = "") -> Iterator[None]:
    """Lend an object another action."""
    had_data, before, before_slot = obj.animation_data is not None, action_of(obj), slot_of(obj)
    assign(obj, action, slot)
    try:
        yield
    finally:
        assign(obj, before, before_slot)
        if not had_data:
            obj.animation_data_clear()


def live_strips(obj: Object) -> list[bpy.types.NlaStrip]:
    """The NLA strips that add to what an object does."""
    data = obj.animation_data
    if not (data and data.use_nla):
        return []
    tracks = [track for track in data.nla_tracks if track.is_solo] or [t for t in data.nla_tracks if not t.mute]
    return [strip for track in tracks for strip in track.strips if not strip.mute]


def is_muted(curve: FCurve) -> bool:
    return curve.mute or bool((group := curve.group) and group.mute)


def plays(curve: FCurve) -> bool:
    return not (is_muted(curve) or curve.is_empty)


def key_ends(curves: list[FCurve]) -> tuple[float, float]:
    """Returns the times of the first and the last key of curves that play. With none, they span no frame."""
    ranges = [curve.range() for curve in curves if plays(curve)]
    return (min(ends[0] for ends in ranges), max(ends[1] for ends in ranges)) if ranges else (0, -1)


def key_range(curves: list[FCurve]) -> range:
    """Returns the whole frames that are nearest to the keys."""
    first, last = key_ends(curves)
    return range(round(first), round(last) + 1)


def count_keys(obj: Any) -> int:
    return sum(len(curve.keyframe_points) for curve in curves_of(obj))


def fits(action: Any, obj: Any) -> bool:
    """Whether an action mostly moves bones which this rig has."""
    paths = {curve.data_path.rpartition(".")[0] for curve in curves_in(action) if curve.data_path.startswith("pose.")}
    return bool(paths) and len(paths & {bone.path_from_id() for bone in obj.pose.bones}) >= 0.9 * len(paths)


def fitting(obj: Any) -> list[Action]:
    return [action for action in bpy.data.actions if not action.name.startswith(".") and fits(action, obj)]


def add_muted_track(obj: Any, action: Action) -> None:
    track = obj.animation_data_create().nla_tracks.new()
    track.name, track.mute = action.name, True
    strip = track.strips.new(action.name, round(action.frame_range[0]), action)
    if SLOTTED and strip.action_slot is None:
        strip.action_slot = action.slots[0]
