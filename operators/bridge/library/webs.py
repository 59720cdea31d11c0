"""The scene's match web. It is saved with the file, and only takes that are new are matched."""

from typing import Any, NamedTuple

import bpy

from ....core.library.library import Library
from ....core.search import web as webs
from ....core.search.moments import moments_of
from ....core.work import Work, stage
from .. import cache

_DATA = "motionwright_web"


class _Woven(NamedTuple):
    strands: dict[str, webs.TakeMatches]
    web: webs.Web


# By the parts of the body that count: the whole body's, and the last selection's.
_woven: dict[tuple[str, ...], _Woven] = cache.kept({})


def open_web(takes: Library, parts: tuple[str, ...]) -> Work[webs.Web]:
    known = _woven.get(parts)
    if known and known.web.moments.keys == tuple(entry.key for entry in takes):
        return known.web
    holder = _settings().web
    before = known.strands if known else webs.unpacked(bytes(holder.get(_DATA, b""))) if holder and not parts else {}
    moments = yield from stage(moments_of(takes, parts), 0, 0.1)
    strands = yield from stage(webs.weave(moments, before), 0.1, 1)
    for stale in [own for own in _woven if own and parts]:
        del _woven[stale]
    _woven[parts] = _Woven(strands, webs.Web(moments, strands))
    return _woven[parts].web


def store_web() -> None:
    """The whole body's, in a data block of its own, since Blender copies the scene with every change."""
    settings = _settings()
    if () not in _woven:
        return
    strands = _woven[()].strands
    stamp = repr([webs.VERSION, *((key, len(own.steps)) for key, own in strands.items())])
    if settings.web is None or settings.web.library:
        settings.web = bpy.data.texts.new(".Match Web")
        settings.web.use_fake_user = False
    if settings.web.get("stamp") != stamp:
        settings.web[_DATA], settings.web["stamp"] = webs.packed(strands), stamp


def _settings() -> Any:
    scene: Any = bpy.context.scene
    return scene.motionwright.search
