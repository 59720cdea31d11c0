"""Operators read a take, call `core`, write the result and report. They import numpy and scipy only when run."""

import inspect

import bpy

from . import (
    bands,
    batch,
    command,
    compare,
    contacts,
    cutting,
    example,
    feet,
    fitting,
    importing,
    retarget,
    signals,
    timing,
    warping,
)
from .bridge import overrides, previews, stored
from .bridge.stored import hooks

_MODULES = (
    bands,
    batch,
    compare,
    contacts,
    cutting,
    example,
    feet,
    fitting,
    importing,
    retarget,
    signals,
    timing,
    warping,
)
OPERATORS = [
    member
    for module in _MODULES
    for name, member in inspect.getmembers(module, inspect.isclass)
    if name.startswith("MOTIONWRIGHT_OT_")
]
_HANDLERS = [*previews.HANDLERS, *overrides.HANDLERS, *warping.HANDLERS, *fitting.HANDLERS]
_register, _unregister = bpy.utils.register_classes_factory([*stored.CLASSES, *OPERATORS])


def register() -> None:
    _register()
    stored.attach()
    hooks.LISTENERS.update(bands=bands.preview, warp=warping.preview, fit=fitting.refresh_volumes)
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)
    command.register()


def unregister() -> None:
    previews.stop()
    warping.cancel_pending()
    command.unregister()
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    stored.detach()
    _unregister()
