"""Brings up to date what versions up to 0.3.0 stored on actions. Importing this loads no numpy."""

import zlib
from collections.abc import Sequence

import bpy
from bpy.types import Action, FCurve, PropertyGroup

from .. import cache
from ..cache import Event
from ..curves import actions
from ..properties import FORMAT_VERSION
from ..properties.access import rig_record, take_record
from . import renames


def old_fingerprint(curves: Sequence[FCurve]) -> str:
    """Returns what those versions stored to notice a change. It sees only the keys' frames and values."""
    from ..curves import keys

    return f"{sum(zlib.crc32(keys.points(curve).data) for curve in curves):x}"


def upgrade_live_edits(action: Action) -> None:
    """Hides their base from exporters, and gives them a revision if their old signature still holds."""
    record, warp = take_record(action), take_record(action).warp
    if not warp.base or warp.revision:
        return
    from ..curves.revisions import revision

    actions.hide(warp.base)
    curves = actions.curves_in(action, record.slot or None)
    paths = sum(zlib.crc32(curve.data_path.encode()) for curve in curves)
    is_live = warp.signature == f"{old_fingerprint(curves)} {paths:x}"
    warp.revision = revision(action, record.slot or None) if is_live else "changed by hand"


@cache.on(Event.FILE_OPENED, Event.DATA_APPENDED)
def _upgrade_file(*_arguments: object) -> None:
    """At once, since the artist may rename a slot or a bone, or export, before using any tool."""
    for action in bpy.data.actions:
        record = take_record(action)
        if 0 < record.version <= FORMAT_VERSION and not record.revision:
            _upgrade_slot(record, "slot", action)
            _upgrade_slot(record, "original_slot", record.original)
            for item in record.companions:
                _upgrade_slot(item, "slot", item.original)
            upgrade_live_edits(action)
    for obj in bpy.data.objects:
        if obj.is_property_set("motionwright"):
            _upgrade_slot(rig_record(obj), "set_aside_slot", rig_record(obj).set_aside)
        renames.follow(obj)


def _upgrade_slot(holder: PropertyGroup, field: str, action: Action | None) -> None:
    if (handle := actions.handle_of(action, getattr(holder, field))) != getattr(holder, field):
        setattr(holder, field, handle)


def register() -> None:
    """Upgrades the open file on a timer, since it cannot be read while the add-on is being enabled."""
    bpy.app.timers.register(_upgrade_file)


def unregister() -> None:
    """Drops an upgrade that is still waiting."""
    if bpy.app.timers.is_registered(_upgrade_file):
        bpy.app.timers.unregister(_upgrade_file)
