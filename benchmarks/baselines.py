"""Blender's own ways to do the same jobs."""

from typing import cast

import bpy
from bl_ext.user_default.motionwright.operators.bridge.curves import actions
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    rig_record,
)
from bl_ext.user_default.motionwright.operators.bridge.takes import takes
from bpy.types import Action, CopyRotationConstraint, DopeSheet, Object, SpaceGraphEditor

from benchmarks.measuring import seconds
from staging import scenes
from staging.scenes import ops

FADE = 60  # frames


def constrain(source: Object, target: Object) -> None:
    """Sets up Blender's own way to retarget: Copy Rotation on each mapped bone, for Bake Action to follow."""
    for rig in (source, target):
        ops.find_bones(rig=rig.name)
    for row in rig_record(target).bone_map:
        if row.bone and (theirs := rig_record(source).bone_map[row.name].bone):
            constraints = scenes.pose_bones(target)[row.bone].constraints
            added = [constraints.new("COPY_ROTATION")]
            if row.name == "hips":
                added.append(constraints.new("COPY_LOCATION"))
            for constraint in cast(list[CopyRotationConstraint], added):
                constraint.target, constraint.subtarget = source, theirs
    scenes.activate(target)


def bake(source: Object) -> None:
    """Bakes the active rig over the frames of the source's take."""
    span = takes.take_span(source)
    bpy.ops.nla.bake(
        frame_start=span.start,
        frame_end=span[-1],
        only_selected=False,
        visual_keying=True,
        clear_constraints=True,
        bake_types={"POSE"},
    )


def in_graph_editor(rig: Object, name: str, **options: object) -> float:
    """Times one of the Graph Editor's operators on all of a rig's keys."""
    window = bpy.data.window_managers[0].windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    cast(DopeSheet, cast(SpaceGraphEditor, area.spaces.active).dopesheet).show_only_selected = False
    for curve in actions.curves_of(rig):
        curve.select, curve.hide = True, False
        curve.keyframe_points.foreach_set("select_control_point", [True] * len(curve.keyframe_points))
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        return seconds(lambda: getattr(bpy.ops.graph, name)(**options))


def cross_fade(rig: Object, other: Action, is_joined: bool) -> float:
    """Times baking half of each take or, if they are joined, one fading into the other."""
    own, data = scenes.action(rig), scenes.animation(rig)
    span = takes.take_span(rig)
    data.action = None
    for action in (own, other):
        strip = data.nla_tracks.new().strips.new(
            action.name, span.start if action == own or not is_joined else span[-FADE], action
        )
        if actions.SLOTTED:
            strip.action_slot = action.slots[0]
    strip.extrapolation = "NOTHING"
    strip.blend_in = FADE
    strip.use_animated_influence = not is_joined
    strip.influence = 0.5
    time = seconds(
        lambda: bpy.ops.nla.bake(
            frame_start=span.start, frame_end=int(strip.frame_end), only_selected=False, bake_types={"POSE"}
        )
    )
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    actions.assign(rig, own)
    return time
