"""Fixing and checking the feet."""

from typing import Any

from bpy.props import BoolProperty

from ..core.work import Work, stage
from .runner import MotionOperator


class MOTIONWRIGHT_OT_fix_footskate(MotionOperator):
    """Plant the feet of the active rig's take, so that they neither slide nor sink"""

    bl_idname = "motionwright.fix_footskate"
    bl_label = "Fix Footskate"

    keep_path: BoolProperty(name="Keep Path", default=True)

    def work(self, context: Any) -> Work[str]:
        from ..core.feet.checking import measure_slide
        from ..core.feet.detection import with_contacts
        from ..core.feet.planting import plant
        from . import reports
        from .bridge import takes

        take = yield from stage(takes.open_take(context.active_object), 0, 0.15)
        body = take.known_body
        clip = with_contacts(take.clip, body)
        result = yield from stage(plant(clip, body, keep_path=self.keep_path), 0.2, 0.85)
        figures = reports.planted(self, result, body, measure_slide(clip, body).mean)
        yield from stage(take.commit(result), 0.85, 1)
        return figures
