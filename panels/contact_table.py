"""A take's contacts as arrays, since reading thousands of them takes far longer than a redraw may."""

from typing import Any, NamedTuple

from .memory import remembered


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


def frames_away(table: Table, frame: int, most: int) -> tuple[Any, Any]:
    """The indices of the contacts nearest in time, in the list's order, and how far off each is."""
    import numpy as np

    away = np.maximum(np.maximum(table.starts - frame, frame - table.ends), 0)
    near = np.sort(np.argpartition(away, min(most, len(away)) - 1)[:most])
    return near, away[near]
