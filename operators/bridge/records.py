"""The take record on an action: its skeleton, rate and contacts."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.clip import Clip
from ...core.contacts import Contact, Kind
from ...core.errors import MotionError
from . import actions, keys
from .rigs import PlainRig
from .stored import FORMAT_VERSION, KINDS, PARTS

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
    return action.motionwright if action.motionwright.slot in ("", actions.slot_of(obj)) else None


def describe(rig: PlainRig) -> Any:
    """Bring the record of the rig's action up to date with its keys, and return it."""
    action: Any = actions.action_of(rig.obj)
    record = action.motionwright
    record.version, record.slot = FORMAT_VERSION, actions.slot_of(rig.obj)
    record.armature, record.home = rig.obj.data if rig.obj.pose else None, rig.home.ravel()
    record.fingerprint = keys.fingerprint(actions.curves_of(rig.obj))
    return record


def stored_contacts(obj: Any, clip: Clip) -> tuple[Contact, ...]:
    """Detected contacts go stale when the keys change by hand; the artist's own are always kept."""
    record = record_of(obj)
    if not (record and len(record.contacts)):
        return ()
    if not record.contacts_edited and record.fingerprint != keys.fingerprint(actions.curves_of(obj)):
        return ()
    found = []
    for item in record.contacts:
        start, stop = max(item.frame_start - clip.start, 0), min(item.frame_end + 1 - clip.start, len(clip))
        if start < stop:
            found.append(Contact(start, stop, item.part, Kind(item.kind)))
    return tuple(found)


def store_contacts(record: Any, contacts: Iterable[Contact], start: int) -> None:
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
    record.active_contact = min(record.active_contact, max(len(rows) - 1, 0))
