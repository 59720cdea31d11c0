"""Operators read a take, call `core`, write the result and report. They import numpy and scipy only when run.

Each module here may give operators, `HANDLERS` for `bpy.app.handlers`, `LISTENERS` for stored properties, and a
`register` and `unregister` of its own.
"""

import importlib
import inspect
import pkgutil

import bpy

from .bridge import overrides, previews, stored
from .bridge.stored import hooks

_MODULES = [
    previews,
    overrides,
    *(importlib.import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)),
]
OPERATORS = [
    member
    for module in _MODULES
    for name, member in inspect.getmembers(module, inspect.isclass)
    if name.startswith("MOTIONWRIGHT_OT_") and member.__module__ == module.__name__
]
_HANDLERS = [handler for module in _MODULES for handler in getattr(module, "HANDLERS", ())]
_register, _unregister = bpy.utils.register_classes_factory([*stored.CLASSES, *OPERATORS])


def register() -> None:
    _register()
    stored.attach()
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)
    for module in _MODULES:
        hooks.LISTENERS.update(getattr(module, "LISTENERS", {}))
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    previews.stop()
    for module in _MODULES:
        if hasattr(module, "unregister"):
            module.unregister()
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    stored.detach()
    _unregister()
