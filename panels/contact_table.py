"""A take's contacts as arrays, since reading thousands of them takes far longer than a redraw may."""

from typing import TYPE_CHECKING, NamedTuple

from ..operators.bridge.properties.take import TakeRecord
from .memory import remembered

if TYPE_CHECKING:
    from numpy import ndarray

MOST_NEAR = 60  # a long take would bury its floor


class ContactTable(NamedTuple):
    """A row for each contact."""

    places: "ndarray"
    parts: "ndarray"
    starts: "ndarray"
    ends: "ndarray"


@remembered(through_drags=True)
def contact_table(record: TakeRecord, count: int) -> ContactTable:
    """Reads the `count` contacts of a take."""
    import numpy as np

    table = ContactTable(np.empty((count, 3), np.float32), *np.empty((3, count), np.int32))
    for name, column in zip(("place", "part", "frame_start", "frame_end"), table, strict=True):
        record.contacts.foreach_get(name, column.ravel())
    return table


@remembered()
def nearest_contacts(record: TakeRecord, count: int, frame: int) -> tuple["ndarray", "ndarray"]:
    """Returns the indices of the contacts nearest in time, nearest first, and how many frames off each is."""
    import numpy as np

    table = contact_table(record, count)
    away = np.maximum(np.maximum(table.starts - frame, frame - table.ends), 0)
    near = np.argpartition(away, min(MOST_NEAR, count) - 1)[:MOST_NEAR]
    near = near[away[near].argsort()]
    return near, away[near]
