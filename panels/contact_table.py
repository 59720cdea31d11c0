"""A take's contacts as arrays, since reading thousands of them takes far longer than a redraw may."""

from typing import Any, NamedTuple

from .memory import remembered

MOST_NEAR = 60  # a long take would bury its floor


class Table(NamedTuple):
    places: Any
    parts: Any
    starts: Any
    ends: Any


@remembered(through_drags=True)
def contact_table(record: Any, count: int) -> Table:
    import numpy as np

    table = Table(np.empty((count, 3), np.float32), *np.empty((3, count), np.int32))
    for name, column in zip(("place", "part", "frame_start", "frame_end"), table, strict=True):
        record.contacts.foreach_get(name, column.ravel())
    return table


@remembered()
def nearest_contacts(record: Any, count: int, frame: int) -> tuple[Any, Any]:
    """The indices of those nearest in time, nearest first, and how many frames off each is."""
    import numpy as np

    table = contact_table(record, count)
    away = np.maximum(np.maximum(table.starts - frame, frame - table.ends), 0)
    near = np.argpartition(away, min(MOST_NEAR, count) - 1)[:MOST_NEAR]
    near = near[away[near].argsort()]
    return near, away[near]
