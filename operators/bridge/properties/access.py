"""Typed ways to the add-on's own properties, and to what Blender's stubs allow to be missing."""

from typing import TYPE_CHECKING, cast

import bpy
from bpy.types import Action, AnimData, Armature, Context, Key, Object, Pose, PoseBone, Scene, ViewLayer, WindowManager

if TYPE_CHECKING:
    from .rig import RigRecord
    from .scene import SceneSettings
    from .take import TakeRecord


def take_record(action: Action) -> "TakeRecord":
    """Returns what the add-on stores on an action."""
    return action.motionwright  # type: ignore[attr-defined]


def rig_record(obj: Object) -> "RigRecord":
    """Returns what the add-on stores on an object."""
    return obj.motionwright  # type: ignore[attr-defined]


def scene_settings(scene: Scene | None = None) -> "SceneSettings":
    """Returns what the add-on stores on a scene, by default the current one."""
    return (scene or current_scene()).motionwright  # type: ignore[attr-defined]


def played_action(owner: Object | Key) -> Action:
    """Returns the action of an object that is known to play one."""
    return cast(Action, cast(AnimData, owner.animation_data).action)


def played_record(obj: Object) -> "TakeRecord":
    """Returns the record on the action of an object that is known to play one."""
    return take_record(played_action(obj))


def armature_of(obj: Object) -> Armature:
    """Returns the data of an object that is known to be an armature."""
    return cast(Armature, obj.data)


def pose_of(obj: Object) -> Pose:
    """Returns the pose of an object that is known to be an armature."""
    return cast(Pose, obj.pose)


def pose_bones(obj: Object) -> list[PoseBone]:
    """Returns the pose bones of any object. One that is no armature has none."""
    return list(obj.pose.bones) if obj.pose else []


def window_manager(context: Context | None = None) -> WindowManager:
    """Returns the window manager, which Blender has even in the background."""
    return cast(WindowManager, (context or bpy.context).window_manager)


def current_scene(context: Context | None = None) -> Scene:
    """Returns the scene, which every operator and panel has."""
    return cast(Scene, (context or bpy.context).scene)


def current_layer(context: Context | None = None) -> ViewLayer:
    """Returns the view layer, which every operator and panel has."""
    return cast(ViewLayer, (context or bpy.context).view_layer)


def active_object(context: Context | None = None) -> Object:
    """Returns the active object, for an operator or panel whose poll has seen to it that there is one."""
    return cast(Object, (context or bpy.context).active_object)
