"""Motion warping: pose one frame, and the change spreads over its neighbours."""

from contextlib import suppress
from typing import TYPE_CHECKING

from bpy.types import Context, Object, PropertyGroup

from ...core.errors import MotionError
from ...core.wording import counted, replanted
from ...core.work import Work, stage
from ..base.runner import MotionOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.access import active_object, current_scene, played_record, take_record
from ..bridge.viewport import previews
from ..constrain import auto_solve

if TYPE_CHECKING:
    from ...core.edit.warping import WarpKey
    from ..bridge.live.warps import WarpedTake
    from ..bridge.properties.take import WarpSettings


def _settings(obj: Object) -> "WarpSettings | None":
    """Of a live warp. The base may be there for constraints alone."""
    action = action_of(obj)
    if not (action and (warp := take_record(action).warp).base):
        return None
    return warp if len(warp.warp_keys) or not len(take_record(action).constraints.entries) else None


def preview(item: PropertyGroup, context: Context) -> None:
    """Poses the current frame as a slider moves. Keys are written when it is still."""
    from ..bridge.live import warps

    obj = active_object(context)
    if action_of(obj) != item.id_data or not _settings(obj) or MOTIONWRIGHT_OT_warp_update.why_not(context):
        return
    with suppress(MotionError):
        if not (running := previews.running("warp", obj)):
            previews.stop()
            if not (take := warps.WarpedTake.open(obj)).was_live:
                return
            running = previews.start(previews.Preview("warp", take.shown, take.pose_at))
        running.show(current_scene(context).frame_current)
        auto_solve.schedule()


LISTENERS = {"warp": preview}


def _remade(take: "WarpedTake", new_key: "WarpKey | None" = None, without: int | None = None) -> Work[str]:
    from ..bridge.live.remaking import remake

    remade = yield from remake(take, new_key=new_key, without=without)
    return f"Warped with {counted(len(take.settings.warp_keys), 'key')}{replanted(remade.replanted)}"


class MOTIONWRIGHT_OT_warp_key(MotionOperator):
    """Make the take pass through the rig's present pose on this frame"""

    bl_idname = "motionwright.warp_key"
    bl_label = "Key Pose"
    # Redoing would first undo the artist's posing.
    bl_options = {"UNDO"}
    needs = "OBJECT"

    def work(self, context: Context) -> Work[str]:
        from ..bridge.live.warps import WarpedTake

        take = WarpedTake.open(active_object(context))
        return (yield from _remade(take, new_key=take.key_from_pose(current_scene(context).frame_current)))


class MOTIONWRIGHT_OT_warp_zero_key(MotionOperator):
    """Keep this frame as the take has it, whatever other warp keys do"""

    bl_idname = "motionwright.warp_zero_key"
    bl_label = "Zero Key"
    needs = "OBJECT"

    def work(self, context: Context) -> Work[str]:
        from ...core.edit.warping import WarpKey
        from ..bridge.live.warps import WarpedTake

        take = WarpedTake.open(active_object(context))
        return (yield from _remade(take, new_key=WarpKey(current_scene(context).frame_current - take.base.clip.start)))


class _LiveOperator(MotionOperator):
    needs = "OBJECT"

    @classmethod
    def why_not(cls, context: Context) -> str:
        return super().why_not(context) or ("" if _settings(active_object(context)) else "The take has no warp keys")

    def remake(self, obj: Object, without: int | None = None) -> Work[str]:
        from ..bridge.live.warps import WarpedTake
        from ..bridge.takes import records

        if (take := WarpedTake.open(obj)).was_live:
            return (yield from _remade(take, without=without))
        records.drop_live_edits(obj)
        return "The take was changed by hand, so the warp has been applied as it stood"


class MOTIONWRIGHT_OT_warp_update(_LiveOperator):
    """Make the take's keys again from the warp's present settings"""

    bl_idname = "motionwright.warp_update"
    bl_label = "Update Warp"

    def work(self, context: Context) -> Work[str]:
        return self.remake(active_object(context))


class MOTIONWRIGHT_OT_warp_remove_key(_LiveOperator):
    """Remove the highlighted warp key"""

    bl_idname = "motionwright.warp_remove_key"
    bl_label = "Remove Warp Key"

    def work(self, context: Context) -> Work[str]:
        settings = played_record(active_object(context)).warp
        if not 0 <= settings.active_key < len(settings.warp_keys):
            raise MotionError("Highlight a warp key first")
        return self.remake(active_object(context), settings.warp_keys[settings.active_key].frame)


class MOTIONWRIGHT_OT_warp_apply(_LiveOperator):
    """Keep the warped take as it is, and drop the warp's keys"""

    bl_idname = "motionwright.warp_apply"
    bl_label = "Apply Warp"

    def work(self, context: Context) -> Work[str]:
        from ..bridge.live import entries
        from ..bridge.live.remaking import remake, work_out
        from ..bridge.live.warps import WarpedTake
        from ..bridge.takes import records

        obj = active_object(context)
        take = WarpedTake.open(obj)
        listed = entries.read(obj, take.was_live)
        if any(entry.is_used for entry in listed):
            # The constraints stay live, on a base that has the warp but not them.
            whole = yield from stage(work_out(take, listed), 0, 0.8)
            without = [entries.Entry(**vars(entry) | {"is_used": False}) for entry in listed]
            yield from stage(remake(take, without), 0.8, 1)
            records.drop_live_edits(obj)
            whole.write(WarpedTake.open(obj))
        else:
            if take.was_live and take.settings.solved_for != take.settings.digest():
                yield from remake(take)
            records.drop_live_edits(obj)
        return "The warp is applied"
