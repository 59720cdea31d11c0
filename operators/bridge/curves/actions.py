"""Actions and their curves, the same on legacy and on slotted actions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

SLOTTED = bpy.app.version >= (4, 4)


def action_of(obj: Any) -> Action | None:
    return obj.animation_data.action if obj and obj.animation_data else None


def slot_of(obj: Any) -> str:
    """The identifier of the slot that an object plays; empty before Blender 4.4."""
    slot = obj.animation_data.action_slot if SLOTTED and obj.animation_data else None
    return slot.identifier if slot else ""


def curves_in(action: Any, slot: str | None = None) -> list[FCurve]:
    """The curves of one slot or, with none named, of the slot that has the most."""
    if not SLOTTED:
        return list(action.fcurves)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    bags = [bag for bag in bags if slot is None or bag.slot.identifier == slot]
    return list(max(bags, key=lambda bag: len(bag.fcurves)).fcurves) if bags else []


def all_curves(action: Any) -> list[FCurve]:
    return (
        [curve for slot in action.slots for curve in curves_in(action, slot.identifier)]
        if SLOTTED
        else curves_in(action)
    )


def curves_of(obj: Any) -> list[FCurve]:
    action = action_of(obj)
    return curves_in(action, slot_of(obj)) if action else []


def assign(obj: Any, action: Action | None, slot: str = "") -> None:
    """Make an object play an action. Blender alone leaves the slot empty for an action made for another object."""
    data = obj.animation_data_create()
    data.action = action
    if SLOTTED and action:
        suitable = list(data.action_suitable_slots)
        wanted = next((option for option in suitable if option.identifier == slot), None)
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


def plays(curve: FCurve) -> bool:
    return not (curve.mute or (curve.group and curve.group.mute)) and not curve.is_empty


def key_range(curves: list[FCurve]) -> range:
    ranges = [curve.range() for curve in curves if plays(curve)]
    return range(round(min(r[0] for r in ranges)), round(max(r[1] for r in ranges)) + 1) if ranges else range(0)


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
