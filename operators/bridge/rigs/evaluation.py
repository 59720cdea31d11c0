"""Asks Blender itself for a rig's pose, where keys alone do not tell: constraints, drivers, NLA, a moving parent."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ....core.clip import Channel
from ....core.work import Work
from ..curves import actions, channels, other_channels
from ..curves.channels import ChannelValues, Node
from .hierarchy import Hierarchy
from .matrices import decompose


class EvaluatedRig(NamedTuple):
    """A rig over frames: its channels, its bones in the object's space, and the object in the world."""

    basis: ChannelValues
    bones: np.ndarray
    placement: np.ndarray


def active_constraints(holder: Any) -> list[Any]:
    return [constraint for constraint in holder.constraints if constraint.enabled]


def follows_another_object(holder: Any) -> bool:
    return any(getattr(c, "target", None) not in (None, holder.id_data) for c in active_constraints(holder))


def has_bone_constraints(obj: Object) -> bool:
    return bool(obj.pose) and any(active_constraints(bone) for bone in obj.pose.bones)


def is_mixed(obj: Object) -> bool:
    """Whether the NLA has a say in the object's channels."""
    data = obj.animation_data
    return bool(
        actions.live_strips(obj) or (data and (data.action_influence < 1 or data.action_blend_type != "REPLACE"))
    )


def needs_evaluation(obj: Any) -> bool:
    data = obj.animation_data
    deltas = any(obj.delta_location) or any(obj.delta_rotation_euler) or tuple(obj.delta_scale) != (1, 1, 1)
    driven = data and any(not driver.mute for driver in data.drivers)
    constrained = active_constraints(obj) or has_bone_constraints(obj)
    return bool(is_mixed(obj) or deltas or driven or constrained or _has_moving_parent(obj))


def _has_moving_parent(obj: Object) -> bool:
    parent = obj.parent
    if parent is None:
        return False
    data = parent.animation_data
    moves = (data and (data.action or len(data.drivers))) or actions.live_strips(parent) or active_constraints(parent)
    return bool(moves or obj.parent_type != "OBJECT" or _has_moving_parent(parent))


@contextmanager
def _alone(obj: Any) -> Iterator[Any]:
    """A scene with just this object. The artist's frame and simulations stay untouched, and no mesh is skinned."""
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


def evaluate(obj: Object, hierarchy: Hierarchy, frames: np.ndarray) -> Work[EvaluatedRig]:
    (basis, shown), (own, placement) = yield from _matrices(obj, hierarchy, frames, ("matrix_basis", "matrix"))
    basis[:, 0] = own
    return EvaluatedRig(ChannelValues(*decompose(basis)), shown, placement)


def try_out(
    obj: Any,
    hierarchy: Hierarchy,
    nodes: Sequence[Node],
    frames: np.ndarray,
    basis: ChannelValues,
    others: Mapping[Any, Channel],
) -> Work[np.ndarray]:
    """The bones that these channel values would give. A copy of the object plays them, so the artist's is untouched."""
    copy, action = obj.copy(), bpy.data.actions.new("Motionwright")
    try:
        actions.assign(copy, action)
        data = copy.animation_data
        data.use_nla, data.action_influence, data.action_blend_type = False, 1, "REPLACE"
        changed = channels.differences(channels.read(nodes, (), frames[:1]), basis, np.zeros(len(nodes)))
        channels.write(copy, frames, list(channels.keyed(nodes, (), int(frames[0]), basis, changed)))
        other_channels.write(copy, frames, others)
        return (yield from _matrices(copy, hierarchy, frames, ("matrix",)))[0][0]
    finally:
        bpy.data.batch_remove([copy, action])


def _matrices(
    obj: Any, hierarchy: Hierarchy, frames: np.ndarray, names: Sequence[str]
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """For each named matrix of the pose bones, (frames, nodes, 4, 4); and the object's own and world matrices."""
    bones = np.tile(np.eye(4, dtype=np.float32), (len(names), len(frames), len(hierarchy), 1, 1))
    objects = np.empty((2, len(frames), 4, 4))
    with _alone(obj) as scene:
        for row, frame in enumerate(frames.tolist()):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            posed = obj.evaluated_get(scene.view_layers[0].depsgraph)
            objects[:, row] = posed.matrix_basis, posed.matrix_world
            for table, name in zip(bones, names if posed.pose else (), strict=False):
                posed.pose.bones.foreach_get(name, table[row, 1:].ravel())
            if row % 16 == 0:
                yield row / len(frames)
    order = {bone.name: node for node, bone in enumerate(obj.pose.bones, start=1)} if obj.pose else {}
    return bones[:, :, [0, *(order[name] for name in hierarchy.names[1:])]].swapaxes(-1, -2).astype(float), objects
