"""Asks Blender itself for a rig's pose, where keys alone do not tell: constraints, drivers, NLA, a moving parent."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.work import Work
from . import actions
from .channels import Basis
from .hierarchy import Hierarchy
from .matrices import decompose


class Shown(NamedTuple):
    """A rig over frames: its channels, its bones in the object's space, and the object in the world."""

    basis: Basis
    bones: np.ndarray
    placement: np.ndarray


def active_constraints(holder: Any) -> list[Any]:
    return [constraint for constraint in holder.constraints if constraint.enabled]


def has_bone_constraints(obj: Object) -> bool:
    return bool(obj.pose) and any(active_constraints(bone) for bone in obj.pose.bones)


def needs_evaluation(obj: Object) -> bool:
    data = obj.animation_data
    mixed = data and (data.action_influence < 1 or data.action_blend_type != "REPLACE")
    deltas = any(obj.delta_location) or any(obj.delta_rotation_euler) or tuple(obj.delta_scale) != (1, 1, 1)
    driven = data and any(actions.plays(driver) or driver.driver for driver in data.drivers if not driver.mute)
    constrained = active_constraints(obj) or has_bone_constraints(obj)
    return bool(mixed or deltas or driven or constrained or actions.live_strips(obj) or _has_moving_parent(obj))


def _has_moving_parent(obj: Object) -> bool:
    parent = obj.parent
    if parent is None:
        return False
    data = parent.animation_data
    moves = (data and (data.action or len(data.drivers))) or actions.live_strips(parent) or active_constraints(parent)
    return bool(moves or obj.parent_type != "OBJECT" or _has_moving_parent(parent))


@contextmanager
def _alone(obj: Any) -> Iterator[Any]:
    """A scene with just this object. The artist's frame, poses and simulations stay untouched, and no mesh is skinned."""
    scene, hidden = bpy.data.scenes.new("Motionwright"), obj.hide_viewport
    resting = obj.type == "ARMATURE" and obj.data.pose_position == "REST"
    try:
        scene.render.fps, scene.render.fps_base = bpy.context.scene.render.fps, bpy.context.scene.render.fps_base
        scene.collection.objects.link(obj)
        if hidden:
            obj.hide_viewport = False
        if resting:
            obj.data.pose_position = "POSE"
        yield scene
    finally:
        if hidden:
            obj.hide_viewport = True
        if resting:
            obj.data.pose_position = "REST"
        bpy.data.scenes.remove(scene)


def evaluate(obj: Object, hierarchy: Hierarchy, frames: np.ndarray) -> Work[Shown]:
    bones = np.empty((2, len(frames), len(hierarchy) - 1, 4, 4), np.float32)
    objects = np.empty((2, len(frames), 4, 4))
    with _alone(obj) as scene:
        for row, frame in enumerate(frames.tolist()):
            scene.frame_set(int(frame))
            posed = obj.evaluated_get(scene.view_layers[0].depsgraph)
            objects[:, row] = posed.matrix_basis, posed.matrix_world
            if posed.pose:
                posed.pose.bones.foreach_get("matrix_basis", bones[0, row].ravel())
                posed.pose.bones.foreach_get("matrix", bones[1, row].ravel())
            if row % 16 == 0:
                yield row / len(frames)
    order = {bone.name: index for index, bone in enumerate(obj.pose.bones)} if obj.pose else {}
    basis, shown = bones[:, :, [order[name] for name in hierarchy.names[1:]]].swapaxes(-1, -2)
    origin = np.broadcast_to(np.eye(4), (len(frames), 1, 4, 4))
    return Shown(
        Basis(*decompose(np.concatenate([objects[0, :, None], basis], axis=1))),
        np.concatenate([origin, shown], axis=1),
        objects[1],
    )
