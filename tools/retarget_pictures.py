"""Renders the manual's before-and-after strips: python3 tools/blender.py tools/retarget_pictures.py"""

from functools import partial

import bpy
import numpy as np
from bl_ext.user_default.motionwright.core.example.figures import STUBBY, skeleton_of
from bl_ext.user_default.motionwright.operators.bridge.curves import actions
from bl_ext.user_default.motionwright.operators.bridge.io.armatures import add_rig
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    active_object,
    rig_record,
)
from bpy.types import Object

from staging import render, scenes
from staging.scenes import ops
from tools import comparison

WALK = "cmu/02_01.bvh"


def compare(
    name: str,
    source: Object,
    rig: Object,
    frames: range,
    turn: float,
    rows: slice = slice(1, None),
    cell: tuple[int, int] = render.CELL,
) -> None:
    """Saves some rows of a before-and-after picture."""
    render.save(
        comparison.before_and_after(source, rig, frames, partial(render.strip, turn=turn, cell=cell))[rows],
        render.IMAGES / f"{name}.jpg",
    )


def kneeless(source: Object) -> Object:
    """Retargets onto a figure on stilts, by point pairs."""
    skeleton = skeleton_of(STUBBY)
    rig = add_rig("Stilts", skeleton)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in list(bones := scenes.armature(rig).edit_bones):
        if bone.name.startswith("thigh"):
            bone.tail.z = 0
        elif bone.name == "hips":
            bone.tail.z = 1.1
        else:
            bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    for theirs, ours in (("Hips", "hips"), ("Head", "hips"), ("LeftFoot", "thigh.L"), ("RightFoot", "thigh.R")):
        ops.add_point_pair(source_bone=theirs, bone=ours, at_tail=theirs != "Hips")
    ops.retarget(source=source.name)
    return rig


def can(source: Object) -> Object:
    """Retargets onto a rigid can, by point pairs."""
    bpy.ops.mesh.primitive_cylinder_add(radius=0.15, depth=0.5, location=(0, 0, 0.25))
    prop = active_object()
    for bone, point in (("Head", (0, 0, 0.25)), ("LeftFoot", (0.1, 0, -0.25)), ("RightFoot", (-0.1, 0, -0.25))):
        ops.add_point_pair(source_bone=bone)
        rig_record(prop).pairs[-1].point = point
    ops.retarget(source=source.name)
    return prop


def animation() -> None:
    """Saves the frames of the README's animation in demo/: rotations copied on the left, the retarget on the right."""
    scenes.clear()
    source, rig, frames = scenes.take(WALK), scenes.character("m2m_human-bunny.glb"), range(40, 304, 6)
    rows = comparison.before_and_after(source, rig, frames, partial(render.strip, cell=(320, 340), glides=True))[1:]
    pairs = zip(*(np.hsplit(row, len(frames)) for row in rows), strict=True)
    (scenes.CHECKOUT / "demo").mkdir(exist_ok=True)
    for number, pair in enumerate(pairs):
        render.save([np.hstack(pair)], scenes.CHECKOUT / "demo" / f"giant-{number:03}.png")


def generated() -> None:
    """Saves a take from a prompt, above the character that it is put on."""
    scenes.clear()
    ops.import_take(filepath=str(scenes.DATA / "sources/kimodo_01.npz"), frame_rate="TAKE")
    source, rig = active_object(), scenes.character("m2m_human-female.glb")
    compare("from-a-prompt", source, rig, range(40, 105, 11), 70, slice(None, None, 2))


def main() -> None:
    """Saves every picture of retargeting."""
    animation()
    generated()
    stride = range(60, 180, 20)
    scenes.clear()
    source, rig = scenes.take("cmu/14_37.bvh"), scenes.character("KayKit_Knight.glb")
    for prop in [child for child in rig.children if child.parent_type == "BONE" and "hand" in child.parent_bone]:
        bpy.data.objects.remove(prop)
    compare("knight", source, rig, range(30, 400, 70), 20)
    scenes.clear()
    compare("rigify", scenes.take(WALK), scenes.rigify("basic_human"), stride, 60, slice(None, None, 2))
    scenes.clear()
    source, rig = scenes.character("Fox.glb"), scenes.character("Fox.glb")
    actions.assign(source, next(action for action in bpy.data.actions if action.name.startswith("Walk")))
    rig.animation_data_clear()
    for bone in (bone for bone in scenes.pose_bones(rig) if "UpperArm" in bone.name or "Leg01" in bone.name):
        bone.scale = (1.4,) * 3
    compare("fox", source, rig, range(1, 17, 4), 80, slice(None), cell=(360, 240))
    scenes.clear()
    source = scenes.take(WALK)
    render.save(
        [render.strip(build(source), stride, turn=70) for build in (kneeless, can)], render.IMAGES / "point-pairs.jpg"
    )


if __name__ == "__main__":
    main()
