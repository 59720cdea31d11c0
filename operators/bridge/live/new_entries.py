"""A new constraint, filled in from the present pose and selection."""

from typing import Any

import numpy as np

from ....core.edit.scope import frame_of
from ....core.errors import MotionError
from ....core.geometry import rotations as rot
from ....core.geometry.vectors import FORWARD, length
from ....core.spacetime.flight import jumps
from ....core.spacetime.steps import Plan
from ..properties.constraints import SETTINGS
from ..rigs.matrices import transform
from ..takes.takes import Take
from . import entries
from .entries import Entry
from .goals import to_upright
from .targets import HAS_FACES

WHOLE_TAKE = ("ABOVE", "INSIDE", "LIMIT", "AVOID", "TERRAIN")
HALF_SPAN = {
    "STAY": 0.15,
    "PATH": 1.0,
    "LOOK": 0.5,
    "DISTANCE": 0.5,
    "INSIDE": 0.25,
}  # seconds either side of the current frame
MARGIN, REGION = 0.02, 0.3  # metres on a person


def selected_target(context: Any, obj: Any) -> Any | None:
    own = {obj, *obj.children_recursive}
    return next((other for other in context.view_layer.objects.selected if other not in own), None)


def selected_bones(obj: Any) -> list[str]:
    """The active one comes first."""
    names = [bone.name for bone in obj.pose.bones if (bone if hasattr(bone, "select") else bone.bone).select]
    return sorted(names, key=lambda name: name != getattr(obj.data.bones.active, "name", ""))


def from_pose(kind: str, take: Take, frame: int, bones: list[str], target: Any | None) -> Entry:
    """`take` is as it is shown."""
    clip, body, used = take.clip, take.body, SETTINGS[kind]
    first, last, size = clip.start, clip.start + len(clip) - 1, body.size if body else clip.skeleton.size
    # A body that travels cannot keep a point near one place for long.
    is_whole = kind in WHOLE_TAKE and (kind != "INSIDE" or target is not None)
    if not is_whole:
        frame_of(clip, frame)
    half = round(HALF_SPAN.get(kind, 0) * clip.fps)
    span = (first, last) if is_whole else (max(frame - half, first), min(frame + half, last))
    entry = entries.new(kind, frame_start=span[0], frame_end=span[1], target=target if "target" in used else None)
    if kind in ("AVOID", "TERRAIN") and target is None:
        raise MotionError(f"Select the {'obstacle' if kind == 'AVOID' else 'ground'} too, and the rig last")
    if kind in ("TERRAIN", "FLIGHT", "FOOTPRINT") and body is None:
        raise MotionError("The rig is not recognised as a body. Set its Bone Map first")
    if target and target.type not in HAS_FACES:
        entry.shape = "SPHERE" if getattr(target, "empty_display_type", "") == "SPHERE" else "BOX"
    entry.margin, entry.distance = MARGIN * size * (kind == "AVOID"), REGION * size
    if kind == "FLIGHT":
        if not (found := jumps(clip)):
            raise MotionError("The body never leaves the ground in this take")
        up, down = min(found, key=lambda jump: max(jump[0] - frame + first, frame - first - jump[1]))
        entry.frame_start, entry.frame_end = first + up + 1, first + down - 1
    if kind == "LOOK" and body and not bones:
        bones = [clip.skeleton.names[body.anatomy.head]]
    if "bone" in used and (bones or kind != "LIMIT"):
        _on_bones(entry, take, frame - first, bones)
    return entry


def _on_bones(entry: Entry, take: Take, index: int, bones: list[str]) -> None:
    obj, kind, target, body = take.rig.obj, entry.kind, entry.target, take.body
    if len(bones) < 1 + (kind == "DISTANCE"):
        raise MotionError(f"Select {'two bones' if kind == 'DISTANCE' else 'a bone'} in Pose Mode first")
    if missing := [name for name in bones if name not in obj.pose.bones]:
        raise MotionError(f'The rig has no bone named "{missing[0]}"')
    entry.bone, joint = bones[0], take.rig.joint_of(bones[0]) or 0
    matrix = own = obj.matrix_world @ obj.pose.bones[entry.bone].matrix
    if target:
        entry.subtarget = next(iter(selected_bones(target)), "") if target.pose else ""
        holder = (
            target.matrix_world @ target.pose.bones[entry.subtarget].matrix if entry.subtarget else target.matrix_world
        )
        own = holder.inverted_safe() @ matrix
    # An empty or a bone marks the very place. On a mesh, the point keeps the place that it has.
    is_at_target = target and not (kind == "PLACE" and target.type in HAS_FACES)
    entry.location, entry.rotation = (0, 0, 0) if is_at_target else tuple(own.translation), tuple(own.to_euler())
    to_world = to_upright(take).T
    if kind == "DISTANCE":
        entry.other_bone = bones[1]
        entry.distance = (matrix.translation - obj.matrix_world @ obj.pose.bones[bones[1]].head).length
    elif kind == "LOOK" and not target:
        turns, places = take.clip.poses(np.array([index])).pose_of([joint])
        ahead = body.direction(joint, FORWARD) * body.size if body else np.eye(3)[1] * take.clip.skeleton.size
        entry.location = tuple(transform(to_world, places[0, 0] + 1.5 * rot.rotate(turns[0, 0], ahead)))
    elif kind == "INSIDE" and not target:
        first = take.clip.start
        track = take.clip.cut(entry.frame_start - first, entry.frame_end + 1 - first).pose_of([joint]).positions[:, 0]
        entry.distance = max(entry.distance, float(length(transform(to_world, track) - entry.location).max()))
    elif kind == "LIMIT":
        entry.is_human = body is not None and not body.is_quadruped
    elif kind == "FOOTPRINT" and body:
        if (step := Plan(take.clip, body).step_at(joint, index)) is None:
            raise MotionError("Select a foot, on a frame where it stands")
        entry.frame_start = entry.frame_end = take.clip.start + step.frame
        entry.location = tuple(transform(to_world, step.place))
