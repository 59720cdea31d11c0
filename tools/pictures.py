"""Renders the manual's before-and-after strips: python3 tools/blender.py tools/pictures.py"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from tools import comparison, render

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"
WALK = "cmu/02_01.bvh"


def compare(
    name: str, source: Any, rig: Any, frames: range, turn: float, rows: slice = slice(1, None), **view: Any
) -> None:
    render.save(comparison.before_and_after(source, rig, frames, turn=turn, **view)[rows], FOLDER / f"{name}.jpg")


def rigify() -> Any:
    operators: Any = bpy.ops
    scenes.module("operators.bridge.scenes").select_only([])
    operators.preferences.addon_enable(module="rigify")
    operators.object.armature_basic_human_metarig_add()
    operators.pose.rigify_generate()
    operators.object.mode_set(mode="OBJECT")
    return bpy.data.objects["rig"]


def kneeless(source: Any) -> Any:
    skeleton = scenes.module("core.example.figures").skeleton_of(scenes.module("core.example.figures").STUBBY)
    rig = scenes.module("operators.bridge.bodies.example").add_rig("Stilts", skeleton)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in list(bones := rig.data.edit_bones):
        if bone.name.startswith("thigh"):
            bone.tail.z = 0
        elif bone.name == "hips":
            bone.tail.z = 1.1
        else:
            bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    for theirs, ours in (("Hips", "hips"), ("Head", "hips"), ("LeftFoot", "thigh.L"), ("RightFoot", "thigh.R")):
        scenes.ops.add_point_pair(source_bone=theirs, bone=ours, at_tail=theirs != "Hips")
    scenes.ops.retarget(source=source.name)
    return rig


def can(source: Any) -> Any:
    bpy.ops.mesh.primitive_cylinder_add(radius=0.15, depth=0.5, location=(0, 0, 0.25))
    prop: Any = bpy.context.object
    for bone, point in (("Head", (0, 0, 0.25)), ("LeftFoot", (0.1, 0, -0.25)), ("RightFoot", (-0.1, 0, -0.25))):
        scenes.ops.add_point_pair(source_bone=bone)
        prop.motionwright.pairs[-1].point = point
    scenes.ops.retarget(source=source.name)
    return prop


def animation() -> None:
    """The README's: rotations copied on the left, and the retarget on the right. Its frames go to demo/."""
    scenes.clear()
    source, rig, frames = scenes.take(WALK), scenes.character("m2m_human-bunny.glb"), range(40, 304, 6)
    rows = comparison.before_and_after(source, rig, frames, turn=35, cell=(320, 340), glides=True)[1:]
    pairs = zip(*(np.hsplit(row, len(frames)) for row in rows), strict=True)
    (FOLDER.parents[1] / "demo").mkdir(exist_ok=True)
    for number, pair in enumerate(pairs):
        render.save([np.hstack(pair)], FOLDER.parents[1] / "demo" / f"giant-{number:03}.png")


def main() -> None:
    animation()
    stride = range(60, 180, 20)
    scenes.clear()
    source, rig = scenes.take("cmu/14_37.bvh"), scenes.character("KayKit_Knight.glb")
    for prop in [child for child in rig.children if child.parent_type == "BONE" and "hand" in child.parent_bone]:
        bpy.data.objects.remove(prop)
    compare("knight", source, rig, range(30, 400, 70), 20)
    scenes.clear()
    compare("rigify", scenes.take(WALK), rigify(), stride, 60, slice(None, None, 2))
    scenes.clear()
    source, rig = scenes.character("Fox.glb"), scenes.character("Fox.glb")
    scenes.actions.assign(source, next(action for action in bpy.data.actions if action.name.startswith("Walk")))
    rig.animation_data_clear()
    for bone in (bone for bone in rig.pose.bones if "UpperArm" in bone.name or "Leg01" in bone.name):
        bone.scale = (1.4,) * 3
    compare("fox", source, rig, range(1, 17, 4), 80, slice(None), cell=(360, 240))
    scenes.clear()
    source = scenes.take(WALK)
    render.save([render.strip(build(source), stride, turn=70) for build in (kneeless, can)], FOLDER / "point-pairs.jpg")


if __name__ == "__main__":
    main()
