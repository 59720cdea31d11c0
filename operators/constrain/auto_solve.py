"""Makes a take's live edits again once their settings, or their targets, have been still for a moment."""

from contextlib import suppress
from typing import cast

import bpy
from bpy.types import Action, Depsgraph, Scene

from ..bridge import cache
from ..bridge.cache import Event
from ..bridge.curves.actions import action_of
from ..bridge.properties.access import current_layer, current_scene, take_record
from ..bridge.takes import renames
from ..bridge.takes.originals import why_not_editable
from ..bridge.viewport import overlay_cache, previews

SETTLED = 0.3  # seconds
# What was last asked for, by object, so that a solve that fails is not tried over and over.
_tried: dict[str, tuple[str, str]] = cache.kept({}, Event.AFTER_UNDO)


def schedule(*_arguments: object) -> None:
    """Starts the wait for a solve anew."""
    unregister()
    bpy.app.timers.register(_catch_up, first_interval=SETTLED)


def unregister() -> None:
    """Cancels a solve that is waiting."""
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)


def _catch_up() -> float | None:
    if overlay_cache.is_busy() or bpy.app.is_job_running("RENDER"):
        return SETTLED
    for obj in current_scene().objects:
        renames.follow(obj)
    for obj in [obj for obj in current_scene().objects if action_of(obj)]:
        record = take_record(cast(Action, action_of(obj)))
        warp, constraints = record.warp, record.constraints
        if not (warp.base or len(constraints.entries)) or why_not_editable(obj):
            continue
        # Another object that plays the same action is left alone.
        may_change = obj == current_layer().objects.active or any(i.target_name for i in constraints.entries)
        if warp.base and len(warp.warp_keys) and (warp.solved_for != warp.digest() or previews.running("warp", obj)):
            name = "warp_update"
        elif constraints.auto_solve and may_change and constraints.is_stale():
            name = "solve"
        else:
            continue
        if _tried.get(obj.name) != (asked := (warp.digest(), constraints.digest())):
            _tried[obj.name] = asked
            with bpy.context.temp_override(active_object=obj), suppress(RuntimeError):  # the operator has reported it
                getattr(bpy.ops.motionwright, name)()  # type: ignore[attr-defined]
                del _tried[obj.name]
            overlay_cache.redraw()
    return None


@cache.on(Event.AFTER_UNDO, Event.FILE_OPENED)
def _data_replaced(*_arguments: object) -> None:
    """The undo step of a slider was stored before its keys were written."""
    schedule()


@cache.on(Event.DATA_CHANGED)
def _data_changed(_scene: Scene, depsgraph: Depsgraph) -> None:
    """A target may have been moved or deleted, or a bone renamed."""
    updated = depsgraph.id_type_updated
    matters = updated("OBJECT") or updated("ARMATURE") or updated("COLLECTION")
    if matters and not (bpy.app.background or bpy.app.timers.is_registered(_catch_up)):
        schedule()


LISTENERS = {"constraints": schedule}
