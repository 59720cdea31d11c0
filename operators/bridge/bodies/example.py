"""Builds the example's rigs and mesh in Blender."""

from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, Object
from mathutils import Vector

from ....core.example.figures import STUBBY
from ....core.example.mesh import COLOURS, mesh_of
from ....core.example.takes import example_path, example_takes
from ....core.example.walk import walk
from ....core.mannequin import PERSON, Proportions, skeleton_of
from ....core.work import finish
from .. import scenes
from ..io.armatures import add_rig
from ..library import library
from ..library.library_takes import ActionTake
from ..properties.access import current_layer, current_scene, take_record
from ..takes import new_takes
from . import characters
from .adapters import rig_for

SECONDS = 6.0  # of the walk
APART = 0.7  # metres from the origin to each figure, so that their arms do not meet
# Metres. A mesh this near the origin is in the way, unless it is as flat as a floor or as wide as a set.
NEAR, FLAT, WIDE = 2.0, 0.1, 4.0


def _add_object(name: str, data: ID) -> Object:
    obj = bpy.data.objects.new(name, data)
    cast(bpy.types.Collection, bpy.context.collection).objects.link(obj)
    return obj


def clear_ahead() -> float:
    """Returns how far forward the figures must stand to clear small things at the origin, such as the default cube."""
    near = [obj for obj in current_scene().objects if obj.type == "MESH" and obj.matrix_world.translation.length < NEAR]
    return NEAR if any(obj.dimensions.z > FLAT and obj.dimensions.length < WIDE for obj in near) else 0.0


def add_walker(seconds: float = SECONDS, ahead: float = 0.0) -> Object:
    """Adds a bare skeleton that walks."""
    obj = add_rig("Walker", skeleton_of(PERSON))
    obj.location.xy = -APART, -ahead
    rig = rig_for(obj)
    clip = walk(rig.skeleton, seconds, scenes.scene_rate())
    take_record(finish(new_takes.prepare(rig, clip)).write("Walk")).replaces = False
    return obj


def add_character(proportions: Proportions = STUBBY, name: str = "Pudding", ahead: float = 0.0) -> Object:
    """Adds a rig with a skinned mesh, and returns the rig."""
    skeleton = skeleton_of(proportions)
    rig, shape, mesh = add_rig(name, skeleton), mesh_of(proportions), bpy.data.meshes.new(name)
    mesh.from_pydata(shape.points.tolist(), [], shape.faces.tolist())
    mesh.polygons.foreach_set("material_index", shape.colours.astype(np.int32))
    mesh.shade_smooth()
    for part, colour in COLOURS.items():
        material = bpy.data.materials.new(f"{name} {part}")
        material.diffuse_color = cast(bpy.types.bpy_prop_array, (*colour, 1))
        mesh.materials.append(material)
    obj = _add_object(f"{name} Mesh", mesh)
    for bone in np.flatnonzero(shape.weights.any(axis=0)):
        group, weights = obj.vertex_groups.new(name=skeleton.names[bone]), shape.weights[:, bone]
        for weight in np.unique(weights[weights > 0]):
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    obj.parent = cast(bpy.types.ArmatureModifier, obj.modifiers.new("Armature", "ARMATURE")).object = rig
    rig.location.xy = APART, -ahead
    current_layer().update()
    return rig


def add_library(walker: Object) -> int:
    """Adds takes for the walker to the library, as actions that it does not play, and returns how many."""
    rig, made = rig_for(walker), []
    for name, clip in example_takes(rig.skeleton, scenes.scene_rate()).items():
        with characters.preserving_action(walker):
            made.append(finish(new_takes.prepare(rig, clip)).write(name))
        record = take_record(made[-1])
        record.original, record.replaces, record.rate = None, False, clip.fps
    for take in (ActionTake(action, walker) for action in made):
        library.store(take, finish(library.open_entry(take, False)))
    return len(made)


def add_path(start: Vector) -> Object:
    """Adds the example's path, from a place."""
    return add_curve("Path", example_path(np.array(start)).tolist())


def add_curve(name: str, points: Sequence[Sequence[float]]) -> Object:
    """Adds a smooth Bezier curve through some points."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(len(points) - 1)
    for point, place in zip(spline.bezier_points, points, strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    return _add_object(name, curve)
