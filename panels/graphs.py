"""Panels for the library and its motion graph."""

from typing import Any

import bpy

from ..operators.bridge.properties.library import name_of
from .base import ListRows, SidebarPanel, StartPanel, ToolMenu, button, full_width, highlighted, listing, paragraph
from .memory import remembered

ORDER = 70
RESTING = ("stop", "start", "idle")


def _take_name(uid: int) -> str:
    scene: Any = bpy.context.scene
    library = scene.motionwright.library
    row = _rows(library, len(library.takes), library.last_uid).get(uid)
    return "?" if row is None else name_of(library.takes[row])


@remembered(through_drags=True)
def _rows(library: Any, _count: int, _last_uid: int) -> dict[int, int]:
    return {item.uid: row for row, item in enumerate(library.takes)}


def _is_last(part: Any) -> bool:
    return [other for other in part.id_data.motionwright.graph.parts if other.label not in RESTING][-1:] == [part]


def _gait(layout: Any, settings: Any) -> str:
    """Offers the turning families, if there are any, and returns the chosen one."""
    if not any(item.parameter == "TURN" for item in settings.families.built):
        return ""
    layout.prop(settings.families, "gait")
    return settings.families.gait


class MOTIONWRIGHT_UL_library(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        kind = "MOD_MIRROR" if item.is_mirrored else "FILE" if item.filepath else "ACTION"
        is_lost = not (item.action or item.filepath)
        row.label(text=name_of(item), icon="ERROR" if is_lost or (item.note and item.is_used) else kind)
        row.prop(item, "is_used", text="")


class MOTIONWRIGHT_UL_labels(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        row.prop(item, "name", text="", emboss=False)
        row.label(text=f"{item.frame_start}-{item.frame_end}")


class MOTIONWRIGHT_UL_transitions(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        split = row.split(factor=0.72, align=True)
        split.label(text=f"{item.played_on}: " * item.is_played + _take_name(item.other_take))
        split.label(text=f"{100 * item.distance:.0f} cm")


class MOTIONWRIGHT_UL_bans(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        row.label(text=f"{_take_name(item.take)} > {_take_name(item.other_take)}")


class MOTIONWRIGHT_UL_path_parts(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        row.label(text=item.label or "walk")
        row.label(text="" if item.label in RESTING else "to the end" if _is_last(item) else f"to {item.until:.0f}%")


class MOTIONWRIGHT_UL_hubs(ListRows):
    def fill(self, row: Any, item: Any) -> None:
        row.prop(item, "name", text="", emboss=False)
        row.label(text=f"{_take_name(item.take)} {item.frame}")


class MOTIONWRIGHT_PT_library(StartPanel):
    bl_label = "Library"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        stored, row = settings.library, layout.row(align=True)
        button(row, "library_add", text="Add Rig's", icon="ACTION", mirrored=stored.mirrored)
        button(row, "library_add_files", text="Folder", icon="FILE_FOLDER", mirrored=stored.mirrored)
        full_width(layout, stored, "mirrored")
        if stored.takes and (
            item := listing(layout, "library", stored, "takes", "active_take", "", "library_remove", 5)
        ):
            if item.note and item.is_used:
                paragraph(layout, f"It {item.note}", "ERROR")
            button(layout, "library_show", icon="PLAY")


class MOTIONWRIGHT_PT_labels(SidebarPanel):
    bl_label = "Labels"
    bl_parent_id = "MOTIONWRIGHT_PT_library"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.motionwright.library.takes)

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        if (take := highlighted(settings.library.takes, settings.library.active_take)) is None:
            layout.label(text="Highlight a take")
            return
        if label := listing(layout, "labels", take, "labels", "active_label", "add_label", "remove_label"):
            column = layout.column(align=True)
            column.prop(label, "frame_start")
            column.prop(label, "frame_end")
        button(layout, "suggest_labels")


class MOTIONWRIGHT_PT_graph(SidebarPanel):
    bl_label = "Motion Graph"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        if not settings.library.takes:
            paragraph(layout, "Add takes to the Library first, or try the example", "INFO")
            button(layout, "add_example")


class _GraphTool(SidebarPanel):
    bl_parent_id = "MOTIONWRIGHT_PT_graph"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.motionwright.library.takes)


class MOTIONWRIGHT_PT_follow_path(_GraphTool):
    bl_label = "Follow Path"
    bl_options: set[Any] = set()

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        graph = settings.graph
        layout.prop(graph, "curve")
        if not graph.curve:
            paragraph(layout, "Or draw one from above with the Annotate tool")
        if not graph.parts:
            button(layout, "add_path_part", text="Label or Speed", icon="ADD")
        elif part := listing(layout, "path_parts", graph, "parts", "active_part", "add_path_part", "remove_path_part"):
            layout.prop(part, "label")
            if part.label not in RESTING:
                layout.prop(part, "speed")
            if part.label not in RESTING and not _is_last(part):
                layout.prop(part, "until")
        button(layout, "follow_path", icon="CURVE_PATH", family=_gait(layout, settings))


class MOTIONWRIGHT_PT_go_to(_GraphTool):
    bl_label = "Go To"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        go = settings.graph.go
        layout.prop(go, "target")
        layout.prop(go, "label")
        full_width(layout, go, "stops")
        row = layout.row(align=True)
        row.use_property_split = False
        row.prop(go, "use_frame")
        field = row.row()
        field.active = go.use_frame
        field.prop(go, "frame", text="")
        button(layout, "go_to", go, text="Go To Goal" if go.target else "Go To 3D Cursor", icon="TRACKER")


class MOTIONWRIGHT_PT_random_walk(_GraphTool):
    bl_label = "Random Walk"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        for name in ("seconds", "seed", "label"):
            layout.prop(settings.graph.walk, name)
        button(layout, "random_walk", settings.graph.walk, icon="FORCE_TURBULENCE")


class MOTIONWRIGHT_PT_steer(_GraphTool):
    bl_label = "Steer"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        full_width(layout, settings.graph.steer, "follow_view")
        button(
            layout, "steer", settings.graph.steer, text="Steer and Record", icon="REC", family=_gait(layout, settings)
        )


class MOTIONWRIGHT_PT_build_graph(_GraphTool):
    bl_label = "Build Graph"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        graph = settings.graph
        layout.prop(graph, "quality")
        layout.prop(graph, "metric")
        button(layout, "build_graph", icon="NODETREE")
        if graph.summary:
            paragraph(layout, graph.summary)
            full_width(layout, graph, "show_graph")


class MOTIONWRIGHT_PT_transitions(_GraphTool):
    bl_label = "Transitions"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        graph = settings.graph
        button(layout, "list_transitions")
        if graph.transitions:
            layout.label(text="In the last result, into:" if graph.transitions[0].is_played else "Into:")
            if item := listing(layout, "transitions", graph, "transitions", "active_transition", rows=4):
                ends = _take_name(item.take), item.frame, _take_name(item.other_take), item.other_frame
                paragraph(layout, "From {} at {} to {} at {}".format(*ends))
                row = layout.row(align=True)
                button(row, "preview_transition", icon="PLAY")
                button(row, "ban_transition", icon="CANCEL")
        if graph.bans:
            layout.label(text="Banned:")
            listing(layout, "bans", graph, "bans", "active_ban", remove="lift_ban", rows=2)


class MOTIONWRIGHT_PT_snap(_GraphTool):
    bl_label = "Snap-Together Clips"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        listing(layout, "hubs", settings.graph, "hubs", "active_hub", "add_hub", "remove_hub")
        button(layout, "find_hubs")
        button(layout, "snap_clips", icon="EXPORT")


class MOTIONWRIGHT_MT_graph(ToolMenu):
    bl_label = "Motion Graph"
    groups = (
        ("library_add", "library_add_files", "library_remove", "library_show"),
        ("add_label", "remove_label", "suggest_labels"),
        ("build_graph", "follow_path", "go_to", "random_walk", "steer"),
        ("add_path_part", "remove_path_part", "list_transitions", "preview_transition", "ban_transition", "lift_ban"),
        ("find_hubs", "add_hub", "remove_hub", "snap_clips"),
    )
