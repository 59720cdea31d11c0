"""The library's poses on a rig, kept until either changes."""

from ....core.family.posing import PoseDatabase
from ....core.work import Work, stage
from .. import cache
from ..takes.takes import Take
from . import library

_kept: dict[tuple, PoseDatabase] = cache.kept({})


def open_database(host: Take) -> Work[PoseDatabase]:
    """Samples the library's poses on a rig, or takes them from the cache."""
    takes = yield from stage(library.open_library(host), 0, 0.5)
    performer = takes.known_performer
    key = (performer.shape, *performer.rest.rotations[0, 0].round(4), *(entry.key for entry in takes))
    if key not in _kept:
        database = yield from stage(PoseDatabase.of(takes), 0.5, 1)
        _kept.clear()
        _kept[key] = database
    return PoseDatabase(host.known_body, _kept[key].rotations, _kept[key].ends)
