"""Follows renamed bones. A bone has no identity but its name, so it is known by where it rests. Imports no numpy."""

import re
import zlib
from collections.abc import Mapping, Sequence
from math import dist
from typing import Any

from bpy.utils import escape_identifier

from .curves import actions
from .stored.constraints import quietly

_BONE = re.compile(r'^pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def ends_of(bone: Any) -> tuple[float, ...]:
    return (*bone.head_local, *bone.tail_local)


def remember(obj: Any) -> None:
    known = obj.animation_data.action.motionwright.constraints.bones
    known.clear()
    for bone in obj.data.bones if obj.pose else ():
        item = known.add()
        item.name, item.ends = bone.name, ends_of(bone)


def _is_at(bone: Any, ends: Sequence[float]) -> bool:
    return dist(ends_of(bone), ends) <= 1e-4 * bone.length


def _new_names(known: Mapping[str, Sequence[float]], bones: Any) -> dict[str, str]:
    lost = [name for name, ends in known.items() if name not in bones or not _is_at(bones[name], ends)]
    free, found = [bone for bone in bones if bone.name not in known or bone.name in lost] if lost else [], {}
    for name in lost:
        if match := next((bone for bone in free if _is_at(bone, known[name])), None):
            free.remove(match)
            found[name] = match.name
    return found


def _path_with(path: str, names: Mapping[str, str]) -> str:
    escaped = {escape_identifier(old): escape_identifier(new) for old, new in names.items()}
    return _BONE.sub(lambda found: f'pose.bones["{escaped.get(found[1], found[1])}"]', path) if names else path


def paths_digest(curves: Sequence[Any], names: Mapping[str, str] | None = None) -> str:
    """Of which channels have curves, with some bones under other names."""
    return f"{sum(zlib.crc32(_path_with(curve.data_path, names or {}).encode()) for curve in curves):x}"


def follow(obj: Any) -> None:
    """Gives the constraints, the warp and their base the names that the bones have now."""
    action: Any = actions.action_of(obj)
    if action is None or action.library or not obj.pose or obj.mode == "EDIT":
        return
    record = action.motionwright
    settings, names = record.constraints, dict[str, str]()
    if record.armature == obj.data:
        names = _new_names({item.name: item.ends for item in settings.bones}, obj.data.bones)
    was_stale, changed = settings.is_stale(), bool(names)
    for item in settings.entries:
        now = {"bone": names.get(item.bone), "other_bone": names.get(item.other_bone)}
        if item.target and item.target.pose and item.subtarget and item.subtarget not in item.target.data.bones:
            now["subtarget"] = _new_names({item.subtarget: item.target_ends}, item.target.data.bones).get(
                item.subtarget
            )
        if any(now.values()):
            was_solved, changed = item.solved_for == item.digest(), True
            with quietly():
                for field, name in now.items():
                    setattr(item, field, name or getattr(item, field))
            item.solved_for = item.digest() if was_solved else ""
    if changed and not was_stale:
        settings.solved_for = settings.digest()
    if names:
        _follow_in_base(obj, record.warp, names)
        remember(obj)


def _follow_in_base(obj: Any, warp: Any, names: Mapping[str, str]) -> None:
    curves, (keys, _, paths) = actions.curves_of(obj), warp.signature.partition(" ")
    if not warp.base or paths != paths_digest(curves, {new: old for old, new in names.items()}):
        return
    if warp.base.users > 1:
        warp.base = warp.base.copy()
    for curve in actions.curves_in(warp.base, obj.animation_data.action.motionwright.slot or None):
        curve.data_path = _path_with(curve.data_path, names)
    for change in (change for key in warp.warp_keys for change in key.changes):
        change.name = names.get(change.name, change.name)
    warp.signature = f"{keys} {paths_digest(curves)}"
