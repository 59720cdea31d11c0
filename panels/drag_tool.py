"""The Drag Motion tool in the viewport's toolbar, in Object Mode and in Pose Mode."""

from typing import Any

import bpy
from gpu_extras.presets import draw_circle_2d

from ..operators.bridge.live import entries
from ..operators.bridge.viewport import overlay_cache
from ..operators.constrain.dragging import REACH
from .memory import remembered

TOOL = "motionwright.drag_tool"


def is_active(context: Any) -> bool:
    tool = context.workspace.tools.from_space_view3d_mode(context.mode, create=False)
    return tool is not None and tool.idname == TOOL


def _draw_settings(context: Any, layout: Any, _tool: Any) -> None:
    if settings := entries.settings_of(context.active_object):
        layout.prop(settings, "spread")
        layout.prop(settings, "show_strobes")


@remembered()
def _handles(sight: Any, obj: Any, _moment: tuple) -> list:
    from ..operators.bridge.viewport.handles import all_handles

    return all_handles(sight, obj, bpy.context.scene)


def _draw_cursor(context: Any, _tool: Any, mouse: tuple[int, int]) -> None:
    """A ring about the handle that a press would take."""
    obj, region = context.active_object, context.region
    if not (obj and obj.pose and entries.settings_of(obj) and context.region_data):
        return
    if (sight := overlay_cache.latest(obj)) and not sight.session:
        from ..operators.bridge.viewport.handles import on_screen, pick, shown_frames

        scene, reach = context.scene, REACH * context.preferences.system.ui_scale
        handles = _handles(
            sight, obj, (scene.frame_current, shown_frames(sight, scene), entries.settings_of(obj).active)
        )
        if handle := pick(handles, region, context.region_data, (mouse[0] - region.x, mouse[1] - region.y), reach):
            middle = on_screen(handle.place[None], region, context.region_data)[0] + (region.x, region.y)
            draw_circle_2d(tuple(middle), (1, 1, 1, 1), 0.8 * reach, segments=24)


_TOOLS = [
    type(
        f"DragTool{mode}",
        (bpy.types.WorkSpaceTool,),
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
    for tool in _TOOLS:
        bpy.utils.register_tool(tool, separator=True)


def unregister() -> None:
    for tool in _TOOLS:
        bpy.utils.unregister_tool(tool)
