"""Keeps the artist's original: edits go to a copy, and either can be shown again. Imports no numpy."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy

from ..curves import actions
from . import renames

_TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def why_not_editable(obj: Any) -> str:
    """Empty when keys can be written, and would show as written."""
    data = obj.animation_data
    if obj.library:
        return f'"{obj.name}" is linked. Use Object > Library Override > Make, then try again'
    if obj.mode == "EDIT":
        return "Leave Edit Mode first"
    if obj.motionwright.is_matching:
        return "The matched pose is being shown. Keep or discard it first"
    if obj.motionwright.set_aside:
        return "The original is being shown. Switch Compare off first"
    if data and data.use_tweak_mode:
        return "Leave the NLA's Tweak Mode first"
    if data and (data.action_blend_type != "REPLACE" or data.action_influence < 1):
        return f'The action of "{obj.name}" is mixed with the NLA. Set its Blending to Replace and Influence to 1'
    if data and data.use_nla and any(track.is_solo for track in data.nla_tracks):
        return "An NLA track is soloed, so the action cannot play. Switch its star off first"
    return ""


def start_new(obj: Any, name: str) -> None:
    """Give the object an empty action, and keep the one that it had."""
    renames.follow(obj)
    _take_over(obj, bpy.data.actions.new(name))


def start_edit(obj: Any) -> None:
    """See to it that the object plays an action that may be changed."""
    renames.follow(obj)
    action: Any = actions.action_of(obj)
    if action is None:
        start_new(obj, f"{obj.name} Edit")
    elif not action.motionwright.is_working_copy or action.library or _is_used_elsewhere(action):
        copy = action.copy()
        copy.name, copy.use_fake_user = re.sub(r"( Edit)?(\.\d+)?$", " Edit", action.name, count=1), False
        copy.asset_clear()
        _take_over(obj, copy)
    else:
        return
    obj.animation_data.action.motionwright.is_working_copy = True


def start_companion_edit(obj: Any, owner: Any) -> None:
    """As `start_edit`, for data that keeps time with the object. It is shown and put back with the object's take."""
    companions, action = obj.animation_data.action.motionwright.companions, owner.animation_data.action
    if not any(item.owner == owner and item.edited == action for item in companions):
        item = companions.add()
        item.owner, item.original, item.slot, item.edited = owner, action, actions.slot_of(owner), action.copy()
        action.use_fake_user, item.edited.use_fake_user = True, False
        actions.assign(owner, item.edited, item.slot)


def _is_used_elsewhere(action: Any) -> bool:
    return action.users - action.use_fake_user > 1


def _take_over(obj: Any, action: Any) -> None:
    earlier: Any = actions.action_of(obj)
    record, slot = action.motionwright, actions.slot_of(obj)
    record.original, record.original_slot, record.replaces = earlier, slot, True
    record.unkeyed.clear()
    record.companions.clear()
    record.as_made = record.made_from = ""
    record.standing.clear()
    keyed = _channels(actions.curves_of(obj))
    save_values(obj, record.standing, [path for path in _posed(obj) if not _is_keyed(obj, path, keyed)])
    renames.remember(obj)
    if earlier and not earlier.library:
        earlier.use_fake_user = True
    actions.assign(obj, action, slot)


def _channels(curves: Iterable[Any]) -> Counter[str]:
    """How many components of each data path play."""
    return Counter(curve.data_path for curve in curves if actions.plays(curve))


def _is_keyed(obj: Any, path: str, keyed: Counter[str]) -> bool:
    """In all its components."""
    value = obj.path_resolve(path)
    return keyed[path] >= (len(value) if hasattr(value, "__len__") else 1)


def _at_rest(name: str) -> tuple[float, ...]:
    prop: Any = bpy.types.PoseBone.bl_rna.properties[name]
    return tuple(prop.default_array)


def _posed(obj: Any) -> list[str]:
    """The data paths of the object's own transform, and of the bones' channels that are not at rest."""
    rests, bones = {name: _at_rest(name) for name in _TRANSFORMS}, obj.pose.bones if obj.pose else ()
    posed = [bone.path_from_id(name) for bone in bones for name in rests if tuple(getattr(bone, name)) != rests[name]]
    return [*_TRANSFORMS, *posed]


