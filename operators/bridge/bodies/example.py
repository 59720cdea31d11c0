"""Builds the example's rigs and mesh in Blender."""

from typing import Any

import bpy
import numpy as np

from ....core.example.figures import STUBBY
from ....core.example.mesh import COLOURS, mesh_of
from ....core.example.takes import example_path, example_takes
from ....core.example.walk import walk
from ....core.mannequin import PERSON, Proportions, skeleton_of
from ....core.skeleton import Skeleton
from ....core.work import finish
from .. import scenes
from ..library import library
from ..library.library_takes import ActionTake
from . import characters
from .adapters import rig_for

SECONDS, APART = 6.0, 0.7


def add_rig(name: str, skeleton: Skeleton) -> Any:
    obj = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.collection.objects.link(obj)
    scenes.select_only([obj])
    bpy.ops.object.mode_set(mode="EDIT")
    bones: Any = obj.data.edit_bones
    for index in range(1, len(skeleton)):
        bone = bones.new(skeleton.names[index])
        bone.head, bone.tail = skeleton.rest.positions[index], skeleton.rest.point(index, skeleton.tails[index])
        bone.parent = bones.get(skeleton.names[skeleton.parents[index]])
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def clear_ahead() -> float:
    """How far forward the figures must stand to be clear of small things at the origin, such as the default cube."""
    near = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.matrix_world.translation.length < 2]
    return 2.0 if any(obj.dimensions.z > 0.1 and obj.dimensions.length < 4 for obj in near) else 0.0


def add_walker(seconds: float = SECONDS, ahead: float = 0.0) -> Any:
    obj = add_rig("Walker", skeleton_of(PERSON))
    obj.location.xy = -APART, -ahead
    rig = rig_for(obj)
    clip = walk(rig.skeleton, seconds, scenes.scene_rate())
    finish(characters.give_take(rig, clip, "Walk"))
    obj.animation_data.action.motionwright.replaces = False
    return obj


def add_character(proportions: Proportions = STUBBY, name: str = "Pudding", ahead: float = 0.0) -> Any:
    skeleton = skeleton_of(proportions)
    rig, shape, mesh = add_rig(name, skeleton), mesh_of(proportions), bpy.data.meshes.new(name)
    mesh.from_pydata(shape.points.tolist(), [], shape.faces.tolist())
    mesh.polygons.foreach_set("material_index", shape.colours.astype(np.int32))
    mesh.shade_smooth()
    for part, colour in COLOURS.items():
        material: Any = bpy.data.materials.new(f"{name} {part}")
        material.diffuse_color = (*colour, 1)
        mesh.materials.append(material)
    obj: Any = bpy.data.objects.new(f"{name} Mesh", mesh)
    bpy.context.collection.objects.link(obj)
    for bone in np.flatnonzero(shape.weights.any(axis=0)):
        group, weights = obj.vertex_groups.new(name=skeleton.names[bone]), shape.weights[:, bone]
        for weight in np.unique(weights[weights > 0]):
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = rig
    rig.location.xy = APART, -ahead
    bpy.context.view_layer.update()
    return rig


def add_library(walker: Any) -> int:
    """Takes for the walker, as actions that it does not play. Returns how many."""
    rig, made = rig_for(walker), []
    for name, clip in example_takes(rig.skeleton, scenes.scene_rate()).items():
        with characters.preserving_action(walker):
            finish(characters.give_take(rig, clip, name))
            made.append(walker.animation_data.action)
        made[-1].motionwright.original, made[-1].motionwright.replaces = None, False
        made[-1].motionwright.rate = clip.fps
    for take in (ActionTake(action, walker) for action in made):
        library.store(take, finish(library.open_entry(take, False)))
    return len(made)


def add_path(start: Any) -> Any:
    return add_curve("Path", example_path(np.array(start)))


def add_curve(name: str, points: Any) -> Any:
    curve: Any = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("BEZIER")
    spline.bezier_points.add(len(points) - 1)
    for point, place in zip(spline.bezier_points, points, strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    obj = bpy.data.objects.new(name, curve)
    bpy.context.collection.objects.link(obj)
    return obj
