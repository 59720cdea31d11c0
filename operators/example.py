"""A scene to try the add-on in, with no files."""

from typing import Any

from .runner import QuickOperator


class MOTIONWRIGHT_OT_add_example(QuickOperator):
    """Add a walking skeleton and a stubby character, ready for Retarget"""

    bl_idname = "motionwright.add_example"
    bl_label = "Try an Example"
    needs = None

    @classmethod
    def why_not(cls, context: Any) -> str:
        return "" if context.mode == "OBJECT" else "Switch to Object Mode first"

    def run(self, context: Any) -> str:
        from .bridge import example, scenes

        source, character = example.add_walker(), example.add_character()
        context.scene.motionwright.source = source
        scenes.select_only([character])
        return f'Added "{source.name}" and "{character.name}". Press Retarget, then play'
