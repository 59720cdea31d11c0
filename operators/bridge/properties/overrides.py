"""Blender saves nothing of an add-on's that an override has and its library lacks, so the scene keeps a copy."""

from typing import Any

import bpy

from .. import cache
from ..cache import Event


def _copy(source: Any, target: Any) -> None:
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
def _keep(*_arguments: Any) -> None:
    scenes: Any = bpy.data.scenes
    for scene in (scene for scene in scenes if not scene.library):
        scene.motionwright.overrides.clear()
        for obj in scene.objects:
            if obj.override_library and not obj.library and (obj.pose or len(obj.motionwright.pairs)):
                item = scene.motionwright.overrides.add()
                item.owner = obj
                _copy(obj.motionwright, item.record)


@cache.on(Event.FILE_OPENED)
def _restore(*_arguments: Any) -> None:
    scenes: Any = bpy.data.scenes
    for item in (item for scene in scenes if not scene.library for item in scene.motionwright.overrides if item.owner):
        _copy(item.record, item.owner.motionwright)
