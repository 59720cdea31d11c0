"""The takes of an imported file. FBX and glTF can hold many, each spread over the objects that it moves."""

from typing import NamedTuple, cast

from bpy.types import ID, Action, Object

from ..curves import actions
from ..curves.actions import AT_REST
from ..properties.access import current_layer, pose_bones
from .files import Imported


class TakePart(NamedTuple):
    """Holds what one object, or one mesh's shape keys, plays in a take."""

    holder: ID
    action: Action
    slot: str


class FileTakes:
    """Plays a file's takes. `names` are those that move its rig, and `warnings` say what else it animates.

    A file's only take is named "".
    """

    def __init__(self, imported: Imported) -> None:
        rig, found = imported.rig, _parts_by_take(imported)
        carriers = [obj for obj in imported.objects if obj == rig or rig in obj.children_recursive]
        own = {name: [part for part in parts if part.holder in carriers] for name, parts in sorted(found.items())}
        self._takes, self._carriers = {name: parts for name, parts in own.items() if parts}, carriers
        animated = {part.holder for parts in found.values() for part in parts}
        self.names = list(self._takes) if len(self._takes) > 1 else [""]
        left_out = [f'"{name}"' for name in found if name not in self._takes]
        rigs = [obj for obj in imported.objects if obj.type == "ARMATURE" and obj not in carriers]
        left_out += [f'the motion of "{obj.name}"' for obj in rigs if obj in animated]
        warning = f'Of "{imported.path.name}", only what moves "{rig.name}" is used. Left out: {", ".join(left_out)}'
        self.warnings = [warning] if left_out else []
        for obj in carriers:
            _clear_keyed(obj)
        holders = [holder for obj in carriers for holder in (obj, *pose_bones(obj))]
        self._pose = [(holder, name, tuple(getattr(holder, name))) for holder in holders for name in AT_REST]

    def play(self, name: str) -> None:
        """Has the rig and its parents play one take, from the pose that they have with none."""
        if not self._takes:
            return
        for obj in filter(actions.action_of, self._carriers):
            actions.assign(obj, None)
        for holder, prop, values in self._pose:
            setattr(holder, prop, values)
        for part in self._takes[name] if name else next(iter(self._takes.values())):
            actions.assign(*part)
        current_layer().update()


def _clear_keyed(obj: Object) -> None:
    """Undoes what playing its action has left behind: bones go to rest, and the object to where it starts."""
    curves = actions.curves_of(obj)
    keyed = {curve.data_path for curve in curves}
    actions.reset_bones(obj, lambda path, _index: path in keyed)
    for curve in (curve for curve in curves if curve.data_path in AT_REST):
        getattr(obj, curve.data_path)[curve.array_index] = curve.evaluate(curve.range()[0])


def _parts_by_take(imported: Imported) -> dict[str, list[TakePart]]:
    shapes = (getattr(obj.data, "shape_keys", None) for obj in imported.objects)
    holders = [*imported.objects, *filter(None, shapes)]
    found: dict[str, list[TakePart]] = {}
    # The glTF importer gives each holder a track for each take.
    for holder in holders:
        for track in holder.animation_data.nla_tracks if holder.animation_data else ():
            for strip in track.strips:
                slot = strip.action_slot.identifier if actions.SLOTTED and strip.action_slot else ""
                found.setdefault(track.name, []).append(TakePart(holder, cast(Action, strip.action), slot))
    if found:
        return found
    # The FBX importer names an action "holder|take|layer", cut to the length that a name may have.
    for action in imported.actions:
        named = [holder for holder in holders if action.name.startswith(f"{holder.name}|")]
        if named or actions.fits(action, imported.rig):
            holder = max(named, key=lambda holder: len(holder.name), default=imported.rig)
            found.setdefault(action.name.removeprefix(f"{holder.name}|"), []).append(TakePart(holder, action, ""))
    shared = set.intersection(*(set(name.split("|")) for name in found)) if found else set()
    short = ["|".join(word for word in name.split("|") if word not in shared) for name in found]
    return dict(zip(short, found.values(), strict=True)) if all(short) and len(set(short)) == len(found) else found
