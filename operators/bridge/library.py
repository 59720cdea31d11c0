"""The scene's library of takes. What is worked out of each is kept until the take changes, and is never saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...core.errors import MotionError
from ...core.library.labels import Label, suggested, tidy
from ...core.library.library import MOST_BYTES, MOST_FRAMES, Entry, Library
from ...core.library.memory import Memory
from ...core.library.performer import Performer
from ...core.library.profiles import Profile
from ...core.work import Work, stage
from . import characters, fits, other_takes
from .library_takes import ActionTake, FileTake, take_of
from .scenes import scene_rate
from .stored.library import LIBRARY_VERSION, name_of
from .takes import Take

MEMORY = Memory(MOST_BYTES)
_measures: dict[str, tuple[Profile, int, float]] = {}


def settings() -> Any:
    scene: Any = bpy.context.scene
    if scene.motionwright.library.version > LIBRARY_VERSION:
        raise MotionError("The library was saved by a newer Motionwright. Update the add-on to work on it")
    return scene.motionwright.library


def forget() -> None:
    MEMORY.clear()
    _measures.clear()


def open_library(host: Take | None = None, only: Sequence[Any] = ()) -> Work[Library]:
    """The takes in use, or `only` some items, at the scene's rate and with the host as performer. It changes nothing.

    Its entries read from Blender's data, so it lasts for one operator. Their keys and profiles last for longer.
    """
    items = only or [item for item in settings().takes if item.is_used]
    if not items:
        raise MotionError("The library is empty. Add takes to it in the Library panel")
    entries, left_out, frames = [], [], 0
    for index, item in enumerate(items):
        try:
            work = open_entry(take_of(item), item.is_mirrored, item)
            entries.append((yield from stage(work, index / len(items), (index + 1) / len(items))))
        except MotionError as error:
            left_out.append((name_of(item), str(error)))
            continue
        if (frames := frames + len(entries[-1])) > MOST_FRAMES:
            raise MotionError(f"The library has over {MOST_FRAMES:,} frames, which is the limit. Untick some takes")
    for key in (
        _measures.keys() - {entry.key for entry in entries} if len(_measures) > 2 * len(settings().takes) else ()
    ):
        del _measures[key]
    kinds = Counter(entry.profile.kind for entry in entries)
    fitting = (kind for kind, _ in kinds.most_common() if not host or ("paws" in kind) == host.known_body.is_quadruped)
    kind = next(fitting, None)
    left_out += [(entry.name, "its body has other limbs") for entry in entries if entry.profile.kind != kind]
    entries = [entry for entry in entries if entry.profile.kind == kind]
    firsts = {entry.key: entry for entry in reversed(entries)}
    left_out += [(e.name, f'it is the same as "{firsts[e.key].name}"') for e in entries if firsts[e.key] is not e]
    entries = [entry for entry in entries if firsts[entry.key] is entry]
    if not entries:
        raise MotionError('No take of the library can be used. "{}": {}'.format(*left_out[0]))
    return Library(entries, scene_rate(), performer_of(host) if host else None, left_out, MEMORY)


def performer_of(host: Take) -> Performer:
    return Performer(host.known_body, other_takes.rest_of(host), repr(fits.corrections(host.rig.obj)))


def open_entry(take: ActionTake | FileTake, is_mirrored: bool, item: Any = None) -> Work[Entry]:
    """With an item's labels, unless they are only suggestions for a take that has changed since."""
    fps, key = scene_rate(), _key(take.fingerprint, getattr(take, "index", 0), is_mirrored)
    yield 0
    if key not in _measures:
        made = yield from take.read()
        motion = made.prepared(fps, is_mirrored)
        _measures[key] = Profile.of(motion), motion.clip.start, made.clip.fps / fps
        MEMORY.keep(key, motion, motion.clip)
    profile, first, step = _measures[key]
    name = name_of(item) if item else take.name + " Mirrored" * is_mirrored
    entry = Entry(key, name, profile, take.read, (), is_mirrored, first, step, item.uid if item else 0)
    if item is None or (item.fingerprint != take.fingerprint and item.suggested_labels == _digest(item)):
        return replace(entry, labels=suggested(profile))
    spans = [(tidy(own.name), sorted(map(entry.frame_at, (own.frame_start, own.frame_end)))) for own in item.labels]
    return replace(entry, labels=[Label(word, start, end + 1) for word, (start, end) in spans if word])


