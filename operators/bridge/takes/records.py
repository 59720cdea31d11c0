"""The take record on an action: its skeleton, rate and contacts."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ....core.clip import Clip, Marker
from ....core.contacts import Contact, Kind
from ....core.errors import MotionError
from ..curves import actions, revisions
from ..curves.channels import AT_REST
from ..live import entries
from ..properties import FORMAT_VERSION
from ..properties.constraints import quietly
from ..properties.take import KINDS, PARTS
from ..rigs.rigs import PlainRig
from ..scenes import scene_rate
from . import migrations, renames

_PART_NUMBERS, _KIND_NUMBERS = ({item[0]: item[-1] for item in items} for items in (PARTS, KINDS))


def check_version(record: Any, owner: str) -> None:
    if record.version > FORMAT_VERSION:
        raise MotionError(f'"{owner}" was saved by a newer Motionwright. Update the add-on to work on it')


def record_of(obj: Any) -> Any | None:
    """The record of what an object plays, if there is one for its slot."""
    action: Any = actions.action_of(obj)
    if action is None or not action.motionwright.version:
        return None
    check_version(action.motionwright, action.name)
    slot = actions.handle_of(action, action.motionwright.slot)
    return action.motionwright if slot in ("", actions.slot_of(obj)) else None


def describes_another_slot(obj: Any) -> bool:
    return bool(obj.animation_data.action.motionwright.version) and record_of(obj) is None


def rate_of(obj: Any) -> float:
    action: Any = actions.action_of(obj)
    return (action and action.motionwright.rate) or scene_rate()


def store_take(rig: PlainRig, clip: Clip) -> None:
    """Brings the record of the rig's action up to date with its keys."""
    obj, curves = rig.obj, actions.curves_of(rig.obj)
    record = obj.animation_data.action.motionwright
    renames.follow(obj)
    record.version, record.slot = FORMAT_VERSION, actions.slot_of(obj)
    record.armature, record.home = obj.data if obj.pose else None, rig.home.ravel()
    record.revision, record.fingerprint = revisions.revision(record.id_data, record.slot), ""
    renames.remember(obj)
    record.moves_object = any(curve.data_path in AT_REST and len(curve.keyframe_points) > 1 for curve in curves)
    if abs(clip.fps - scene_rate()) > 1e-3:
        record.rate = clip.fps
    # Contacts that the artist made stay, even if this edit had no use for them.
    if clip.contacts or not record.contacts_edited:
        store_contacts(record, clip.contacts, clip.start)
    obj.update_tag(refresh={"TIME"})


def store_timing(obj: Any, clip: Clip) -> None:
    """For a take that has new frames."""
    action = obj.animation_data.action
    action.motionwright.rate = clip.fps
    store_contacts(action.motionwright, clip.contacts, clip.start)
    if action.use_frame_range:
        action.frame_range = clip.start, clip.start + len(clip) - 1
    store_markers(action, clip)


def store_markers(action: Any, clip: Clip) -> None:
    for marker in list(action.pose_markers):
        action.pose_markers.remove(marker)
    for frame, name in clip.markers:
        action.pose_markers.new(name).frame = clip.start + frame


def markers(obj: Any, clip: Clip) -> tuple[Marker, ...]:
    action = actions.action_of(obj)
    return tuple(Marker(marker.frame - clip.start, marker.name) for marker in (action.pose_markers if action else ()))


def drop_live_edits(obj: Any) -> None:
    """The keys stay as they are, and become the base. Constraints that are in them stay listed, switched off."""
    record = obj.animation_data.action.motionwright
    with quietly():
        for item in record.constraints.entries:
            entries.retire(item, item.digest())
    record.constraints.moved_contacts.clear()
    record.constraints.solved_for, warp = "", record.warp
    base, warp.base = warp.base, None
    warp.warp_keys.clear()
    warp.revision = warp.signature = ""
    if base and not base.users:
        bpy.data.actions.remove(base)


def has_stale_contacts(obj: Any) -> bool:
    """Detected contacts go stale when the keys change by hand. The artist's own never do."""
    record = record_of(obj)
    if not (record and len(record.contacts)) or record.contacts_edited:
        return False
    action, slot = record.id_data, actions.slot_of(obj)
    if not record.revision:
        return record.fingerprint != migrations.old_fingerprint(actions.curves_in(action, slot))
    return not revisions.is_same_motion(record.revision, revisions.revision(action, slot))


def stored_contacts(obj: Any, clip: Clip) -> tuple[Contact, ...]:
    if (record := record_of(obj)) is None or has_stale_contacts(obj):
        return ()
    found = []
    for item in record.contacts:
        start, stop = max(item.frame_start - clip.start, 0), min(item.frame_end + 1 - clip.start, len(clip))
        if start < stop:
            found.append(Contact(start, stop, item.part, Kind(item.kind), tuple(item.place)))
    return tuple(found)


def store_contacts(record: Any, contacts: Sequence[Contact], start: int) -> None:
    rows = [
        (
            _PART_NUMBERS[contact.part],
            _KIND_NUMBERS[contact.kind.value],
            start + contact.start,
            start + contact.stop - 1,
        )
        for contact in contacts
    ]
    record.contacts.clear()
    for _ in rows:
        record.contacts.add()
    for name, column in zip(
        ("part", "kind", "frame_start", "frame_end"), np.array(rows, np.int32).reshape(-1, 4).T, strict=True
    ):
        record.contacts.foreach_set(name, column.copy())
    record.contacts.foreach_set("place", [value for contact in contacts for value in contact.place])
    record.active_contact = min(record.active_contact, max(len(rows) - 1, 0))
