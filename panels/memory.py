"""Keeps what a redraw has worked out, since most redraws follow no change to the file."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import bpy

from ..operators.bridge.live.sights import is_busy

Function = TypeVar("Function", bound=Callable)
_EVENTS = ("undo_pre", "redo_pre", "load_pre")
_results: dict[Callable, tuple[tuple, Any]] = {}
_current: set[Callable] = set()


def remembered(through_drags: bool = False) -> Callable[[Function], Function]:
    """The last result serves until the arguments or the file change. Playing changes neither: pass the frame.

    Something that is slow to read, and that no drag changes, may be kept `through_drags`.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def recall(*arguments: Any) -> Any:
            last = _results.get(function)
            if not (last and last[0] == arguments and (function in _current or (through_drags and is_busy()))):
                last = _results[function] = arguments, function(*arguments)
                _current.add(function)
            return last[1]

        return cast(Function, recall)

    return decorate


@bpy.app.handlers.persistent
def _data_changed(*_arguments: Any) -> None:
    _current.clear()


@bpy.app.handlers.persistent
def _forget(*_arguments: Any) -> None:
    _results.clear()


def register() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_data_changed)
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(_forget)


def unregister() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_data_changed)
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).remove(_forget)
    _forget()
