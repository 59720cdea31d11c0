"""The artist's say in how takes are fitted to a character."""

from bpy.types import Context, Object, UILayout

from ..operators.bridge.properties.access import active_object, rig_record
from ..operators.bridge.properties.scene import SceneSettings
from ..operators.bridge.viewport import outlines
from .base import SidebarPanel, button, full_width, is_file_empty, listing, optional_field, record_of

ORDER = 20


class _CharacterPanel(SidebarPanel):
    bl_parent_id = "MOTIONWRIGHT_PT_retarget"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.active_object and context.active_object.pose)


def _chosen_rig(layout: UILayout, settings: SceneSettings) -> Object | None:
    """Offers the character and the source, and returns the chosen one."""
    row = layout.row()
    row.use_property_split = False
    row.prop(settings, "map_side", expand=True)
    if (rig := active_object() if settings.map_side == "TARGET" else settings.source) is None:
        layout.label(text="Choose a source first", icon="INFO")
    return rig


class MOTIONWRIGHT_PT_up_and_floor(_CharacterPanel):
    bl_label = "Up and Floor"

    def fill(self, layout: UILayout, settings: SceneSettings, obj: Object | None) -> None:
        if (rig := _chosen_rig(layout, settings)) is None:
            return
        layout.prop(stored := rig_record(rig), "up")
        layout.prop(stored.fit, "legs")
        optional_field(layout.row(heading="Floor", align=True), stored, "floor")
        if record := record_of(rig):
            layout.prop(record, "ground")
        if len(stored.decisions):
            column = layout.box().column(align=True)
            column.label(text="Last decided")
            for decision in stored.decisions:
                column.label(text=f"{decision.name}: {decision.text}", icon="ERROR" if decision.is_doubtful else "NONE")


class MOTIONWRIGHT_PT_body(_CharacterPanel):
    bl_label = "Body"

    def fill(self, layout: UILayout, settings: SceneSettings, obj: Object | None) -> None:
        record, row = rig_record(active_object()), layout.row(align=True)
        if record.is_matching:
            button(row, "finish_matched_pose", text="Keep", icon="CHECKMARK", keep=True)
            button(row, "finish_matched_pose", text="Discard", icon="X", keep=False)
        else:
            button(row, "edit_matched_pose", text="Matched Pose", icon="POSE_HLT")
            if len(record.pose_corrections):
                button(row, "reset_matched_pose", text="", icon="LOOP_BACK")
        is_shown = active_object().name in outlines.SHOWN
        layout.operator("motionwright.show_volumes", text="Volumes and Soles", icon="MESH_CAPSULE", depress=is_shown)
        full_width(layout, record.fit, "margin", "heel_back", "ball_forward", "sole_down")


class MOTIONWRIGHT_PT_offsets(_CharacterPanel):
    bl_label = "Offsets and Reach"

    def fill(self, layout: UILayout, settings: SceneSettings, obj: Object | None) -> None:
        fit = rig_record(active_object()).fit
        full_width(layout, fit, "arms_out", "legs_out", "lean", "head_up", "level_head")
        layout.label(text="Reach the Source's Place")
        full_width(layout, fit, "reach_left_arm", "reach_right_arm", "reach_left_leg", "reach_right_leg")


class MOTIONWRIGHT_PT_point_pairs(_CharacterPanel):
    bl_label = "Point Pairs"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.active_object is not None and not is_file_empty()

    def fill(self, layout: UILayout, settings: SceneSettings, obj: Object | None) -> None:
        rig = rig_record(active_object())
        if pair := listing(layout, "point_pairs", rig, "pairs", "active_pair", "add_point_pair", "remove_point_pair"):
            for bone, point in (("source_bone", "source_point"), ("bone", "point")):
                layout.prop(pair, bone)
                layout.prop(pair, point, text="Point")
            layout.prop(pair, "weight")
