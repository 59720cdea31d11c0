"""The way back to the original."""

import bpy
from bpy.types import Context

from ..base.runner import QuickOperator
from ..bridge.properties.access import active_object, rig_record, scene_settings
from ..bridge.takes import originals


class _OriginalOperator(QuickOperator):
    @classmethod
    def why_not(cls, context: Context) -> str:
        obj = context.active_object
        if obj and (obj.library or (obj.animation_data and obj.animation_data.use_tweak_mode)):
            return originals.why_not_editable(obj)
        return "" if obj and originals.can_go_back(obj) else "The active object's take has not been edited"


class MOTIONWRIGHT_OT_compare(_OriginalOperator):
    """Switch between the edited take and the original"""

    bl_idname = "motionwright.compare"
    bl_label = "Compare"

    def run(self, context: Context) -> str:
        obj = active_object(context)
        if rig_record(obj).set_aside:
            originals.show_edit(obj)
            return "Showing the edit"
        originals.show_original(obj)
        return "Showing the original"


class MOTIONWRIGHT_OT_go_back(_OriginalOperator):
    """Play the original again. The edited take stays in the file"""

    bl_idname = "motionwright.go_back"
    bl_label = "Go Back"

    def run(self, context: Context) -> str:
        from ..bridge.takes import new_takes

        name, preview = originals.go_back(active_object(context)), scene_settings(context.scene).graph.preview
        if preview and preview.name == name and new_takes.is_untouched(preview) and preview.users <= 2:
            bpy.data.actions.remove(preview)
            return "Back to the original"
        return f'Back to the original. The edit is kept as "{name}"'
