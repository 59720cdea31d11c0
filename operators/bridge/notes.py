"""Warnings that arise deep in the bridge. The operator that is running reports them once it has succeeded."""

_pending: dict[str, None] = {}


def add(warning: str) -> None:
    """Queues a warning, unless it is empty."""
    if warning:
        _pending[warning] = None


def pop_warnings() -> list[str]:
    """Returns the queued warnings and forgets them: each once, in the order in which they arose."""
    found = list(_pending)
    _pending.clear()
    return found
