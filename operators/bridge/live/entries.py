"""The stored list of constraints as plain entries, which an operator may change freely before it stores them."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from bpy.types import Object, Property

from ....core.errors import MotionError
from .. import notes
from ..curves import actions
from ..properties.access import take_record
from ..properties.constraint_kinds import KINDS
from ..properties.constraints import VERSION, ConstraintItem, ConstraintSettings, digest_of, plain, quietly
from ..takes import renames

if TYPE_CHECKING:
    import numpy as np

# An entry has the properties of a `ConstraintItem`, and its `index` in the stored list, if it is there yet.
Entry = SimpleNamespace
SWITCHED_OFF = "The constraints that were solved are part of the take now, and switched off"


def _properties() -> list[Property]:
    return [prop for prop in ConstraintItem.bl_rna.properties if prop.identifier != "rna_type"]


def settings_of(obj: Object | None) -> ConstraintSettings | None:
    """Returns the constraints of an object's take, if it has a take."""
    action = actions.action_of(obj)
    return take_record(action).constraints if action else None


def stored_list(obj: Object) -> ConstraintSettings:
    """Returns the constraints of an object that is known to have a take."""
    return cast(ConstraintSettings, settings_of(obj))


def new(kind: str, **values: object) -> Entry:
    """Makes an entry of a kind, with the defaults for all that is not given."""
    defaults = {
        p.identifier: plain(getattr(p, "default_array" if getattr(p, "is_array", False) else "default", None))
        for p in _properties()
    }
    return Entry(**defaults | {"kind": kind, "index": None} | values)


def read(obj: Object, is_live: bool) -> list[Entry]:
    """Reads the stored list.

    Once the keys have become a new base, what was solved into them is switched off, so that nothing acts twice.
    """
    if (settings := settings_of(obj)) is None:
        return []
    if settings.version > VERSION:
        raise MotionError("These constraints were saved by a newer Motionwright. Update the add-on to work on them")
    found = []
    for index, item in enumerate(settings.entries):
        found.append(Entry(index=index, **{p.identifier: plain(getattr(item, p.identifier)) for p in _properties()}))
        if not is_live:
            retire(found[-1], item.digest())
    return found


def retire(entry: Entry | ConstraintItem, digest: str) -> None:
    """Switches a solved entry or stored item off, when the keys become a new base."""
    if entry.is_used and entry.solved_for == digest:
        entry.is_used, entry.trouble = False, ""
        entry.rise = entry.turn = 0
        entry.baked_weight, entry.baked_for = max(entry.weight, _baked_weight(entry)), _request(entry)
        if isinstance(entry, ConstraintItem):
            notes.add(SWITCHED_OFF)
    entry.solved_for = ""


def _request(entry: Entry | ConstraintItem) -> str:
    return digest_of(entry, without=("is_used", "weight", "spread"))


def _baked_weight(entry: Entry | ConstraintItem) -> float:
    return entry.baked_weight if entry.baked_for and entry.baked_for == _request(entry) else 0.0


def weight_left(entry: Entry) -> float:
    """Returns the weight to solve with. Under 1 it is a share of the way, some of which the base may have gone."""
    if entry.weight >= 1 or not (baked := _baked_weight(entry)):
        return entry.weight
    return (entry.weight - baked) / (1 - baked) if entry.weight > baked else 0.0


def follow_time(obj: Object, origins: "np.ndarray", start: int) -> None:
    """Moves the spans, for a take whose frame `start + i` came from `origins[i]`. Those that are cut go too."""
    settings = stored_list(obj)
    with quietly():
        for index, item in reversed(list(enumerate(settings.entries))):
            if (span := _new_span(origins, item.frame_start, item.frame_end)) is None:
                notes.add(f'"{title(item)}" is removed along with its frames')
                settings.entries.remove(index)
                continue
            is_baked = bool(_baked_weight(item))
            item.frame_start, item.frame_end = start + span[0], start + span[1]
            item.baked_for = _request(item) if is_baked else ""
    settings.active = max(min(settings.active, len(settings.entries) - 1), 0)


def _new_span(origins: "np.ndarray", first: int, last: int) -> tuple[int, int] | None:
    import numpy as np

    from ....core.frames.spans import runs

    gaps = np.maximum(np.maximum(first - origins, origins - last), 0)
    # Frames that a speed-up skipped are not gone. One long step alone is a cut.
    steps = np.abs(np.diff(origins[max(gaps.argmin() - 3, 0) : gaps.argmin() + 4]))
    if gaps.min() >= sorted([1, 1, *steps])[-2]:
        return None
    begin, stop = max(runs(gaps == gaps.min()), key=lambda run: run[1] - run[0])
    return ((begin + stop - 1) // 2,) * 2 if first == last else (begin, stop - 1)


def store(obj: Object, entries: Sequence[Entry], is_solved: bool = True) -> None:
    """Stores the entries, and removes the items that are not among them. A new one is highlighted."""
    settings, kept = stored_list(obj), {entry.index for entry in entries}
    items, settings.version = settings.entries, VERSION
    for index in reversed([index for index in range(len(items)) if index not in kept]):
        items.remove(index)
    with quietly():
        for index, entry in enumerate(entries):
            if entry.index is None:
                items.add()
                settings.active = index
            if entry.target and entry.target.pose and (bone := entry.target.data.bones.get(entry.subtarget)):
                entry.target_ends = renames.ends_of(bone)
            entry.target_name = entry.target.name if entry.target else entry.target_name
            for prop in _properties():
                setattr(items[index], prop.identifier, getattr(entry, prop.identifier))
            if is_solved:
                items[index].solved_for = items[index].digest()
    settings.active = max(min(settings.active, len(items) - 1), 0)
    if is_solved:
        settings.solved_for = settings.digest()


def label(entry: Entry | ConstraintItem) -> str:
    """Returns the name of its kind, as the artist sees it."""
    return KINDS[entry.kind].label


def subject(entry: Entry | ConstraintItem) -> str:
    """Returns the bone or object that it is about."""
    return (entry.bone if "bone" in KINDS[entry.kind].settings else entry.target_name) or label(entry)


def title(entry: Entry | ConstraintItem) -> str:
    """Names it by its kind and subject."""
    return label(entry) if subject(entry) == label(entry) else f"{label(entry)} {subject(entry)}"


def span_text(entry: Entry | ConstraintItem) -> str:
    """Writes its frame, or its first and last."""
    is_one = entry.frame_start == entry.frame_end or KINDS[entry.kind].is_one_frame
    return str(entry.frame_start) if is_one else f"{entry.frame_start}-{entry.frame_end}"
