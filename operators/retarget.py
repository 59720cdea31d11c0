"""Retargeting and the bone map."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ..core.errors import MotionError
from ..core.work import Work, stage
from .bridge.stored import TRAVEL
from .runner import MotionOperator


def _armature_names(_operator: Any, context: Any, _text: str) -> list[str]:
    return [obj.name for obj in context.scene.objects if obj.type == "ARMATURE" and obj != context.active_object]


def find_source(context: Any, name: str = "") -> Any:
    """The named rig, else the panel's, else the one other rig that is selected, else the one other that is animated."""
    target = context.active_object
    if name:
        source = bpy.data.objects.get(name)
        if source is None or source.type != "ARMATURE":
            raise MotionError(f'There is no armature named "{name}"')
    else:
        rigs = [obj for obj in context.view_layer.objects if obj.type == "ARMATURE" and obj != target]
        selected, animated = [rig for rig in rigs if rig.select_get()], [rig for rig in rigs if rig.animation_data]
        source = context.scene.motionwright.source or next(
            (only[0] for only in (selected, animated) if len(only) == 1), None
        )
        if source is None:
            raise MotionError("Choose the Source: the rig that has the take")
    if source == target:
        raise MotionError("The source is the active rig itself. Select the character that is to get the take")
    return source


class MOTIONWRIGHT_OT_retarget(MotionOperator):
    """Give the active character the source's take, with its feet planted"""

    bl_idname = "motionwright.retarget"
    bl_label = "Retarget"

    source: StringProperty(
        name="Source",
        description="The rig that has the take. If empty: the panel's source, or the only other animated rig",
        search=_armature_names,
        options={"SKIP_SAVE"},
    )
    travel: EnumProperty(name="Travel", description="How far the character goes", items=TRAVEL)

    def work(self, context: Any) -> Work[str]:
        from ..core.adapt.retargeting import retarget
        from ..core.adapt.settings import Settings, Travel
        from . import reports
        from .bridge import actions, bone_maps, characters, takes

        source, target = find_source(context, self.source), context.active_object
        action = actions.action_of(source)
        marked = (
            range(round(action.frame_start), round(action.frame_end) + 1) if action and action.use_frame_range else None
        )
        take = yield from stage(takes.open_take(source, marked, with_skin=False), 0, 0.1)
        character = yield from stage(characters.open_character(target), 0.1, 0.15)
        rest = yield from stage(characters.at_rest(character.rig, take.clip), 0.15, 0.15)
        work = retarget(take.clip, take.known_body, character.body, Settings(Travel(self.travel)), rest.clip)
        result = yield from stage(work, 0.15, 0.8)
        figures = reports.planted(self, result.clip, character.body, ground=result.ground)
        name = f"{(action or source).name} on {target.name}"
        yield from stage(characters.give_take(character.rig, rest, result.clip, name), 0.8, 1)
        bone_maps.store_map(character.rig, character.bone_map)
        bone_maps.store_map(take.rig, take.bone_map)
        return f"Retargeted {len(result.clip):,} frames: {figures}"
