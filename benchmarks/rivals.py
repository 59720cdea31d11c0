"""Blender's own ways to do the same jobs."""

from typing import Any

import bpy

from benchmarks.scenes import actions, activate, ops, seconds, takes


def constrain(source: Any, target: Any) -> None:
    """Sets up Blender's own way to retarget: Copy Rotation on each mapped bone, for Bake Action to follow."""
    for rig in (source, target):
        ops.find_bones(rig=rig.name)
    for row in target.motionwright.bone_map:
        if row.bone and (theirs := source.motionwright.bone_map[row.name].bone):
            for kind in ("COPY_ROTATION", "COPY_LOCATION")[: 1 + (row.name == "hips")]:
                constraint = target.pose.bones[row.bone].constraints.new(kind)
                constraint.target, constraint.subtarget = source, theirs
    activate(target)


def bake(source: Any) -> None:
    span = takes.take_span(source)
    bpy.ops.nla.bake(
        frame_start=span.start,
        frame_end=span[-1],
        only_selected=False,
        visual_keying=True,
        clear_constraints=True,
        bake_types={"POSE"},
    )


def in_graph_editor(rig: Any, name: str, **options: Any) -> float:
    """Times one of the Graph Editor's operators on all of a rig's keys."""
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False
    for curve in actions.curves_of(rig):
        curve.select, curve.hide = True, False
        curve.keyframe_points.foreach_set("select_control_point", [True] * len(curve.keyframe_points))
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        return seconds(lambda: getattr(bpy.ops.graph, name)(**options))


def cross_fade(rig: Any, other: Any, is_joined: bool) -> float:
    """Half of each or, if joined, one fading into the other over 60 frames; baked."""
    own, data = actions.action_of(rig), rig.animation_data
    span, data.action = takes.take_span(rig), None
    for action in (own, other):
        strip = data.nla_tracks.new().strips.new(
            action.name, span.start if action == own or not is_joined else span[-60], action
        )
        if actions.SLOTTED:
            strip.action_slot = action.slots[0]
    strip.extrapolation, strip.blend_in, strip.use_animated_influence, strip.influence = (
        "NOTHING",
        60,
        not is_joined,
        0.5,
    )
    bake: Any = bpy.ops.nla.bake
    time = seconds(
        lambda: bake(frame_start=span.start, frame_end=int(strip.frame_end), only_selected=False, bake_types={"POSE"})
    )
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    actions.assign(rig, own)
    return time
