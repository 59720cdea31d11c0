"""Where snap-together clips go: into actions and a JSON description, in place of a rig's earlier export."""

import json
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import bpy
from bpy.types import Action, Object, Text

from ....core.errors import MotionError
from ..bodies import characters
from ..properties.access import armature_of, take_record
from ..takes.new_takes import is_untouched, mark_as_made
from .target_rigs import Writer, set_aside

_TEXT, _STAMP = "clips.json", "motionwright_clips"


def export(
    obj: Object, writers: Sequence[tuple[str, Writer]], describe: Callable[[list[str]], dict], path: Path | None
) -> tuple[list[str], str]:
    """Writes each titled clip, and the description. Returns the actions' names, and where the description is."""
    spare, made, earlier, names = [action for action in bpy.data.actions if _is_spare(action, obj)], [], [], []
    for title, write in writers:
        with characters.preserving_action(obj):
            made.append(action := write(title))
        set_aside(action)
        old = next((old for old in spare if _is_named(old, title) and old not in earlier), None)
        earlier += [old] if old else []
        names.append((old or action).name)
    text = json.dumps(describe(names), indent=2, ensure_ascii=False) + "\n"
    try:
        where = _into_file(text, path) if path else _into_text(text, obj)
    except OSError as error:
        bpy.data.batch_remove(made)
        raise MotionError(f'"{path}" cannot be written: {error.strerror}') from None
    bpy.data.batch_remove(earlier)
    for action, name in zip(made, names, strict=True):
        action.name = name
        mark_as_made(action)
    return names, where


def _is_named(block: Action, title: str) -> bool:
    return re.sub(r"\.\d{3,}$", "", block.name) == title


def _is_spare(action: Action, obj: Object) -> bool:
    """An earlier clip of this rig gives way, unless it was changed or is in use."""
    is_unused = action.name.startswith("Snap ") and action.users <= action.use_fake_user
    return is_unused and take_record(action).armature == obj.data and is_untouched(action)


def _into_file(text: str, path: Path) -> str:
    path.write_text(text, encoding="utf-8")
    return f'"{path.name}"'


def _into_text(text: str, obj: Object) -> str:
    def stamp(block: Text) -> str:
        return f"{armature_of(obj).name} {zlib.crc32(block.as_string().encode()):x}"

    earlier = (own for own in bpy.data.texts if not own.library and own.get(_STAMP) == stamp(own))
    block = next(earlier, None) or bpy.data.texts.new(_TEXT)
    block.from_string(text)
    block[_STAMP] = stamp(block)
    return f'the text "{block.name}"'