def _transforms_left(obj: Any, leaving: Counter[str], coming: Counter[str]) -> list[str]:
    """The transforms that one action moves, and that another would leave wherever that took them."""
    found = []
    for path in leaving:
        if path.rpartition(".")[2] in _TRANSFORMS:
            with suppress(ValueError):  # the rig has no such bone
                if not _is_keyed(obj, path, coming):
                    found.append(path)
    return found


def _original_channels(record: Any) -> Counter[str]:
    return _channels(actions.curves_in(record.original, record.original_slot or None) if record.original else ())


def remember_unkeyed(obj: Any, paths: Iterable[str]) -> None:
    """Keys overwrite a channel's own value, and the original may have no keys there to bring it back."""
    record = obj.animation_data.action.motionwright
    known = {item.name for item in record.unkeyed}
    if record.standing:  # which has the earlier value of a transform that the artist has keyed since
        known |= {path for path in _channels(actions.curves_of(obj)) if path.rpartition(".")[2] in _TRANSFORMS}
    keyed = _original_channels(record)
    save_values(obj, record.unkeyed, [path for path in set(paths) - known if not _is_keyed(obj, path, keyed)])


def save_values(obj: Any, saved: Any, paths: Iterable[str]) -> None:
    for path in paths:
        value = obj.path_resolve(path)
        for index, number in enumerate(value) if hasattr(value, "__len__") else [(-1, value)]:
            item = saved.add()
            item.name, item.index, item.value = path, index, number


def restore_values(obj: Any, saved: Any) -> None:
    for item in saved:
        path, custom = re.fullmatch(r'(.*?)(?:\["((?:[^"\\]|\\.)*)"\])?', item.name).groups()
        try:
            found = obj.path_resolve(path, False)
        except ValueError:  # the bone was renamed or deleted since
            continue
        if custom is not None:
            found[custom] = type(found[custom])(item.value)
        elif item.index < 0:
            owner, _, name = path.rpartition(".")
            setattr(obj.path_resolve(owner), name, bool(item.value))
        else:
            found[item.index] = item.value
    obj.update_tag()


def can_go_back(obj: Any) -> bool:
    action: Any = actions.action_of(obj)
    return not obj.motionwright.is_matching and bool(
        obj.motionwright.set_aside or (action and action.motionwright.replaces)
    )


def show_original(obj: Any) -> None:
    """Plays the original. What only the edit has keys for stands as it did before."""
    renames.follow(obj)
    renames.remember(obj)
    edited = obj.animation_data.action
    record, aside = edited.motionwright, obj.motionwright
    ours, theirs = _channels(actions.curves_of(obj)), _original_channels(record)
    aside.set_aside, aside.set_aside_slot = edited, actions.slot_of(obj)
    aside.saved_pose.clear()
    save_values(obj, aside.saved_pose, _transforms_left(obj, theirs, ours))
    actions.assign(obj, record.original, record.original_slot)
    left = set(_transforms_left(obj, ours, theirs))
    for path in left.difference(_TRANSFORMS):
        obj.path_resolve(path, False)[:] = _at_rest(path.rpartition(".")[2])
    restore_values(obj, [*(item for item in record.standing if item.name in left), *record.unkeyed])
    for item in (item for item in record.companions if item.owner):
        actions.assign(item.owner, item.original, item.slot)


def show_edit(obj: Any) -> None:
    """Plays the take that was set aside, in the pose that it had."""
    renames.follow(obj)
    renames.remember(obj)
    edited, obj.motionwright.set_aside = obj.motionwright.set_aside, None
    actions.assign(obj, edited, obj.motionwright.set_aside_slot)
    restore_values(obj, obj.motionwright.saved_pose)
    obj.motionwright.saved_pose.clear()
    for item in (item for item in edited.motionwright.companions if item.owner):
        actions.assign(item.owner, item.edited, item.slot)


def go_back(obj: Any) -> str:
    """Play the original for good. The edit stays in the file; its name is returned."""
    if not obj.motionwright.set_aside:
        show_original(obj)
    edited, obj.motionwright.set_aside = obj.motionwright.set_aside, None
    obj.motionwright.saved_pose.clear()
    edited.use_fake_user = True
    return edited.name
