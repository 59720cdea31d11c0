"""Operators read a take, call `core`, write the result and report. They import numpy and scipy only when run."""

import inspect

import bpy

from . import feet, retarget
from .bridge import stored

_MODULES = (feet, retarget)
_OPERATORS = [
    member
    for module in _MODULES
    for name, member in inspect.getmembers(module, inspect.isclass)
    if name.startswith("MOTIONWRIGHT_OT_") and member.__module__ == module.__name__
]
_register, _unregister = bpy.utils.register_classes_factory([*stored.CLASSES, *_OPERATORS])


def register() -> None:
    _register()
    stored.attach()


def unregister() -> None:
    stored.detach()
    _unregister()
