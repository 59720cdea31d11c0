"""A scene to try the add-on in, with no files."""

from bpy.props import BoolProperty
from bpy.types import Context

from ..base.runner import QuickOperator
from ..bridge.properties.access import scene_settings


class MOTIONWRIGHT_OT_add_example(QuickOperator):
    """Add a walking skeleton and a stubby character, ready for Retarget, and a small library with a path to follow"""

    bl_idname = "motionwright.add_example"
    bl_label = "Try an Example"
    needs = None

    with_library: BoolProperty(
        name="Library", description="If the library is empty, fill it with walks, runs and turns", default=True
    )

    @classmethod
    def why_not(cls, context: Context) -> str:
        return "" if context.mode == "OBJECT" else "Switch to Object Mode first"

    def run(self, context: Context) -> str:
        from ..bridge import scenes
        from ..bridge.bodies import example

        ahead = example.clear_ahead()
        source, character = example.add_walker(ahead=ahead), example.add_character(ahead=ahead)
        scene_settings(context.scene).source = source
        message = f'Added "{source.name}" and "{character.name}". Press Retarget, then play'
        # The artist's own library is left as it is.
        if self.with_library and not scene_settings(context.scene).library.takes:
            example.add_library(source)
            scene_settings(context.scene).graph.curve = example.add_path(character.location)
            message += ". Or press Follow Path, under Motion Graph"
        scenes.select_only([character])
        return message
