"""The scene's library of takes. What is worked out of each is kept until the take changes, and is never saved."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
from bpy.types import Action, Text

from ....core.errors import MotionError
from ....core.library.labels import Label, suggested, tidy
from ....core.library.library import MOST_BYTES, MOST_FRAMES, Entry, Library
from ....core.library.memory import ClipCache
from ....core.library.performer import Performer
from ....core.library.profiles import Profile
from ....core.work import Work, stage
from .. import cache
from ..bodies import characters, fits
from ..properties.access import played_action, scene_settings
from ..properties.library import LIBRARY_VERSION, LibraryItem, LibrarySettings, highlighted, name_of
from ..scenes import scene_rate
from ..takes import new_takes, other_takes
from ..takes.takes import Take
from .library_takes import ActionTake, PackedTake, take_of
from .target_rigs import set_aside


class _Measure(NamedTuple):
    profile: Profile
    suggested: list[Label]
    first: int
    step: float


MEMORY = cache.kept(ClipCache(MOST_BYTES))
_measures: dict[str, _Measure] = cache.kept({})


def settings() -> LibrarySettings:
    """Returns the stored library, and refuses one from a newer version."""
    if scene_settings().library.version > LIBRARY_VERSION:
        raise MotionError("The library was saved by a newer Motionwright. Update the add-on to work on it")
    return scene_settings().library


def open_library(host: Take | None = None, only: Sequence[LibraryItem] = ()) -> Work[Library]:
    """Opens the takes in use, or `only` some, at the scene's rate and with the host as performer. It changes nothing.

    Its entries read from Blender's data, so it lasts for one operator. Their keys and profiles last for longer.
    """
    items = only or [item for item in settings().takes if item.is_used]
    if not items:
        raise MotionError("The library is empty. Add takes to it in the Library panel")
    takes, entries, left_out, frames = [], [], [], 0
    for item in items:
        try:
            takes.append((take_of(item), item))
        except MotionError as error:
            left_out.append((name_of(item), str(error)))
        yield 0
    if refusal := why_too_large(item for take, item in takes if take.fingerprint == item.fingerprint):
        raise MotionError(refusal)
    for index, (take, item) in enumerate(takes):
        try:
            work = open_entry(take, item.is_mirrored, item)
            entries.append((yield from stage(work, index / len(takes), (index + 1) / len(takes))))
        except MotionError as error:
            left_out.append((name_of(item), str(error)))
            continue
        if (frames := frames + len(entries[-1])) > MOST_FRAMES:  # a take has grown since it was added
            raise MotionError(_too_large(f"over {frames:,}"))
    if len(_measures) > 2 * len(settings().takes):
        for key in _measures.keys() - {entry.key for entry in entries}:
            del _measures[key]
    entries, misfits = _fitting(entries, host)
    if not entries:
        raise MotionError('No take of the library can be used. "{}": {}'.format(*(left_out + misfits)[0]))
    return Library(entries, scene_rate(), performer_of(host) if host else None, left_out + misfits, MEMORY)


def why_too_large(items: Iterable[LibraryItem]) -> str:
    """Says why the items in use are over the limit, if they are. It goes by stored lengths, and reads no take."""
    frames = round(sum(item.seconds for item in items if item.is_used) * scene_rate())
    return _too_large(f"{frames:,}") if frames > MOST_FRAMES else ""


def _too_large(frames: str) -> str:
    return f"The library has {frames} frames in use, and the limit is {MOST_FRAMES:,}. Untick some takes"


def _fitting(entries: list[Entry], host: Take | None) -> tuple[list[Entry], list[tuple[str, str]]]:
    """Those of the commonest kind that the host can play, each once; and the names of the rest, with the reason."""
    kinds = Counter(entry.profile.kind for entry in entries).most_common()
    kind = next((kind for kind, _ in kinds if not host or ("paws" in kind) == host.known_body.is_quadruped), None)
    kept, misfits = dict[str, Entry](), []
    for entry in entries:
        if entry.profile.kind != kind:
            misfits.append((entry.name, "its body has other limbs"))
        elif (first := kept.setdefault(entry.key, entry)) is not entry:
            misfits.append((entry.name, f'it is the same as "{first.name}"'))
    return list(kept.values()), misfits


def performer_of(host: Take) -> Performer:
    """Returns a rig as the performer of a library."""
    body = host.known_body
    return Performer(body, other_takes.rest_of(host), repr((fits.corrections(host.rig.obj), body.floor)))


def open_entry(take: ActionTake | PackedTake, is_mirrored: bool, item: LibraryItem | None = None) -> Work[Entry]:
    """Measures a take. It has an item's labels, unless they are only suggestions for a take that has changed since."""
    fps, key = scene_rate(), _key(take.fingerprint, getattr(take, "index", 0), is_mirrored)
    yield 0
    if key not in _measures:
        made = yield from stage(take.read(), 0, 0.2)
        motion = yield from stage(made.prepare(fps, is_mirrored), 0.2, 0.8)
        yield 0.8
        profile = Profile.of(motion)
        yield 0.95
        _measures[key] = _Measure(profile, suggested(profile), motion.clip.start, made.clip.fps / fps)
        MEMORY.keep(key, motion, motion.clip)
    profile, labels, first, step = _measures[key]
    name = name_of(item) if item else f"{take.name} Mirrored" if is_mirrored else take.name
    entry = Entry(key, name, profile, take.read, labels, is_mirrored, first, step, item.uid if item else 0)
    if item is None or (item.fingerprint != take.fingerprint and item.suggested_labels == _digest(item)):
        return entry
    spans = [(tidy(own.name), sorted(map(entry.frame_at, (own.frame_start, own.frame_end)))) for own in item.labels]
    return replace(entry, labels=[Label(word, start, end + 1) for word, (start, end) in spans if word])


