"""The artist's say in how takes are fitted to a character."""

from typing import Any

from ..operators.bridge.viewport import outlines
from .base import SidebarPanel, button, full_width, is_file_empty, listing, record_of

ORDER = 20


class _CharacterPanel(SidebarPanel):
    bl_parent_id = "MOTIONWRIGHT_PT_retarget"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.active_object and context.active_object.pose)


class MOTIONWRIGHT_PT_bone_map(_CharacterPanel):
    bl_label = "Bone Map"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        layout.use_property_split = False
        layout.row().prop(settings, "map_side", expand=True)
        if (rig := obj if settings.map_side == "TARGET" else settings.source) is None:
            layout.label(text="Choose a source first", icon="INFO")
            return
        row = layout.row(align=True)
        button(row, "find_bones", icon="VIEWZOOM", rig=rig.name)
        if len(rig.motionwright.bone_map):
            button(row, "find_bones", text="", icon="LOOP_BACK", rig=rig.name, forget=True)
            listing(layout, "bone_map", rig.motionwright, "bone_map", "active_row", rows=8)
            if doubtful := sum(row.is_doubtful for row in rig.motionwright.bone_map):
                layout.label(text=f"{doubtful} to check", icon="ERROR")


class MOTIONWRIGHT_PT_up_and_floor(_CharacterPanel):
    bl_label = "Up and Floor"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        layout.use_property_split = False
        layout.row().prop(settings, "map_side", expand=True)
        layout.use_property_split = True
        if (rig := obj if settings.map_side == "TARGET" else settings.source) is None:
            layout.label(text="Choose a source first", icon="INFO")
            return
        layout.prop(rig.motionwright, "up")
        row = layout.row(heading="Floor", align=True)
        row.prop(rig.motionwright, "use_floor", text="")
        field = row.row()
        field.active = rig.motionwright.use_floor
        field.prop(rig.motionwright, "floor", text="")
        if record := record_of(rig):
            layout.prop(record, "ground")
        if len(rig.motionwright.decisions):
            column = layout.box().column(align=True)
            column.label(text="Last decided")
            for decision in rig.motionwright.decisions:
                column.label(text=f"{decision.name}: {decision.text}", icon="ERROR" if decision.is_doubtful else "NONE")


class MOTIONWRIGHT_PT_body(_CharacterPanel):
    bl_label = "Body"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        record, row = obj.motionwright, layout.row(align=True)
        if record.is_matching:
            button(row, "finish_matched_pose", text="Keep", icon="CHECKMARK", keep=True)
            button(row, "finish_matched_pose", text="Discard", icon="X", keep=False)
        else:
            button(row, "edit_matched_pose", text="Matched Pose", icon="POSE_HLT")
            if len(record.pose_corrections):
                button(row, "reset_matched_pose", text="", icon="LOOP_BACK")
        layout.operator(
            "motionwright.show_volumes",
            text="Volumes and Soles",
            icon="MESH_CAPSULE",
            depress=obj.name in outlines.SHOWN,
        )
        column = layout.column(align=True)
        column.use_property_split = False
        for name in ("margin", "heel_back", "ball_forward", "sole_down"):
            column.prop(record.fit, name)


class MOTIONWRIGHT_PT_offsets(_CharacterPanel):
    bl_label = "Offsets and Reach"

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        fit, column = obj.motionwright.fit, layout.column(align=True)
        column.use_property_split = False
        for name in ("arms_out", "legs_out", "lean", "head_up", "level_head"):
            column.prop(fit, name)
        layout.label(text="Reach the Source's Place")
        full_width(layout, fit, "reach_left_arm", "reach_right_arm", "reach_left_leg", "reach_right_leg")


class MOTIONWRIGHT_PT_point_pairs(_CharacterPanel):
    bl_label = "Point Pairs"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.active_object is not None and not is_file_empty()

    def fill(self, layout: Any, settings: Any, obj: Any) -> None:
        if pair := listing(
            layout, "point_pairs", obj.motionwright, "pairs", "active_pair", "add_point_pair", "remove_point_pair"
        ):
            for bone, point in (("source_bone", "source_point"), ("bone", "point")):
                layout.prop(pair, bone)
                layout.prop(pair, point, text="Point")
            layout.prop(pair, "weight")
