"""Keeps what a redraw has worked out, since most redraws follow no change to the file."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from ..operators.bridge import cache
from ..operators.bridge.cache import Event
from ..operators.bridge.viewport.overlay_cache import is_busy

Function = TypeVar("Function", bound=Callable)
_results: dict[Callable, tuple[tuple, object]] = cache.kept({}, Event.BEFORE_UNDO)
_current: set[Callable] = cache.kept(set(), Event.DATA_CHANGED)


def remembered(through_drags: bool = False) -> Callable[[Function], Function]:
    """Keeps a function's last result until its arguments or the file change. Playing changes neither: pass the frame.

    Something that is slow to read, and that no drag changes, may be kept `through_drags`.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def recall(*arguments: object) -> object:
            last = _results.get(function)
            if not (last and last[0] == arguments and (function in _current or (through_drags and is_busy()))):
                last = _results[function] = arguments, function(*arguments)
                _current.add(function)
            return last[1]

        return cast(Function, recall)

    return decorate
