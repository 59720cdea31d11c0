"""The scene's match web. It is saved with the file, and only takes that are new are matched."""

from typing import NamedTuple

import bpy

from ....core.library.library import Library
from ....core.search import web as webs
from ....core.search.moments import moments_of
from ....core.work import Work, stage
from .. import cache
from ..properties.access import scene_settings

_DATA = "motionwright_web"


class _KnownWeb(NamedTuple):
    matches: dict[str, webs.TakeMatches]
    web: webs.MatchWeb


# By the parts of the body that count: the whole body's, and the last selection's.
_webs: dict[tuple[str, ...], _KnownWeb] = cache.kept({})


def open_web(takes: Library, parts: tuple[str, ...]) -> Work[webs.MatchWeb]:
    """Returns the match web of some takes, for some parts of the body or, with none, for all of it."""
    known = _webs.get(parts)
    if known and known.web.moments.keys == tuple(entry.key for entry in takes):
        return known.web
    holder = scene_settings().search.web
    before = known.matches if known else webs.unpacked(bytes(holder.get(_DATA, b""))) if holder and not parts else {}
    moments = yield from stage(moments_of(takes, parts), 0, 0.1)
    matches = yield from stage(webs.weave(moments, before), 0.1, 1)
    for stale in [own for own in _webs if own and parts]:
        del _webs[stale]
    _webs[parts] = _KnownWeb(matches, webs.MatchWeb(moments, matches))
    return _webs[parts].web


def store_web() -> None:
    """Saves the whole body's web, in a data block of its own, since Blender copies the scene with every change."""
    settings = scene_settings().search
    if () not in _webs:
        return
    matches = _webs[()].matches
    stamp = repr([webs.VERSION, *((key, len(own.steps)) for key, own in matches.items())])
    if settings.web is None or settings.web.library:
        settings.web = bpy.data.texts.new(".Match Web")
        settings.web.use_fake_user = False
    if settings.web.get("stamp") != stamp:
        settings.web[_DATA], settings.web["stamp"] = webs.packed(matches), stamp
