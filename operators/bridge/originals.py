"""Keeps the artist's original: edits go to a copy, and either can be shown again. Imports no numpy."""

import re
from collections.abc import Iterable
from typing import Any

import bpy

from . import actions


def why_not_editable(obj: Any) -> str:
    """Empty when keys can be written, and would show as written."""
    data = obj.animation_data
    if obj.library:
        return f'"{obj.name}" is linked. Use Object > Library Override > Make, then try again'
    if obj.mode == "EDIT":
        return "Leave Edit Mode first"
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
    _take_over(obj, bpy.data.actions.new(name))


def start_edit(obj: Any) -> None:
    """See to it that the object plays an action that may be changed."""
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


def _is_used_elsewhere(action: Any) -> bool:
    return action.users - action.use_fake_user > 1


def _take_over(obj: Any, action: Any) -> None:
    earlier: Any = actions.action_of(obj)
    record, slot = action.motionwright, actions.slot_of(obj)
    record.original, record.original_slot, record.replaces = earlier, slot, True
    record.unkeyed.clear()
    if earlier and not earlier.library:
        earlier.use_fake_user = True
    actions.assign(obj, action, slot)


def remember_unkeyed(obj: Any, paths: Iterable[str]) -> None:
    """Keys overwrite a channel's own value, and the original may have no keys there to bring it back."""
    record = obj.animation_data.action.motionwright
    known = {item.name for item in record.unkeyed}
    if record.original:
        known |= {curve.data_path for curve in actions.curves_in(record.original, record.original_slot or None)}
    for path in set(paths) - known:
        value = obj.path_resolve(path)
        for index, number in enumerate(value) if hasattr(value, "__len__") else [(-1, value)]:
            item = record.unkeyed.add()
            item.name, item.index, item.value = path, index, number


def can_go_back(obj: Any) -> bool:
    action: Any = actions.action_of(obj)
    return bool(obj.motionwright.set_aside or (action and action.motionwright.replaces))


def show_original(obj: Any) -> None:
    edited = obj.animation_data.action
    record = edited.motionwright
    obj.motionwright.set_aside, obj.motionwright.set_aside_slot = edited, actions.slot_of(obj)
    actions.assign(obj, record.original, record.original_slot)
    for item in record.unkeyed:
        _set_value(obj, item.name, item.index, item.value)
    obj.update_tag()


def show_edit(obj: Any) -> None:
    actions.assign(obj, obj.motionwright.set_aside, obj.motionwright.set_aside_slot)
    obj.motionwright.set_aside = None


def go_back(obj: Any) -> str:
    """Play the original for good. The edit stays in the file; its name is returned."""
    if not obj.motionwright.set_aside:
        show_original(obj)
    edited, obj.motionwright.set_aside = obj.motionwright.set_aside, None
    edited.use_fake_user = True
    return edited.name


def _set_value(obj: Any, path: str, index: int, value: float) -> None:
    owner, custom = re.fullmatch(r'(.*?)(?:\["((?:[^"\\]|\\.)*)"\])?', path).groups()  # type: ignore[union-attr]
    try:
        found = obj.path_resolve(owner)
    except ValueError:  # the bone was renamed or deleted since
        return
    if custom is None:
        found[index] = value
    else:
        found[custom] = type(found[custom])(value)
