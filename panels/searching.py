"""Panels for finding motion, for families and for natural poses; and a family's region in the viewport."""

from typing import Any

import bpy
from mathutils import Vector

from ..operators.bridge.curves.actions import action_of
from ..operators.bridge.properties.search import VALUES
from ..operators.by_example.pulling import HANDLES
from .base import ListRows, SidebarPanel, ToolMenu, button, full_width, highlighted, listing, paragraph
from .drawing import Sketch
from .memory import remembered

ORDER = 80
REGION, HANDLE = (1.0, 0.72, 0.15), (1.0, 1.0, 1.0, 1.0)
_ICONS = {"HAND": "VIEW_PAN", "FOOT": "MOD_DYNAMICPAINT", "TURN": "LOOP_BACK", "HEIGHT": "EMPTY_SINGLE_ARROW"}
_ICONS |= {"DISTANCE": "DRIVER_DISTANCE", "FUNCTION": "SCRIPT"}


class MOTIONWRIGHT_MT_by_example(ToolMenu):
    bl_label = "By Example"
    groups = (
        ("mark_range", "find_similar", "tick_matches", "cut_out_matches"),
        ("build_family", "apply_family", "drag_family", "family_series", "remove_family"),
        ("natural_pose",),
    )


def _take_of(match: Any) -> str:
    return match.action.name if match.action else match.name


class MOTIONWRIGHT_UL_matches(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        row.prop(item, "is_used", text="")
        row.label(text=_take_of(item))
        figures = row.row(align=True)
        figures.alignment = "RIGHT"
        figures.label(text=f"{item.frame_start}   {item.likeness:.0%}")


class MOTIONWRIGHT_UL_families(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        row.prop(item, "name", text="", emboss=False, icon=_ICONS[item.parameter])
        if VALUES[item.parameter] == "target":
            row.prop(item, "is_used", text="")


class MOTIONWRIGHT_PT_by_example(SidebarPanel):
    bl_label = "By Example"


class MOTIONWRIGHT_PT_find(SidebarPanel):
    bl_label = "Find Similar"
    bl_parent_id = "MOTIONWRIGHT_PT_by_example"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        search, column = settings.search, layout.column(align=True)
        column.use_property_split = False
        for end in ("START", "END"):
            row = column.row(align=True)
            row.prop(search, f"frame_{end.lower()}")
            button(row, "mark_range", text="", icon="TIME", end=end)
        full_width(layout, search, "reach", "only_selected")
        button(layout, "find_similar", search, icon="VIEWZOOM")
        if not settings.matches:
            return
        if item := listing(layout, "matches", settings, "matches", "active_match", rows=4):
            paragraph(layout, f"{_take_of(item)}, frames {item.frame_start} to {item.frame_end}")
            row = layout.row(align=True)
            row.label(text=f"Match {settings.active_match + 1} of {len(settings.matches)}")
            row.prop(search, "show_preview", text="", icon="HIDE_OFF" if search.show_preview else "HIDE_ON")
        column = layout.column(align=True)
        button(column, "tick_matches")
        button(column, "cut_out_matches")


class MOTIONWRIGHT_PT_family(SidebarPanel):
    bl_label = "Family"
    bl_parent_id = "MOTIONWRIGHT_PT_by_example"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        families = settings.families
        layout.prop(families, "examples")
        layout.prop(families, "parameter")
        for name in {"target": ("side", "apex"), "value": ("function",)}.get(VALUES[families.parameter], ()):
            layout.prop(families, name)
        button(layout, "build_family", families, icon="ADD")
        if not (
            families.built
            and (item := listing(layout, "families", families, "built", "active", "", "remove_family", 2))
        ):
            return
        paragraph(layout, item.summary.replace(", ", "\n", 1))
        if item.parameter == "FUNCTION":
            for index in range(item.size):
                layout.prop(item, "value", index=index, text="" if index else "Value")
        else:
            layout.prop(item, VALUES[item.parameter])
        row = layout.row(align=True)
        button(row, "drag_family", text="Drag", icon="MOUSE_LMB_DRAG")
        button(row, "apply_family", text="Apply", icon="CHECKMARK")
        row.prop(families, "show_region", text="", icon="HIDE_OFF" if families.show_region else "HIDE_ON")


def _active_family(settings: Any) -> Any | None:
    return highlighted(settings.families.built, settings.families.active)


class MOTIONWRIGHT_PT_series(SidebarPanel):
    bl_label = "Series"
    bl_parent_id = "MOTIONWRIGHT_PT_family"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _active_family(context.scene.motionwright) is not None

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        families, item = settings.families, _active_family(settings)
        layout.prop(families, "targets" if item and VALUES[item.parameter] == "target" else "amounts")
        button(layout, "family_series", targets=getattr(families.targets, "name", ""), amounts=families.amounts)


class MOTIONWRIGHT_PT_natural_pose(SidebarPanel):
    bl_label = "Natural Pose"
    bl_parent_id = "MOTIONWRIGHT_PT_by_example"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        button(layout, "natural_pose", settings.families, text="Drag a Hand or Foot", icon="MOUSE_LMB_DRAG")
        full_width(layout, settings.families, "as_warp_key")


def draw() -> None:
    context: Any = bpy.context
    settings, spots = context.scene.motionwright, list(HANDLES)
    item = _active_family(settings)
    is_shown = item and settings.families.show_region and context.space_data.overlay.show_overlays
    # The region was laid out from the start of one take, and means nothing beside another.
    action = getattr(action_of(context.active_object), "name", "")
    if item and is_shown and item.rig and item.rig == context.active_object and item.get("beside") == action:
        _region(item, tuple(item["outline"][:6])).draw()
        spots = spots or [tuple(item["spot"])]
    if not spots:
        return
    sketch = Sketch()
    turn, size = context.region_data.view_rotation, 0.012 * context.region_data.view_distance
    corners = [turn @ Vector(way) * size for way in ((1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0), (1, 0, 0))]
    for spot in spots:
        sketch.lines([Vector(spot) + corner for corner in corners], HANDLE, 3, "LINE_STRIP")
    sketch.draw()


@remembered(through_drags=True)
def _region(item: Any, _start: tuple) -> Sketch:
    sketch, points = Sketch(), list(zip(*[iter(item["outline"])] * 3, strict=True))
    sketch.lines(points, (*REGION, 0.55), 1.5 if VALUES[item.parameter] == "target" else 4)
    return sketch


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_VIEW")]
