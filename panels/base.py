"""What all panels share."""

import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

import bpy

from ..operators.bridge.curves.actions import action_of


class SidebarPanel(bpy.types.Panel):
    """Subclasses give `fill`, unless they only hold other panels."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motionwright"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not is_file_empty()

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.fill(layout, context.scene.motionwright, context.active_object)

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        pass


class StartPanel(SidebarPanel):
    """One that also shows while there is nothing to work on."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return True


class ListRows(bpy.types.UIList):
    """A list. Subclasses give `fill`."""

    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, active: Any) -> None:  # type: ignore[override]
        layout.use_property_split = False
        self.fill(layout.row(align=True), item)

    def fill(self, row: Any, item: Any) -> None:
        raise NotImplementedError


class ToolMenu(bpy.types.Menu):
    """A submenu of the Motionwright menu, which also puts its operators in Blender's search."""

    groups: tuple[tuple[str, ...], ...] = ()

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for number, group in enumerate(self.groups):
            if number:
                layout.separator()
            for name in group:
                layout.operator(f"motionwright.{name}")


def in_both_editors(panels: list[type]) -> Iterator[type]:
    """Each panel, and a twin of it for the Graph Editor."""
    for panel in panels:
        yield panel
        members = {name: value for name, value in vars(panel).items() if name not in ("__dict__", "__weakref__")}
        parent = {"bl_parent_id": f"{members['bl_parent_id']}_graph"} if "bl_parent_id" in members else {}
        yield type(f"{panel.__name__}_graph", panel.__bases__, members | parent | {"bl_space_type": "GRAPH_EDITOR"})


def is_file_empty() -> bool:
    return not (bpy.data.armatures or bpy.data.actions)


def record_of(obj: Any) -> Any | None:
    action: Any = action_of(obj)
    return action.motionwright if action else None


@cache
def _shared_options(operator: str, group: Any, with_range: bool) -> set[str]:
    own = getattr(bpy.ops.motionwright, operator).get_rna_type().properties  # type: ignore[attr-defined]
    unused = {"rna_type", "name", *(() if with_range else ("frame_start", "frame_end"))}
    return (set(group.bl_rna.properties.keys()) & set(own.keys())) - unused


def button(layout: Any, name: str, *groups: Any, text: str | None = None, icon: str = "NONE", **values: Any) -> None:
    """An operator that takes its options from the panel's own properties of the same names."""
    options = layout.operator(f"motionwright.{name}", icon=icon, **({} if text is None else {"text": text}))
    for group in groups:
        for key in _shared_options(name, group.__class__, getattr(group, "use_range", True)):
            setattr(options, key, getattr(group, key))
    for key, value in values.items():
        setattr(options, key, value)


def full_width(layout: Any, owner: Any, *names: str) -> None:
    """For long labels, since the sidebar is too narrow to put them beside their fields."""
    column = layout.column(align=True)
    column.use_property_split = False
    for name in names:
        column.prop(owner, name)


def letters_across() -> int:
    context: Any = bpy.context
    return int(context.region.width / context.preferences.system.ui_scale / 7)


def paragraph(layout: Any, text: str, icon: str = "NONE") -> None:
    """Text that is wrapped to the sidebar."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    width = max(letters_across() - (7 if icon == "NONE" else 11), 12)
    for count, line in enumerate(line for part in text.split("\n") for line in textwrap.wrap(part, width)):
        column.label(text=line, icon=icon if not count or icon == "NONE" else "BLANK1")


def listing(
    layout: Any, kind: str, owner: Any, items: str, active: str, add: str = "", remove: str = "", rows: int = 3
) -> Any | None:
    """A list with its buttons. Returns the highlighted item."""
    row = layout.row()
    row.template_list(f"MOTIONWRIGHT_UL_{kind}", "", owner, items, owner, active, rows=rows)
    if add or remove:
        list_buttons(row, add, remove)
    return highlighted(getattr(owner, items), getattr(owner, active))


def list_buttons(row: Any, add: str, remove: str) -> None:
    column = row.column(align=True)
    for name, icon in ((add, "ADD"), (remove, "REMOVE")):
        if name:
            button(column, name, text="", icon=icon)


def highlighted(items: Any, index: int) -> Any | None:
    return items[index] if 0 <= index < len(items) else None
