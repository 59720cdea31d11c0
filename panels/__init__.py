"""Drawing only: sidebar panels, lists, menus and overlays."""

import inspect

import bpy

from . import fitting, lists, menus, overlays, retarget, signals, spectrum, take, timing
from .base import in_both_editors


def _members(*modules: object) -> list[type]:
    """In the order of their definition, since a panel must be registered before those within it."""
    return [
        member
        for module in modules
        for name, member in vars(module).items()
        if name.startswith("MOTIONWRIGHT_") and inspect.isclass(member)
    ]


CLASSES = [*_members(lists, menus, retarget, fitting, take), *in_both_editors(_members(signals, timing))]
_register, _unregister = bpy.utils.register_classes_factory(CLASSES)
_OVERLAYS = [
    (bpy.types.SpaceView3D, overlays.draw, "POST_VIEW"),
    (bpy.types.SpaceView3D, spectrum.draw, "POST_PIXEL"),
    (bpy.types.SpaceGraphEditor, spectrum.draw, "POST_PIXEL"),
]
_handles: list[tuple[type, object]] = []


def register() -> None:
    _register()
    for menu, entry in menus.ENTRIES:
        getattr(bpy.types, menu).append(entry)
    _handles.extend((space, space.draw_handler_add(draw, (), "WINDOW", stage)) for space, draw, stage in _OVERLAYS)


def unregister() -> None:
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")  # type: ignore[attr-defined]
    for menu, entry in menus.ENTRIES:
        getattr(bpy.types, menu).remove(entry)
    _unregister()
