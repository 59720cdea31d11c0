"""Drawing only: sidebar panels, lists, menus and overlays.

Each module here may give such classes, their `ORDER` in the sidebar, `OVERLAYS`, and a `register` and `unregister` of
its own. Its panels also show in the Graph Editor if it sets `IN_GRAPH_EDITOR`.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Iterable

import bpy

from .base import in_both_editors


def _classes(module: object) -> Iterable[type]:
    """In the order of their definition, since a panel must be registered before those within it."""
    found = [
        value for name, value in vars(module).items() if name.startswith("MOTIONWRIGHT_") and inspect.isclass(value)
    ]
    return in_both_editors(found) if hasattr(module, "IN_GRAPH_EDITOR") else found


_MODULES = sorted(
    (importlib.import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)),
    key=lambda module: getattr(module, "ORDER", 0),
)
CLASSES = [member for module in _MODULES for member in _classes(module)]
_register, _unregister = bpy.utils.register_classes_factory(CLASSES)
_handles: list[tuple[type, object]] = []


def register() -> None:
    """Registers the classes, the overlays and the menu entries."""
    _register()
    for module in _MODULES:
        for space, draw, stage in getattr(module, "OVERLAYS", ()):
            _handles.append((space, space.draw_handler_add(draw, (), "WINDOW", stage)))
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    """Undoes `register`."""
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")  # type: ignore[attr-defined]
    for module in _MODULES:
        if hasattr(module, "unregister"):
            module.unregister()
    _unregister()
