"""Motion made visible: paths before and after an edit, strobed poses, the drag tool's handles, and constraints."""

from typing import Any

import blf
import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..operators.bridge import entries, sights
from . import drag_tool, drawing

BEFORE, AFTER, HANDLE = (0.6, 0.6, 0.6, 0.6), (1.0, 0.75, 0.2, 1.0), (1.0, 1.0, 1.0, 1.0)
EARLIER, LATER, FOOTPRINT = (0.35, 0.65, 1.0, 0.55), (0.9, 0.6, 1.0, 0.55), (1.0, 1.0, 1.0, 0.7)
MET, MISSED = (0.3, 0.9, 0.5, 1.0), (1.0, 0.15, 0.1, 1.0)
MOST_LABELS, MOST_STROBES = 8, 60


def _settings(context: Any) -> Any | None:
    obj = context.active_object
    is_shown = obj and obj.pose and obj.mode != "EDIT" and obj.visible_get()
    return entries.settings_of(obj) if is_shown else None


def draw_motion() -> None:
    context: Any = bpy.context
    if (settings := _settings(context)) is None or not context.space_data.overlay.show_overlays:
        return
    obj, has_tool = context.active_object, drag_tool.is_active(context)
    used = [item for item in settings.entries if item.is_used] if settings.show_constraints else []
    wants_sight = has_tool or settings.show_paths or settings.show_strobes or used
    sight = sights.latest(obj) if wants_sight else None
    gpu.state.depth_test_set("NONE")
    if sight:
        from ..operators.bridge.traces import Traces

        traces = Traces(sight, obj, context.scene)
        if settings.show_strobes:
            for part, colour in zip(traces.strobes(settings.strobe_step, MOST_STROBES), (EARLIER, LATER), strict=True):
                drawing.lines(part, colour, 1.5)
        if has_tool or settings.show_paths or sight.session:
            before, after, dots = traces.paths()
            drawing.lines(before, BEFORE, 1.5)
            drawing.lines(after, AFTER, 2)
            drawing.dots(dots, AFTER, 5)
        if has_tool:
            drawing.lines(traces.footprints(), FOOTPRINT, 2)
            drawing.dots(traces.joints(), HANDLE, 9)
    for colour, is_missed in ((MET, False), (MISSED, True)):
        if items := [item for item in used if bool(item.trouble) == is_missed]:
            drawing.dots([item.place[:] for item in items], colour, 12)
            if sight:
                drawing.lines(traces.spans(items), colour, 4)
    if sight and sight.session:
        gap, is_met = traces.dragged()
        drawing.lines(gap, MET if is_met else MISSED, 2)
        drawing.dots(gap[:1], MET if is_met else MISSED, 12)


def draw_labels() -> None:
    """For the constraints nearest in time."""
    context: Any = bpy.context
    if not (
        (settings := _settings(context)) and settings.show_constraints and context.space_data.overlay.show_overlays
    ):
        return
    now, scale = context.scene.frame_current, context.preferences.system.ui_scale
    used = sorted((i for i in settings.entries if i.is_used), key=lambda i: max(i.frame_start - now, now - i.frame_end))
    blf.size(0, 11 * scale)
    for item in used[:MOST_LABELS]:
        if spot := location_3d_to_region_2d(context.region, context.region_data, item.place):
            blf.color(0, *(MISSED if item.trouble else MET))
            blf.position(0, spot.x + 10 * scale, spot.y + 6 * scale, 0)
            trouble = f": {item.trouble}" if item.trouble else ""
            blf.draw(0, f"{entries.label(item)} {entries.span_text(item)}{trouble}")


def draw_spans() -> None:
    """Along the bottom of the timeline: each span, and more faintly its spread."""
    context: Any = bpy.context
    if not ((settings := _settings(context)) and settings.show_constraints and len(settings.entries)):
        return
    to_pixels, scale = context.region.view2d.view_to_region, context.preferences.system.ui_scale
    rate = settings.id_data.motionwright.rate or context.scene.render.fps / context.scene.render.fps_base
    bars: dict[drawing.Colour, list] = {}
    for row, item in enumerate(item for item in settings.entries if item.is_used):
        colour, height = MISSED if item.trouble else MET, (3 + 4 * (row % 3)) * scale
        for reach, alpha in (((item.spread or settings.spread) * rate, 0.25), (0.5, 1.0)):
            ends = [to_pixels(frame, 0, clip=False)[0] for frame in (item.frame_start - reach, item.frame_end + reach)]
            bars.setdefault((*colour[:3], alpha), []).extend(
                (x, height, 0) for x in (ends[0], max(ends[1], ends[0] + 3))
            )
    for colour, points in bars.items():
        drawing.lines(points, colour, 3 * scale)


OVERLAYS = [
    (bpy.types.SpaceView3D, draw_motion, "POST_VIEW"),
    (bpy.types.SpaceView3D, draw_labels, "POST_PIXEL"),
    (bpy.types.SpaceDopeSheetEditor, draw_spans, "POST_PIXEL"),
]
