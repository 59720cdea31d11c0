"""Warnings that arise deep in the bridge. The operator that is running reports them once it has succeeded."""

_pending: dict[str, None] = {}


def add(warning: str) -> None:
    if warning:
        _pending[warning] = None


def pop_warnings() -> list[str]:
    """Each once, in the order in which they arose."""
    found = list(_pending)
    _pending.clear()
    return found
