"""Bringing takes in."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras.io_utils import ImportHelper

from ...core.errors import MotionError
from ...core.work import Work
from ..base.runner import MotionOperator, Outcome
from ..bridge.properties.access import current_scene, scene_settings, take_record


class MOTIONWRIGHT_OT_import_take(MotionOperator, ImportHelper):
    """Import a BVH, FBX or glTF take at the right speed and size, upright, and make it the source"""

    bl_idname = "motionwright.import_take"
    bl_label = "Import Take"
    needs = None

    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf", options={"HIDDEN"})
    frame_rate: EnumProperty(
        name="Frame Rate",
        description="Whose frame rate is used. The take plays at its true speed either way",
        items=[
            ("AUTO", "Automatic", "The take's if nothing in the file is animated yet, else the scene's"),
            ("SCENE", "Scene's", "Keep the scene's rate, and move the take's keys to suit"),
            ("TAKE", "Take's", "Set the scene to the take's rate"),
        ],
    )
    life_size: BoolProperty(
        name="Life Size", description="Correct the units and up axis of a bare skeleton", default=True
    )

    def invoke(self, context: Context, event: Event) -> Outcome:  # type: ignore[override]
        return self.ask(context, for_files=True)

    def work(self, context: Context) -> Work[str]:
        from ..bridge import scenes
        from ..bridge.curves import actions
        from ..bridge.io import files

        before, is_first = scenes.Snapshot(), not bpy.data.actions
        if (path := Path(bpy.path.abspath(self.properties.filepath))).is_dir():
            raise MotionError("Choose a BVH, FBX or glTF file")
        imported = yield from files.importing(path)
        try:
            rig = imported.rig
            if not actions.curves_of(rig):
                raise MotionError(f'"{imported.path.name}" has no animation. For a character, use File > Import')
            if self.frame_rate == "TAKE" or (self.frame_rate == "AUTO" and is_first):
                scenes.set_scene_rate(imported.rate)
            imported.key_at(scenes.scene_rate())
            for action in imported.actions:
                take_record(action).rate = scenes.scene_rate()
            done = files.stand_up(imported) if self.life_size else []
        except MotionError:
            before.roll_back()
            raise
        span, scene = actions.key_range(actions.curves_of(rig)), current_scene(context)
        scene.frame_start = span.start if is_first else scene.frame_start
        scene.frame_end = span[-1] if is_first else max(scene.frame_end, span[-1])
        scene_settings(scene).source = rig
        # A character that was selected stays so, ready for Retarget.
        active = before.active
        scenes.select_only([active if active and active.type == "ARMATURE" and active.children else rig])
        seconds = (len(span) - 1) / scenes.scene_rate()
        return ", ".join([f'Imported "{rig.name}": {seconds:.1f} s at {imported.rate:.5g} fps', *done])
