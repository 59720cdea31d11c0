"""Blender saves nothing of an add-on's that an override has and its library lacks, so the scene keeps a copy."""

import bpy
from bpy.types import PropertyGroup

from .. import cache
from ..cache import Event
from .access import rig_record, scene_settings


def _copy(source: PropertyGroup, target: PropertyGroup) -> None:
    for prop in source.bl_rna.properties[1:]:
        name, value = prop.identifier, getattr(source, prop.identifier)
        if prop.type == "COLLECTION":
            items = getattr(target, name)
            for index, item in enumerate(value):
                _copy(item, items[index] if index < len(items) else items.add())
        elif isinstance(value, bpy.types.PropertyGroup):
            _copy(value, getattr(target, name))
        else:
            setattr(target, name, value)


@cache.on(Event.BEFORE_SAVE)
def _keep(*_arguments: object) -> None:
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        scene_settings(scene).overrides.clear()
        for obj in scene.objects:
            if obj.override_library and not obj.library and (obj.pose or len(rig_record(obj).pairs)):
                item = scene_settings(scene).overrides.add()
                item.owner = obj
                _copy(rig_record(obj), item.record)


@cache.on(Event.FILE_OPENED)
def _restore(*_arguments: object) -> None:
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        for item in (item for item in scene_settings(scene).overrides if item.owner):
            _copy(item.record, rig_record(item.owner))
