"""Playing an edit over and over."""

from typing import Any

import bpy

from ..base.runner import QuickOperator
from ..bridge import cache
from ..bridge.live import entries

# While an edit cycles: the preview range and the frame from before.
CYCLING: list[tuple[bool, int, int, int]] = cache.kept([])


class MOTIONWRIGHT_OT_cycle_edit(QuickOperator):
    """Play the frames that the highlighted constraint changes, over and over; press again to stop"""

    bl_idname = "motionwright.cycle_edit"
    bl_label = "Cycle Over Edit"
    bl_options = set()
    writes = False

    @classmethod
    def why_not(cls, context: Any) -> str:
        return super().why_not(context) or ("" if context.active_object.animation_data else "The rig has no take")

    def run(self, context: Any) -> str:
        from ..bridge.takes import records, takes

        scene, obj, screen = context.scene, context.active_object, context.screen
        if CYCLING:
            is_used, first, last, frame = CYCLING.pop()
            self._play(screen, False)
            scene.frame_preview_start, scene.frame_preview_end, scene.use_preview_range = first, last, is_used
            scene.frame_set(frame)
            return ""
        settings, span = entries.settings_of(obj), takes.take_span(obj)
        first, last, spread = scene.frame_current, scene.frame_current, settings.spread if settings else 1
        if settings and 0 <= settings.active < len(settings.entries):
            item = settings.entries[settings.active]
            first, last, spread = item.frame_start, item.frame_end, item.spread or spread
        CYCLING.append(
            (scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end, scene.frame_current)
        )
        reach, scene.use_preview_range = round(spread * records.rate_of(obj)), True
        scene.frame_preview_start, scene.frame_preview_end = max(first - reach, span.start), min(last + reach, span[-1])
        self._play(screen, True)
        return f"Cycling over frames {scene.frame_preview_start} to {scene.frame_preview_end}"

    @staticmethod
    def _play(screen: Any, wanted: bool) -> None:
        if screen and not bpy.app.background and screen.is_animation_playing != wanted:
            bpy.ops.screen.animation_play()
