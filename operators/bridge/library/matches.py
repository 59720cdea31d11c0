"""The takes that a search looks through, and spans of them as the scene stores them."""

from dataclasses import replace
from typing import NamedTuple

from bpy.types import Object

from ....core.errors import MotionError
from ....core.library.library import Entry, Library
from ....core.work import Work, stage
from ..curves import actions
from ..properties.library import LibraryItem
from ..properties.search import SpanItem
from ..scenes import scene_rate
from ..takes import other_takes
from ..takes.takes import Take
from . import library
from .library_takes import ActionTake, take_of

FEWEST_FRAMES, SHORTEST = 5, 0.1  # and seconds, that a span needs to be a motion


class Span(NamedTuple):
    """Some frames of a library's take."""

    entry: Entry
    start: int
    stop: int


def searched(obj: Object) -> Work[tuple[Library, int]]:
    """Returns the library with the rig's own take, whether that belongs to it or not, and which take that is."""
    if (action := actions.action_of(obj)) is None:
        raise MotionError(f'"{obj.name}" plays no action. Give it the take that has the motion to look for')
    own = yield from stage(library.open_entry(ActionTake(action, obj), False), 0, 0.1)
    found = empty_library()
    if any(item.is_used for item in library.settings().takes):
        found = yield from stage(library.open_library(), 0.1, 1)
    entries = {entry.key: entry for entry in found if entry.profile.kind == own.profile.kind}
    entries.setdefault(own.key, own)
    return replace(found, entries=list(entries.values())), list(entries).index(own.key)


def empty_library(host: Take | None = None) -> Library:
    """Returns a library with no takes. It shares the scene library's memory, and so can play any entry."""
    return Library([], scene_rate(), library.performer_of(host) if host else None, (), library.MEMORY)


def store_span(item: SpanItem, span: Span, stored: LibraryItem | None, obj: Object) -> None:
    """Writes a span into an item.

    `stored` is the library's item for the take. Without one, it is the action that a rig plays.
    """
    item.name = span.entry.name
    item.frame_start, item.frame_end = span.entry.own_frame(span.start), span.entry.own_frame(span.stop - 1)
    if stored is None:
        item.action, item.rig = actions.action_of(obj), obj
    else:
        item.uid = stored.uid
        item.action, item.rig = (None, None) if stored.filepath or stored.is_mirrored else (stored.action, stored.rig)


def open_span(item: SpanItem, opened: dict[tuple, Entry]) -> Work[Span]:
    """Reads a stored span. `opened` saves opening a take twice."""
    if (key := (item.uid, item.action)) not in opened:
        stored = next((own for own in library.settings().takes if item.uid and own.uid == item.uid), None)
        if stored:
            opened[key] = yield from library.open_entry(take_of(stored), stored.is_mirrored, stored)
        elif item.action:
            rig = item.rig if item.rig and item.rig.type == "ARMATURE" else other_takes.owner_of(item.action)
            opened[key] = yield from library.open_entry(ActionTake(item.action, rig), False)
        else:
            raise MotionError("its take is gone")
    entry = opened[key]
    first, last = entry.profile.span
    if item.frame_start != item.frame_end:
        first, last = max(entry.frame_at(item.frame_start), first), min(entry.frame_at(item.frame_end) + 1, last)
    if last - first < max(FEWEST_FRAMES, SHORTEST * entry.profile.fps):
        raise MotionError("its take no longer has those frames")
    return Span(entry, first, last)


def title(item: SpanItem) -> str:
    """Names a span by its take and its frames."""
    name = item.action.name if item.action else item.name
    return name if item.frame_start == item.frame_end else f"{name} {item.frame_start}-{item.frame_end}"