def _key(fingerprint: str, index: int, is_mirrored: bool) -> str:
    return f"{fingerprint}-{index}{'m' if is_mirrored else ''}@{scene_rate():.5g}"


def find_item(take: ActionTake | PackedTake, is_mirrored: bool) -> LibraryItem | None:
    """Returns the library's item for a take, if it has one."""

    def is_same(item: LibraryItem) -> bool:
        if isinstance(take, ActionTake):
            return not item.filepath and item.action == take.action
        return bool(item.filepath) and (bpy.path.abspath(item.filepath), item.file_take) == (str(take.path), take.index)

    return next((item for item in settings().takes if item.is_mirrored == is_mirrored and is_same(item)), None)


def highlighted_take() -> LibraryItem:
    """Returns the highlighted item, and refuses if there is none."""
    return highlighted(settings().takes, settings().active_take, "take")


def store(take: ActionTake | PackedTake, entry: Entry) -> LibraryItem:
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
    item.fingerprint, item.seconds = take.fingerprint, entry.seconds
    return item


def refresh(library: Library) -> None:
    """Stores what has changed in the takes since they were added."""
    items = {item.uid: item for item in settings().takes}
    for entry in library:
        item = items[entry.uid]
        if not (item.seconds and entry.key.startswith(f"{item.fingerprint}-")):
            store(take_of(item), entry)


def store_labels(item: LibraryItem, entry: Entry, labels: Sequence[Label]) -> None:
    """Stores labels as suggestions, which are made afresh when the take changes."""
    item.labels.clear()
    for name, start, stop in labels:
        label = item.labels.add()
        label.name, label.frame_start, label.frame_end = name, entry.own_frame(start), entry.own_frame(stop - 1)
    item.active_label, item.suggested_labels = 0, _digest(item)


def _digest(item: LibraryItem) -> str:
    return repr([(label.name, label.frame_start, label.frame_end) for label in item.labels])


def release(holder: Text | None) -> None:
    """Removes the copy of a file's take once no item needs it."""
    if holder and not holder.users:
        bpy.data.texts.remove(holder)


def as_action(host: Take, library: Library, entry: Entry, start: int = 0, stop: int | None = None) -> Work[Action]:
    """Keys some frames of a take, numbered from 1, into a new action for the host, which does not play it."""
    clip = replace((yield from stage(library.excerpt(entry, start, stop or len(entry)), 0, 0.5)), start=1)
    with characters.preserving_action(host.rig.obj):
        yield from stage(new_takes.assign_new_action(host, clip, entry.name), 0.5, 1)
        action = played_action(host.rig.obj)
    set_aside(action)
    return action
