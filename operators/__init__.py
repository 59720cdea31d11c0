"""Operators read a take, call `core`, write the result and report. They import numpy and scipy only when run.

Each module here may give operators, `LISTENERS` for stored properties, and a `register` and `unregister` of its own.
Blender's handlers belong to `bridge.cache`.
"""

import importlib
import inspect
import pkgutil

import bpy

from .bridge import cache, migrations, overrides, previews, stored
from .bridge.stored import hooks

_MODULES = [
    previews,
    overrides,
    migrations,
    *(importlib.import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)),
]
OPERATORS = [
    member
    for module in _MODULES
    for name, member in inspect.getmembers(module, inspect.isclass)
    if name.startswith("MOTIONWRIGHT_OT_") and member.__module__ == module.__name__
]
_register, _unregister = bpy.utils.register_classes_factory([*stored.CLASSES, *OPERATORS])


def register() -> None:
    _register()
    stored.attach()
    cache.register()
    for module in _MODULES:
        hooks.LISTENERS.update(getattr(module, "LISTENERS", {}))
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    previews.stop()
    for module in _MODULES:
        if hasattr(module, "unregister"):
            module.unregister()
    cache.unregister()
    stored.detach()
    _unregister()
