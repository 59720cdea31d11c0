"""Bone maps and retarget settings as versioned JSON."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import Object, Property, PropertyGroup

from ....core.adapt.roles import ROLES, label
from ....core.errors import MotionError
from ..properties import FORMAT_VERSION
from ..properties.access import pose_of, rig_record
from ..properties.rig import OBJECT, PairItem, PoseCorrection

FORMAT, VERSION = "motionwright-retarget", 1
FIELDS = ("format", "version", "options", "fit", "bone_map", "source_bone_map", "pose", "pairs")
UNIT_LENGTH = 0.01  # how far a quaternion that was typed with few digits may be from length 1
AT_LIMIT = 1e-6  # a property's limits are kept in single precision


def _names(group: PropertyGroup | type[PropertyGroup]) -> list[str]:
    return [prop.identifier for prop in group.bl_rna.properties if prop.identifier not in ("rna_type", "name")]


def _values(group: PropertyGroup) -> dict[str, object]:
    values = {name: getattr(group, name) for name in _names(group)}
    return {name: value if isinstance(value, str | int | float) else list(value) for name, value in values.items()}


def save(path: Path, target: Object, source: Object | None, options: PropertyGroup) -> None:
    """Writes the bone maps, the options and the character's fit to a file."""
    record = rig_record(target)
    preset = {"format": FORMAT, "version": VERSION, "options": _values(options), "fit": _values(record.fit)}
    for field, obj in (("bone_map", target), ("source_bone_map", source)):
        rows = rig_record(obj).bone_map if obj else ()
        preset[field] = {row.name: row.bone for row in rows if row.bone or row.is_chosen}
    preset["pose"] = {item.name: list(item.turn) for item in record.pose_corrections}
    preset["pairs"] = [_values(item) for item in record.pairs]
    try:
        path.write_text(json.dumps(preset, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    except OSError as error:
        raise MotionError(f'"{path}" cannot be written: {error.strerror}') from None


class Preset:
    """Reads a preset and checks it in full, so that a bad one changes nothing."""

    def __init__(self, path: Path, target: Object, options: PropertyGroup) -> None:
        self.path = path
        try:
            self.fields = self._table(json.loads(path.read_bytes()), "the file")
        except OSError as error:
            raise MotionError(f'"{path}" cannot be read: {error.strerror}') from None
        except (ValueError, RecursionError) as error:
            raise MotionError(f'"{path.name}" is not JSON: {error}') from None
        self._require(self.fields.get("format") == FORMAT, "format", f'must be "{FORMAT}"')
        version = self.fields.get("version")
        self._require(type(version) is int and version > 0, "version", "must be a whole number")
        self._require(self.fields["version"] <= VERSION, "version", "is from a newer Motionwright. Update the add-on")
        for field in self.fields:
            self._require(field in FIELDS, field, f"is not one of {', '.join(FIELDS)}")
        self._check_group(self.fields.get("options", {}), options, "options")
        self._check_group(self.fields.get("fit", {}), rig_record(target).fit, "fit")
        for field in ("bone_map", "source_bone_map"):
            for role, bone in self._table(self.fields.get(field, {}), field).items():
                self._require(role in ROLES, f"{field}.{role}", "is not a part of the body")
                self._require(isinstance(bone, str), f"{field}.{role}", "must be a bone's name")
        for bone, turn in self._table(self.fields.get("pose", {}), "pose").items():
            self._check_value(turn, PoseCorrection.bl_rna.properties["turn"], f"pose.{bone}")
            self._require(abs(math.hypot(*turn) - 1) < UNIT_LENGTH, f"pose.{bone}", "must be a quaternion of length 1")
        self._require(isinstance(self.fields.get("pairs", []), list), "pairs", "must be a list")
        for index, pair in enumerate(self.fields.get("pairs", [])):
            self._check_group(pair, PairItem, f"pairs[{index}]")
        self.check_bones("bone_map", target)

    def _require(self, holds: bool, field: str, complaint: str) -> None:
        if not holds:
            raise MotionError(f'In "{self.path.name}", {field} {complaint}')

    def _table(self, value: object, field: str) -> dict[str, Any]:
        self._require(isinstance(value, dict), field, "must be an object, in curly brackets")
        return cast(dict, value)

    def _check_group(self, values: object, group: PropertyGroup | type[PropertyGroup], field: str) -> None:
        for name, value in self._table(values, field).items():
            self._require(name in _names(group), f"{field}.{name}", f"is not one of {', '.join(_names(group))}")
            self._check_value(value, group.bl_rna.properties[name], f"{field}.{name}")

    def _check_value(self, value: object, prop: Property, field: str) -> None:
        require: Callable[..., None] = partial(self._require, field=field)
        if isinstance(prop, bpy.types.EnumProperty):
            names = prop.enum_items.keys()
            require(value in names, complaint=f"must be one of {', '.join(names)}")
        elif isinstance(prop, bpy.types.FloatProperty):
            numbers = cast(list[float], value if prop.is_array else [value])
            is_whole = isinstance(numbers, list) and len(numbers) == max(prop.array_length, 1)
            require(is_whole, complaint=f"must be {prop.array_length} numbers")
            require(all(type(number) in (int, float) for number in numbers), complaint="must be a number")
            fits = all(prop.hard_min - AT_LIMIT <= number <= prop.hard_max + AT_LIMIT for number in numbers)
            require(fits, complaint=f"must be between {prop.hard_min:.3g} and {prop.hard_max:.3g}")
        else:
            kind, wording = (bool, "true or false") if prop.type == "BOOLEAN" else (str, "text")
            require(isinstance(value, kind), complaint=f"must be {wording}")

    def check_bones(self, field: str, obj: Object) -> None:
        """Refuses a bone map that names a bone which the rig lacks."""
        bones = {"", OBJECT, *(pose_of(obj).bones.keys() if obj.pose else ())}
        for role, bone in self.fields.get(field, {}).items():
            self._require(bone in bones, f"{field}.{role}", f'names "{bone}", which "{obj.name}" does not have')

    def apply(self, target: Object, options: PropertyGroup) -> None:
        """Sets the options, and the character's fit, matched pose, point pairs and bone map."""
        record = rig_record(target)
        record.pose_corrections.clear()
        record.pairs.clear()
        groups = [(options, self.fields.get("options", {})), (record.fit, self.fields.get("fit", {}))]
        for group, values in groups:
            for name in _names(group):
                setattr(group, name, values[name]) if name in values else group.property_unset(name)
        for values in self.fields.get("pairs", []):
            pair = record.pairs.add()
            for name, value in values.items():
                setattr(pair, name, value)
        for bone, turn in self.fields.get("pose", {}).items():
            item = record.pose_corrections.add()
            item.name, item.turn = bone, turn
        self.apply_map("bone_map", target)

    def apply_map(self, field: str, obj: Object) -> None:
        """Sets one of the preset's bone maps on a rig, as the artist's own choices."""
        if (chosen := self.fields.get(field)) and not obj.library:
            rig_record(obj).version = FORMAT_VERSION
            for role in ROLES:
                row = rig_record(obj).bone_map.get(role) or rig_record(obj).bone_map.add()
                row.name, row.label, row.bone = role, label(role).title(), chosen.get(role, "")
                row.is_chosen = role in chosen
