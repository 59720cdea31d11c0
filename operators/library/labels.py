"""The labels of the library's takes."""

from bpy.props import IntProperty, StringProperty
from bpy.types import Context

from ...core.wording import counted
from ...core.work import Work, finish
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.properties.access import scene_settings
from ..bridge.properties.library import highlighted


class MOTIONWRIGHT_OT_add_label(QuickOperator):
    """Label a span of the highlighted take"""

    bl_idname = "motionwright.add_label"
    bl_label = "Add Label"
    needs = None

    label: StringProperty(name="Label", description="Any word, such as sneak", default="label")
    frame_start: IntProperty(name="Start", description="First frame; equal to End for the whole take")
    frame_end: IntProperty(name="End", description="Last frame")

    def run(self, context: Context) -> str:
        from ..bridge.library import library
        from ..bridge.library.library_takes import take_of

        item = library.highlighted_take()
        entry, span = finish(library.open_entry(take_of(item), item.is_mirrored)), (self.frame_start, self.frame_end)
        label = item.labels.add()
        label.name, item.active_label = self.label, len(item.labels) - 1
        label.frame_start, label.frame_end = span if span[0] != span[1] else map(entry.own_frame, (0, len(entry) - 1))
        return ""


class MOTIONWRIGHT_OT_remove_label(QuickOperator):
    """Remove the highlighted label"""

    bl_idname = "motionwright.remove_label"
    bl_label = "Remove Label"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).library
        item = highlighted(stored.takes, stored.active_take, "take")
        item.active_label = self.remove_from(item.labels, item.active_label, "label")
        return ""


class MOTIONWRIGHT_OT_suggest_labels(MotionOperator):
    """Replace the labels of the highlighted take with those that its speed and turning suggest"""

    bl_idname = "motionwright.suggest_labels"
    bl_label = "Suggest Labels"
    needs = None

    def work(self, context: Context) -> Work[str]:
        from ..bridge.library import library
        from ..bridge.library.library_takes import take_of

        item = library.highlighted_take()
        entry = yield from library.open_entry(take_of(item), item.is_mirrored)
        library.store_labels(item, entry, entry.labels)
        return f"{counted(len(entry.labels), 'label')} suggested"
