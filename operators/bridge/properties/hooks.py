"""Lets a stored property tell the tool that follows it live, without importing that tool."""

from collections.abc import Callable

from bpy.types import Context

# Each is called with the property's owner and the context.
LISTENERS: dict[str, Callable[..., None]] = {}


def notifies(topic: str) -> Callable[[object, Context | None], None]:
    """Returns a property's `update` function, which calls the listener of a topic."""

    def update(owner: object, context: Context | None) -> None:
        LISTENERS[topic](owner, context)

    return update
