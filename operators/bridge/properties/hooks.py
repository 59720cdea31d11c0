"""Lets a stored property tell the tool that follows it live, without importing that tool."""

from collections.abc import Callable
from typing import Any

LISTENERS: dict[str, Callable[[Any, Any], None]] = {}


def notifies(topic: str) -> Callable[[Any, Any], None]:
    """An `update` function for a property."""

    def update(owner: Any, context: Any) -> None:
        LISTENERS[topic](owner, context)

    return update
