"""The scene's frame rate and selection, and putting them back after Blender's own operators have run."""

from collections.abc import Sequence
from typing import Any

import bpy

_KINDS = (
    "objects",
    "actions",
    "armatures",
    "meshes",
    "materials",
    "images",
    "collections",
    "cameras",
    "lights",
    "node_groups",
)


def scene_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def set_scene_rate(rate: float) -> None:
    render = bpy.context.scene.render
    render.fps = max(1, round(rate))
    render.fps_base = render.fps / rate


def select_only(objects: Sequence[Any]) -> None:
    """The first becomes the active one."""
    layer = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[0] if objects else None


class Snapshot:
    def __init__(self) -> None:
        scene, layer = bpy.context.scene, bpy.context.view_layer
        self.data = {kind: set(getattr(bpy.data, kind)) for kind in _KINDS}
        self.timing = scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end, scene.frame_current
        self.selected, self.active = [obj for obj in layer.objects if obj and obj.select_get()], layer.objects.active
        self.mode = self.active.mode if self.active else "OBJECT"

    def added(self, kind: str) -> list[Any]:
        return [data for data in getattr(bpy.data, kind) if data not in self.data[kind]]

    def everything_added(self) -> list[Any]:
        return [data for kind in _KINDS for data in self.added(kind)]

    def restore_timing(self) -> None:
        scene = bpy.context.scene
        scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end, scene.frame_current = self.timing

    def restore_selection(self) -> None:
        select_only(self.selected)
        bpy.context.view_layer.objects.active = self.active
        if self.active and self.active.mode != self.mode:
            bpy.ops.object.mode_set(mode=self.mode)

    def roll_back(self) -> None:
        if bpy.context.object and bpy.context.object.mode == "EDIT":
            bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.batch_remove(self.everything_added())
        self.restore_timing()
        self.restore_selection()
