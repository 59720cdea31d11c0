"""Any action of the file, as a clip on the active rig's body."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ....core.adapt.retargeting import retarget
from ....core.adapt.upright import turned_upright
from ....core.clip import Clip
from ....core.edit.travel import rooted_like
from ....core.errors import MotionError
from ....core.feet.detection import with_contacts
from ....core.timing.resampling import at_rate
from ....core.work import Work, stage
from ..bodies.adapters import plain_rig
from ..curves import actions
from ..curves.channels import AT_REST, by_path
from ..curves.other_channels import is_transform
from ..rigs.hierarchy import Hierarchy
from . import renames, takes
from .takes import Take

POSE_SECONDS = 2


def find_action(name: str) -> Any:
    if not name:
        raise MotionError("Choose another take")
    if (action := bpy.data.actions.get(name)) is None:
        raise MotionError(f'There is no action named "{name}"')
    return action


def marked_span(obj: Any) -> range | None:
    """The range that the artist has set on the action, if any."""
    action = actions.action_of(obj)
    return range(round(action.frame_start), round(action.frame_end) + 1) if action and action.use_frame_range else None


@contextmanager
def played_by(obj: Any, action: Any) -> Iterator[Any]:
    """A copy of a rig plays the action alone, so that the rig's own action and NLA stay out of it."""
    renames.follow(obj)
    copy, slot = obj.copy(), actions.slot_for(obj, action)
    try:
        _stand_at_rest(copy)
        actions.assign(copy, action, slot)
        _clear_leftovers(copy)
        copy.animation_data.use_nla = False
        yield copy
    finally:
        bpy.data.objects.remove(copy)


def _stand_at_rest(obj: Any) -> None:
    """What the rig's action moves holds the current frame's values, which another action may leave as they are."""
    moved = {curve.data_path.rpartition(".")[0] for curve in actions.curves_of(obj) if is_transform(curve.data_path)}
    for bone in (bone for bone in (obj.pose.bones if obj.pose else ()) if bone.path_from_id() in moved):
        bone.matrix_basis = Matrix()
    if "" in moved:
        obj.matrix_world = Matrix(plain_rig(obj).home.tolist())


def _clear_leftovers(obj: Any) -> None:
    """A bone stays where any earlier action left it, such as a root after its travel. That is no part of this take."""
    keyed = by_path(actions.curves_of(obj))
    for bone in obj.pose.bones if obj.pose else ():
        for name, rest in AT_REST.items():
            path, values = bone.path_from_id(name), getattr(bone, name)
            for index, value in enumerate(rest):
                if values[index] != value and (path, index) not in keyed and actions.is_keyed_anywhere(path, index):
                    values[index] = value


def owner_of(action: Any, likely: Any = None) -> Any:
    """The rig that an action was made for: by its record, by who plays it or an edit of it, or by its bones."""
    rigs = sorted((obj for obj in bpy.data.objects if obj.type == "ARMATURE"), key=lambda obj: obj != likely)
    for test in (
        lambda rig: rig.data == action.motionwright.armature and action in _history(rig),
        lambda rig: rig.data == action.motionwright.armature,
        lambda rig: action in _history(rig),
        lambda rig: rig.pose and actions.fits(action, rig),
    ):
        if found := next(filter(test, rigs), None):
            return found
    raise MotionError(f'No rig in this file has the bones that "{action.name}" moves. Import the take with its rig')


def _history(rig: Any) -> list[Any]:
    found, action = list[Any](), actions.action_of(rig)
    while action and action not in found:
        found.append(action)
        action = action.motionwright.original  # type: ignore[attr-defined]
    tracks = rig.animation_data.nla_tracks if rig.animation_data else ()
    return found + [strip.action for track in tracks for strip in track.strips]


def are_alike(rig: Any, other: Any) -> bool:
    """Whether an action of one rig plays the same on the other."""
    modes = [{bone.name: bone.rotation_mode for bone in obj.pose.bones} for obj in (rig, other)]
    if rig == other or modes[0] != modes[1]:
        return rig == other
    ours, theirs = Hierarchy(rig.data), Hierarchy(other.data)
    ups = [obj.matrix_world.to_quaternion().inverted() @ Vector((0, 0, 1)) for obj in (rig, other)]
    stand_alike = (ups[0] - ups[1]).length < 1e-3
    return (
        stand_alike
        and ours.names == theirs.names
        and np.allclose(ours.rest, theirs.rest, atol=1e-4 * max(ours.lengths))
    )


def open_action(action: Any, rig: Any) -> Work[Take]:
    """An action as it plays on a rig, with its body. Its `rig` is gone by the time it is returned."""
    if not actions.curves_in(action):
        raise MotionError(f'"{action.name}" has no keys')
    with played_by(rig, action) as copy:
        take = yield from takes.open_motion(copy, marked_span(copy))
        return takes.with_body(take, with_skin=False)


def rest_of(take: Take, like: Clip | None = None) -> Clip:
    """The take's rig at rest, upright, on one frame or on those of a clip."""
    clip = like or take.clip.cut(0, 1)
    return turned_upright(Clip.at_rest(take.clip.skeleton, len(clip), clip.fps, clip.start), take.up)


def clip_for(take: Take, action: Any) -> Work[Clip]:
    """With its contacts, on the take's skeleton and at its rate. One from another skeleton is retargeted."""
    obj, body = take.rig.obj, take.known_body
    owner = owner_of(action, obj)
    moves_object = any(curve.data_path in AT_REST for curve in actions.curves_in(action))
    is_native = owner == obj or (are_alike(obj, owner) and not moves_object)
    other = yield from stage(open_action(action, obj if is_native else owner), 0, 0.3)
    clip = other.clip
    if len(clip) == 1:  # a pose
        clip = replace(clip.poses(np.zeros(round(POSE_SECONDS * clip.fps), int)), start=clip.start)
    clip = at_rate(other.as_stated(with_contacts(clip, other.known_body)), take.stated_rate)
    clip = replace(clip, fps=take.clip.fps)
    if is_native:
        clip = replace(clip, skeleton=take.clip.skeleton)
    else:
        clip = (yield from stage(retarget(clip, other.known_body, body, base=rest_of(take, clip)), 0.3, 1)).clip
    return rooted_like(clip, take.clip, body, rest_of(take))
