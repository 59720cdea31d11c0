"""Typed ways to the add-on's own properties, and to what Blender's stubs allow to be missing."""

from typing import TYPE_CHECKING, cast

import bpy
from bpy.types import Action, Context, Object, Scene, ViewLayer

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


def current_scene(context: Context | None = None) -> Scene:
    """Returns the scene, which every operator and panel has."""
    return cast(Scene, (context or bpy.context).scene)


def current_layer(context: Context | None = None) -> ViewLayer:
    """Returns the view layer, which every operator and panel has."""
    return cast(ViewLayer, (context or bpy.context).view_layer)


def active_object(context: Context | None = None) -> Object:
    """Returns the active object, for an operator or panel whose poll has seen to it that there is one."""
    return cast(Object, (context or bpy.context).active_object)
