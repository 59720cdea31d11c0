"""Follows renamed bones into the actions that a rig is not playing, and into their records. Imports no numpy.

Blender renames the curves of the playing action alone. A bone has no identity but its name, so it is known by where it
rests or, if it has moved too, by its place in the rig's list.
"""

import zlib
from array import array
from collections.abc import Mapping, Sequence
from math import dist
from typing import Any

import bpy

from ..curves import actions
from ..properties import FORMAT_VERSION
from ..properties.constraints import quietly


def ends_of(bone: Any) -> tuple[float, ...]:
    return (*bone.head_local, *bone.tail_local)


def _rig_digest(bones: Any) -> str:
    heads = array("f", bytes(12 * len(bones)))
    bones.foreach_get("head_local", heads)
    return f"{zlib.crc32(repr(bones.keys()).encode(), zlib.crc32(heads)):x}"


def _paths_digest(action: Any, slot: str) -> str:
    return f"{zlib.crc32(repr([curve.data_path for curve in actions.curves_in(action, slot or None)]).encode()):x}"


def remember(obj: Any) -> None:
    """Notes the names of the bones on the action that a rig plays."""
    action: Any = actions.action_of(obj)
    if action and obj.pose and not action.library:
        _note(action, actions.slot_of(obj), obj.data.bones)


def _note(action: Any, slot: str, bones: Any) -> None:
    record = action.motionwright
    record.known_paths = _paths_digest(action, slot)
    if record.known_rig != (digest := _rig_digest(bones)):
        record.known_rig = digest
        record.constraints.bones.clear()
        for bone in bones:
            item = record.constraints.bones.add()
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
    if len(known) == len(bones):
        for name, bone in zip(known, bones, strict=True):
            if name not in found and name not in bones and bone in free and bone.name not in known:
                found[name] = bone.name
    return {old: new for old, new in found.items() if old != new}


def follow(obj: Any) -> None:
    """Gives the rig's takes, their originals and their live edits the names that the bones have now."""
    if obj.library or obj.mode == "EDIT" or not obj.animation_data:
        return
    played: Any = actions.action_of(obj)
    if played and not played.library:
        _follow_targets(played.motionwright.constraints)
    if not obj.pose:
        return
    everything: Any = bpy.data.actions
    own = [action for action in everything if action.motionwright.armature == obj.data and not action.library]
    # A base is renamed along with the take that it belongs to.
    digest, done = _rig_digest(obj.data.bones), {action.motionwright.warp.base for action in own}
    for action in own:
        if action.motionwright.known_rig == digest or action == played or not _is_foreign(action, obj.data, True):
            _follow_history(action, obj, digest, done)


def _follow_history(action: Any, obj: Any, digest: str, done: set[Any]) -> None:
    """For a take, its original, and so on back."""
    slot, names = action.motionwright.slot, dict[str, str]()
    while action and action not in done and action.motionwright.version <= FORMAT_VERSION:
        done.add(action)
        record = action.motionwright
        if record.known_rig != digest:
            known = {item.name: item.ends for item in record.constraints.bones}
            names = _new_names(known, obj.data.bones) if known else names
            _rename(action, slot, names, obj)
            _note(action, slot, obj.data.bones)
        action, slot = record.original, record.original_slot
        if action and _is_foreign(action, obj.data, ask_users=bool(names)):
            if not names:
                return
            record.original = action = action.copy()
            action.use_fake_user, action.motionwright.armature = True, obj.data
            action.motionwright.known_rig, action.motionwright.known_paths = "", _paths_digest(action, slot)


def _is_foreign(action: Any, armature: Any, ask_users: bool) -> bool:
    """Whether an action is linked, or another skeleton needs it under the names that it has."""
    if action.library or action.motionwright.armature not in (None, armature):
        return True
    if not ask_users:
        return False
    users: Any = bpy.data.user_map(subset=[action])[action]
    rigs = {user.data for user in users if user.id_type == "OBJECT" and user.pose}
    return bool((rigs | {user.motionwright.armature for user in users if user.id_type == "ACTION"}) - {None, armature})


def _rename(action: Any, slot: str, names: Mapping[str, str], obj: Any) -> None:
    if not names:
        return
    from ..curves.revisions import revision

    record, warp = action.motionwright, action.motionwright.warp
    # If its paths are not as they were, Blender may have renamed them, and must not be undone where names were swapped.
    is_as_noted = record.known_paths == _paths_digest(action, slot)
    _rename_curves(action, slot, {old: new for old, new in names.items() if is_as_noted or old not in obj.data.bones})
    aside = obj.motionwright.saved_pose if obj.motionwright.set_aside == action else ()
    for item in (*record.unkeyed, *record.standing, *aside):
        item.name = actions.renamed_path(item.name, names)
    settings = record.constraints
    _rename_in_entries(
        settings,
        [{field: names.get(getattr(item, field)) for field in ("bone", "other_bone")} for item in settings.entries],
    )
    if warp.base:
        if warp.base.users > 1:
            warp.base = warp.base.copy()
        _rename_curves(warp.base, slot, names)
        for change in (change for key in warp.warp_keys for change in key.changes):
            change.name = names.get(change.name, change.name)
        if warp.revision == revision(action, slot or None, {new: old for old, new in names.items()}):
            warp.revision = revision(action, slot or None)


def _rename_curves(action: Any, slot: str, names: Mapping[str, str]) -> None:
    curves = actions.curves_in(action, slot or None)
    for curve in curves:
        if (path := actions.renamed_path(curve.data_path, names)) != curve.data_path:
            curve.data_path = path
    groups = {curve.group.name: curve.group for curve in curves if curve.group and curve.group.name in names}
    # In two steps, since names may have been swapped.
    for number, group in enumerate(groups.values()):
        group.name = f".{number}"
    for old, group in groups.items():
        group.name = names[old]


def _follow_targets(settings: Any) -> None:
    """For constraints that are after a bone of another rig."""
    changes: list[dict[str, str | None]] = []
    for item in settings.entries:
        is_lost = item.target and item.target.pose and item.subtarget and item.subtarget not in item.target.data.bones
        names = _new_names({item.subtarget: item.target_ends}, item.target.data.bones) if is_lost else {}
        changes.append({"subtarget": names.get(item.subtarget)})
    _rename_in_entries(settings, changes)


def _rename_in_entries(settings: Any, changes: Sequence[Mapping[str, str | None]]) -> None:
    """With a new name, or None, for some fields of each constraint. What was solved stays so."""
    if not any(name for change in changes for name in change.values()):
        return
    was_stale = settings.is_stale()
    for item, change in zip(settings.entries, changes, strict=True):
        was_solved = item.solved_for == item.digest()
        with quietly():
            for field, name in change.items():
                setattr(item, field, name or getattr(item, field))
        if was_solved:
            item.solved_for = item.digest()
    if not was_stale:
        settings.solved_for = settings.digest()