def _key(fingerprint: str, index: int, is_mirrored: bool) -> str:
    return f"{fingerprint}-{index}{'m' * is_mirrored}@{scene_rate():.5g}"


def item_of(entry: Entry) -> Any:
    """The stored take. Its `uid` lasts through edits, renaming and saving."""
    return next(item for item in settings().takes if item.uid == entry.uid)


def find_item(take: ActionTake | FileTake, is_mirrored: bool) -> Any | None:
    def is_same(item: Any) -> bool:
        if isinstance(take, ActionTake):
            return not item.filepath and item.action == take.action
        return bool(item.filepath) and (bpy.path.abspath(item.filepath), item.file_take) == (str(take.path), take.index)

    return next((item for item in settings().takes if item.is_mirrored == is_mirrored and is_same(item)), None)


def store(take: ActionTake | FileTake, entry: Entry) -> Any:
    """Adds a take, or brings its item up to date. Labels that the artist has touched stay."""
    stored = settings()
    if (item := find_item(take, entry.is_mirrored)) is None:
        names = {name_of(other) for other in stored.takes}
        item, stored.last_uid = stored.takes.add(), stored.last_uid + 1
        item.uid, item.is_mirrored, stored.active_take = stored.last_uid, entry.is_mirrored, len(stored.takes) - 1
        item.name = f"{entry.name} {item.uid}" if entry.name in names else entry.name
        item.suggested_labels = _digest(item)
    stored.version = LIBRARY_VERSION
    if isinstance(take, ActionTake):
        item.action, item.rig = take.action, take.rig
    else:
        old, item.packed, item.filepath, item.file_take = item.packed, take.holder(), str(take.path), take.index
        release(old)
    if item.fingerprint != take.fingerprint and item.suggested_labels == _digest(item):
        store_labels(item, entry, suggested(entry.profile))
    item.fingerprint = take.fingerprint
    return item


def refresh(library: Library) -> None:
    """Stores what has changed in the takes since they were added."""
    items = {item.uid: item for item in settings().takes}
    for entry in library:
        if not entry.key.startswith(f"{items[entry.uid].fingerprint}-"):
            store(take_of(items[entry.uid]), entry)


def store_labels(item: Any, entry: Entry, labels: Sequence[Label]) -> None:
    """As suggestions, which are made afresh when the take changes."""
    item.labels.clear()
    for name, start, stop in labels:
        label = item.labels.add()
        label.name, label.frame_start, label.frame_end = name, entry.own_frame(start), entry.own_frame(stop - 1)
    item.active_label, item.suggested_labels = 0, _digest(item)


def _digest(item: Any) -> str:
    return repr([(label.name, label.frame_start, label.frame_end) for label in item.labels])


def release(holder: Any) -> None:
    """Removes the copy of a file's take once no item needs it."""
    if holder and not holder.users:
        bpy.data.texts.remove(holder)


def action_of(entry: Entry) -> Any | None:
    """The action that `Entry.own_frame` counts in. A file or a mirrored take has none; `as_action` makes one."""
    item = item_of(entry)
    return None if item.filepath or item.is_mirrored else item.action


def as_action(host: Take, library: Library, entry: Entry, start: int = 0, stop: int | None = None) -> Work[Any]:
    """Some frames of a take on the host's rig, as a new action that it does not play. They are numbered from 1."""
    clip = replace((yield from stage(library.excerpt(entry, start, stop or len(entry)), 0, 0.5)), start=1)
    with characters.shelved(host.rig.obj):
        yield from stage(other_takes.give(host, clip, entry.name), 0.5, 1)
        action = host.rig.obj.animation_data.action
    action.use_fake_user, action.motionwright.original, action.motionwright.replaces = True, None, False
    return action
