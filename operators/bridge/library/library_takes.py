"""Where a library's take comes from: an action, or a file of which the scene keeps a compact copy."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object, Text

from ....core.errors import MotionError
from ....core.feet.detection import with_contacts
from ....core.library.packing import packed, unpacked
from ....core.library.profiles import Motion
from ....core.work import Work, finish
from .. import notes
from ..curves import actions, revisions
from ..io import files
from ..properties.access import armature_of, rig_record, take_record
from ..properties.library import LibraryItem
from ..scenes import scene_rate
from ..takes import other_takes, records

_DATA = "motionwright_take"
POSE = 4  # frames; an action that has no more is a pose, not a take


class ActionTake:
    """A take that is an action on a rig. `fingerprint` changes with all that bears on its motion."""

    def __init__(self, action: Action, rig: Object) -> None:
        self.action, self.rig, self.name = action, rig, action.name
        record, stored, bones = take_record(action), rig_record(rig), armature_of(rig).bones
        records.check_version(record, action.name)
        facts = [
            revisions.cached_revision(action, actions.slot_for(rig, action)),
            record.rate or round(scene_rate(), 3),
            *([] if record.ground == stored.up == "AUTO" else [record.ground, stored.up]),
            action.frame_range[:] if action.use_frame_range else (),
            [(c.part, c.kind, c.frame_start, c.frame_end) for c in record.contacts] if record.contacts_edited else (),
            [(row.name, row.bone) for row in stored.bone_map if row.is_chosen],
        ]
        rest = np.empty(16 * len(bones), np.float32)
        bones.foreach_get("matrix_local", rest)
        self.fingerprint = f"{facts[0]}-{zlib.crc32(repr(facts).encode(), zlib.crc32(rest.tobytes())):x}"

    def read(self) -> Work[Motion]:
        """Reads the motion from the action's curves."""
        take = yield from other_takes.open_action(self.action, self.rig)
        if take.clip.fps != take.stated_rate:
            notes.add(f'"{self.action.name}" seems to be {take.clip.fps:.4g} fps. If so, press Match Frame Rate on it')
        return Motion(take.as_stated(take.clip), take.known_body)


class PackedTake:
    """A take from a file. `data` is its compact form, and `fingerprint` that of the file."""

    def __init__(self, path: Path, index: int, name: str, fingerprint: str, data: bytes | Text) -> None:
        self.path, self.index, self.name, self.fingerprint, self._data = path, index, name, fingerprint, data

    def read(self) -> Work[Motion]:
        """Unpacks the motion."""
        yield 0
        return unpacked(self._data if isinstance(self._data, bytes) else bytes(self._data.get(_DATA, b"")))

    def holder(self) -> Text:
        """Returns the data block that keeps the copy. On the scene itself, Blender would copy it with every change."""
        if isinstance(self._data, bytes):
            text = bpy.data.texts.new(f".{self.name}")
            text[_DATA], text.use_fake_user, self._data = self._data, False, text
        return self._data


def take_of(item: LibraryItem) -> ActionTake | PackedTake:
    """Returns an item's take. A file that has changed is read again; for one that is gone, the copy serves."""
    if not item.filepath:
        if item.action is None:
            raise MotionError("its action was deleted. Remove it from the library")
        has_rig = item.rig and item.rig.type == "ARMATURE"
        return ActionTake(item.action, item.rig if has_rig else other_takes.owner_of(item.action))
    path = Path(bpy.path.abspath(item.filepath))
    stamp = _stamp(path)
    if item.packed and stamp in ("", item.fingerprint):
        return PackedTake(path, item.file_take, item.name, item.fingerprint, item.packed)
    if not stamp:
        raise MotionError("its file is gone. Remove it from the library, or put the file back")
    if found := [take for take in takes_in_file(path) if take.index == item.file_take]:
        return found[0]
    raise MotionError("its file no longer has that take. Remove it from the library")


def takes_in_file(path: Path) -> list[PackedTake]:
    """Reads every take of a file."""
    stamp = _stamp(path)
    return [PackedTake(path, index, name, stamp, data) for index, name, data in _read_file(path, stamp)]


@lru_cache(maxsize=8)
def _read_file(path: Path, _stamp: str) -> list[tuple[int, str, bytes]]:
    with files.borrowed(path) as imported:
        return list(_packed_takes(imported))


def _packed_takes(imported: files.Imported) -> Iterator[tuple[int, str, bytes]]:
    rig, stem = imported.rig, imported.path.stem
    found = [
        a for a in imported.actions if actions.fits(a, rig) and len(actions.key_range(actions.curves_in(a))) > POSE
    ]
    if not found:
        raise MotionError(f'"{imported.path.name}" has no animation')
    for index, action in enumerate(found):
        take = finish(other_takes.open_action(action, rig))
        assert take.bone_map
        data = packed(with_contacts(take.clip, take.known_body), take.bone_map.bones)
        yield index, stem if len(found) == 1 else f"{stem} {action.name}", data


def _stamp(path: Path) -> str:
    try:
        facts = path.stat()
        return _checksum(path, facts.st_size, facts.st_mtime_ns)
    except OSError:
        return ""


@lru_cache(maxsize=10_000)
def _checksum(path: Path, size: int, _changed: int) -> str:
    """Of the contents, so that a copied project is not read again."""
    return f"{size:x}-{zlib.crc32(path.read_bytes()):x}"
