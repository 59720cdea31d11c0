"""Builds scenes from the test data, and reaches the parts of a rig that Blender's stubs allow to be missing."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bl_ext.user_default.motionwright.core.io.bvh import read_bvh
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge.io.files import import_file
from bl_ext.user_default.motionwright.operators.bridge.properties.access import scene_settings
from bl_ext.user_default.motionwright.operators.bridge.scenes import select_only
from bpy.types import Action, AnimData, Armature, Object, Pose, PoseBone, bpy_prop_collection

CHECKOUT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("MOTIONWRIGHT_DATA") or CHECKOUT.parent / "shared" / "data")
# The stubs know no add-on's operators, whether ours or Rigify's.
all_ops: Any = bpy.ops
ops = all_ops.motionwright


def clear() -> None:
    """Opens an empty file."""
    bpy.ops.wm.read_homefile(use_empty=True)


def activate(obj: Object) -> Object:
    """Makes an object the active and only selected one, and returns it."""
    select_only([obj])
    return obj


def take(name: str, frames: int | None = None, edit: Callable[[np.ndarray], np.ndarray] = lambda rows: rows) -> Object:
    """Imports a BVH take without its first frame. To reach a number of frames, it plays to and fro."""
    bvh = finish(read_bvh((DATA / name).read_text()))
    rows = bvh.table[1:]
    rows = edit(np.pad(rows, ((0, frames), (0, 0)), "reflect")[:frames] if frames else rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(name).name)
        path.write_text(replace(bvh, table=rows.round(5)).text())
        ops.import_take(filepath=str(path), frame_rate="TAKE")
    return activate(scene_settings().source)


def character(name: str) -> Object:
    """Imports a character, and returns its rig."""
    return activate(import_file(DATA / "characters" / name).rig)


def rigify(metarig: str) -> Object:
    """Generates a Rigify rig from a metarig such as "human"."""
    select_only([])
    all_ops.preferences.addon_enable(module="rigify")
    getattr(all_ops.object, f"armature_{metarig}_metarig_add")()
    all_ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    return activate(bpy.data.objects["rig"])


def armature(rig: Object) -> Armature:
    """Returns a rig's armature."""
    return cast(Armature, rig.data)


def pose_bones(rig: Object) -> "bpy_prop_collection[PoseBone]":
    """Returns a rig's pose bones."""
    return cast(Pose, rig.pose).bones


def animation(obj: Object) -> AnimData:
    """Returns the animation data of an object that has been keyed."""
    return cast(AnimData, obj.animation_data)


def action(obj: Object) -> Action:
    """Returns the action of an object that plays one."""
    return cast(Action, animation(obj).action)


def select_bones(rig: Object, is_wanted: Callable[[str], bool]) -> None:
    """Selects bones by name, and deselects the rest. Before Blender 5, the armature's bones hold the selection."""
    for bone in pose_bones(rig):
        cast(PoseBone, bone if hasattr(bone, "select") else bone.bone).select = is_wanted(bone.name)
