"""The Drag Motion tool in the viewport's toolbar, in Object Mode and in Pose Mode."""

from typing import cast

import bpy
from bpy.types import Context, Object, UILayout, WorkSpace, WorkSpaceTool
from gpu_extras.presets import draw_circle_2d

from ..operators.bridge.live import entries
from ..operators.bridge.properties.access import current_scene
from ..operators.bridge.viewport import overlay_cache
from ..operators.bridge.viewport.overlay_cache import OverlayCache
from ..operators.constrain.dragging import mouse_reach
from .memory import remembered

TOOL = "motionwright.drag_tool"


def is_active(context: Context) -> bool:
    """Tells whether Drag Motion is the current tool."""
    tool = cast(WorkSpace, context.workspace).tools.from_space_view3d_mode(context.mode, create=False)
    return tool is not None and tool.idname == TOOL


def _draw_settings(context: Context, layout: UILayout, _tool: WorkSpaceTool) -> None:
    if settings := entries.settings_of(context.active_object):
        layout.prop(settings, "spread")
        layout.prop(settings, "show_strobes")


@remembered()
def _handles(overlay: OverlayCache, obj: Object, _moment: tuple) -> list:
    from ..operators.bridge.viewport.handles import all_handles

    return all_handles(overlay, obj, current_scene())


def _draw_cursor(context: Context, _tool: WorkSpaceTool | None, mouse: tuple[int, int]) -> None:
    """A ring about the handle that a press would take."""
    obj, region, view = context.active_object, context.region, context.region_data
    if not (obj and obj.pose and (settings := entries.settings_of(obj)) and region and view):
        return
    if (overlay := overlay_cache.latest(obj)) and not overlay.session:
        from ..operators.bridge.viewport.handles import on_screen, pick, shown_frames

        scene, reach = current_scene(context), mouse_reach(context)
        handles = _handles(overlay, obj, (scene.frame_current, shown_frames(overlay, scene), settings.active))
        if handle := pick(handles, region, view, (mouse[0] - region.x, mouse[1] - region.y), reach):
            middle = on_screen(handle.place[None], region, view)[0] + (region.x, region.y)
            draw_circle_2d(tuple(middle), (1, 1, 1, 1), 0.8 * reach, segments=24)


_TOOLS = [
    type(
        f"DragTool{mode}",
        (WorkSpaceTool,),
        {
            "bl_space_type": "VIEW_3D",
            "bl_context_mode": mode,
            "bl_idname": TOOL,
            "bl_label": "Drag Motion",
            "bl_description": "Drag a joint, a path or a footprint, and have the motion around it follow",
            "bl_icon": "ops.curve.extrude_cursor",
            "bl_keymap": (("motionwright.drag", {"type": "LEFTMOUSE", "value": "PRESS"}, None),),
            "draw_settings": staticmethod(_draw_settings),
            "draw_cursor": staticmethod(_draw_cursor),
        },
    )
    for mode in ("OBJECT", "POSE")
]


def register() -> None:
    """Adds the tool to the toolbars."""
    for tool in _TOOLS:
        bpy.utils.register_tool(tool, separator=True)


def unregister() -> None:
    """Takes the tool off the toolbars."""
    for tool in _TOOLS:
        bpy.utils.unregister_tool(tool)
