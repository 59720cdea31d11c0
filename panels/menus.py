"""Menu entries, which also put the tools in Blender's operator search."""

from typing import Any

import bpy

_GROUPS = (
    ("retarget", "retarget_batch", "fix_footskate", "check_motion", "detect_contacts"),
    ("denoise", "spectrum", "filter", "bands", "shape", "reduce_keys"),
    ("retime", "stretch", "shift", "reverse", "warp_time", "change_frame_rate", "match_frame_rate"),
    ("warp_key", "warp_zero_key", "warp_apply"),
    ("trim", "split", "remove_span", "heal", "move_to_origin"),
    ("compare", "go_back"),
)
_SET_UP = (
    ("import_take", "add_example", "find_bones", "show_volumes", "load_preset", "save_preset"),
    ("edit_matched_pose", "finish_matched_pose", "reset_matched_pose"),
    ("add_point_pair", "remove_point_pair"),
    ("add_contact", "trim_contact", "remove_contact"),
    ("band_preset", "use_suggested_cutoff", "reset_curve", "add_frame_pair", "remove_frame_pair"),
    ("warp_update", "warp_remove_key"),
)


def _fill(layout: Any, groups: tuple[tuple[str, ...], ...]) -> None:
    layout.operator_context = "INVOKE_DEFAULT"
    for group in groups:
        for name in group:
            layout.operator(f"motionwright.{name}")
        layout.separator()


class MOTIONWRIGHT_MT_set_up(bpy.types.Menu):
    bl_label = "Set Up"

    def draw(self, context: Any) -> None:
        _fill(self.layout, _SET_UP)


class MOTIONWRIGHT_MT_tools(bpy.types.Menu):
    bl_label = "Motionwright"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        _fill(layout, _GROUPS)
        layout.menu("MOTIONWRIGHT_MT_set_up")


def _tools_entry(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu("MOTIONWRIGHT_MT_tools")


def _import_entry(menu: Any, _context: Any) -> None:
    menu.layout.operator("motionwright.import_take", text="Motionwright Take (.bvh, .fbx, .glb)")


ENTRIES = [
    *((menu, _tools_entry) for menu in ("VIEW3D_MT_object", "VIEW3D_MT_pose", "GRAPH_MT_key")),
    ("TOPBAR_MT_file_import", _import_entry),
]
