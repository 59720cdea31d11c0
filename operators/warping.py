"""Motion warping: pose one frame, and the change spreads over its neighbours."""

from contextlib import suppress
from typing import Any

import bpy

from ..core.errors import MotionError
from ..core.work import Work
from .bridge import previews
from .bridge.actions import action_of
from .runner import MotionOperator
from .wording import counted, replanted

# A slider poses the current frame at once. Keys are written when it has been still for this many seconds.
SETTLED = 0.3
_pending: list[str] = []


def _settings(obj: Any) -> Any | None:
    action: Any = action_of(obj)
    return action.motionwright.warp if action and action.motionwright.warp.base else None


def preview(item: Any, context: Any) -> None:
    from .bridge import warps

    obj = context.active_object
    if action_of(obj) != item.id_data or not _settings(obj) or MOTIONWRIGHT_OT_warp_update.why_not(context):
        return
    with suppress(MotionError):
        if not (running := previews.running("warp", obj)):
            previews.stop()
            if not (take := warps.WarpedTake.open(obj)).was_live:
                return
            running = previews.start(previews.Preview("warp", take.shown, take.pose_at))
        running.show(context.scene.frame_current)
        _schedule(obj)


def _schedule(obj: Any) -> None:
    cancel_pending()
    _pending.append(obj.name)
    bpy.app.timers.register(_write_pending, first_interval=SETTLED)


def cancel_pending() -> None:
    _pending.clear()
    if bpy.app.timers.is_registered(_write_pending):
        bpy.app.timers.unregister(_write_pending)


def _write_pending() -> None:
    if _pending and (obj := bpy.data.objects.get(_pending.pop())) and _settings(obj):
        with bpy.context.temp_override(active_object=obj), suppress(RuntimeError):  # the operator has reported it
            bpy.ops.motionwright.warp_update()


@bpy.app.handlers.persistent
def _catch_up(*_arguments: Any) -> None:
    """The undo step of a slider was stored before its keys were written."""
    obj = bpy.context.view_layer.objects.active
    if (settings := _settings(obj)) and settings.solved_for != settings.digest():
        _schedule(obj)


unregister = cancel_pending
LISTENERS = {"warp": preview}
HANDLERS = [("undo_post", _catch_up), ("redo_post", _catch_up), ("load_post", _catch_up)]


def _summary(obj: Any, count: int) -> str:
    return f"Warped with {counted(len(obj.animation_data.action.motionwright.warp.warp_keys), 'key')}{replanted(count)}"


class MOTIONWRIGHT_OT_warp_key(MotionOperator):
    """Make the take pass through the rig's present pose on this frame"""

    bl_idname = "motionwright.warp_key"
    bl_label = "Key Pose"
    # Redoing would first undo the artist's posing.
    bl_options = {"UNDO"}
    needs = "OBJECT"

    def work(self, context: Any) -> Work[str]:
        from .bridge.warps import WarpedTake

        take = WarpedTake.open(context.active_object)
        return _summary(
            context.active_object, (yield from take.commit(take.key_from_pose(context.scene.frame_current)))
        )


class MOTIONWRIGHT_OT_warp_zero_key(MotionOperator):
    """Keep this frame as the take has it, whatever other warp keys do"""

    bl_idname = "motionwright.warp_zero_key"
    bl_label = "Zero Key"
    needs = "OBJECT"

    def work(self, context: Any) -> Work[str]:
        from ..core.edit.warping import WarpKey
        from .bridge.warps import WarpedTake

        take = WarpedTake.open(context.active_object)
        return _summary(
            context.active_object, (yield from take.commit(WarpKey(context.scene.frame_current - take.base.clip.start)))
        )


class _LiveOperator(MotionOperator):
    needs = "OBJECT"

    @classmethod
    def why_not(cls, context: Any) -> str:
        return super().why_not(context) or ("" if _settings(context.active_object) else "The take has no warp keys")

    def remake(self, obj: Any, without: int | None = None) -> Work[str]:
        from .bridge import records
        from .bridge.warps import WarpedTake

        cancel_pending()
        if (take := WarpedTake.open(obj)).was_live:
            return _summary(obj, (yield from take.commit(without=without)))
        records.drop_live_edits(obj)
        return "The take was changed by hand, so the warp has been applied as it stood"


class MOTIONWRIGHT_OT_warp_update(_LiveOperator):
    """Make the take's keys again from the warp's present settings"""

    bl_idname = "motionwright.warp_update"
    bl_label = "Update Warp"

    def work(self, context: Any) -> Work[str]:
        return self.remake(context.active_object)


class MOTIONWRIGHT_OT_warp_remove_key(_LiveOperator):
    """Remove the highlighted warp key"""

    bl_idname = "motionwright.warp_remove_key"
    bl_label = "Remove Warp Key"

    def work(self, context: Any) -> Work[str]:
        settings = context.active_object.animation_data.action.motionwright.warp
        if not 0 <= settings.active_key < len(settings.warp_keys):
            raise MotionError("Highlight a warp key first")
        return self.remake(context.active_object, settings.warp_keys[settings.active_key].frame)


class MOTIONWRIGHT_OT_warp_apply(_LiveOperator):
    """Keep the warped take as it is, and drop the warp's keys"""

    bl_idname = "motionwright.warp_apply"
    bl_label = "Apply Warp"

    def work(self, context: Any) -> Work[str]:
        from .bridge import records

        obj = context.active_object
        settings = obj.animation_data.action.motionwright.warp
        if settings.solved_for != settings.digest():
            yield from self.remake(obj)
        records.drop_live_edits(obj)
        return "The warp is applied"
