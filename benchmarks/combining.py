"""Blends, joins and loops beside baking a cross-fade of two NLA strips, on 2,000 frames and on ten times that."""

import sys
import tracemalloc
from collections.abc import Mapping
from functools import partial

import bpy
import numpy as np
from bl_ext.user_default.motionwright.core.adapt.bodies import body_of
from bl_ext.user_default.motionwright.core.blend.blending import Blend
from bl_ext.user_default.motionwright.core.blend.registration import register
from bl_ext.user_default.motionwright.core.blend.source import Source
from bl_ext.user_default.motionwright.core.example import figures
from bl_ext.user_default.motionwright.core.example.walk import walk
from bl_ext.user_default.motionwright.core.feet.planting import plant
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    current_layer,
    current_scene,
    scene_settings,
)
from bpy.types import Action, Object

from benchmarks.baselines import cross_fade
from benchmarks.measuring import print_row, seconds
from staging import scenes
from staging.scenes import ops


def two_takes(frames: int, character: str | None) -> tuple[Object, Action]:
    """Returns a rig with one take, and an action of the same rig with another."""
    scenes.clear()
    rig, made = scenes.character(character) if character else None, []
    for name in ("cmu/14_22.bvh", "cmu/14_21.bvh"):
        source = scenes.take(name, frames)
        if rig:
            scenes.activate(rig)
            ops.retarget(source=source.name)
        made.append(scenes.action(rig or source))
    return rig or source, made[0]


def timings(frames: int, character: str | None) -> None:
    """Prints each tool's time beside that of baking."""
    rig, other = two_takes(frames, character)
    curve = bpy.data.curves.new("Path", "CURVE")
    bpy.data.objects.new("Path", curve)
    spline = curve.splines.new("POLY")
    spline.points.add(2)
    spline.points.foreach_set("co", [0, 0, 0, 1, 50, 0, 0, 1, 100, 80, 0, 1])
    for action in (scenes.action(rig), other):
        ops.add_sequence_take(action=action.name)
    named = {"other": other.name}
    tools: dict[str, Mapping[str, object]] = {
        "blend": named,
        "add_difference": named | {"base": scenes.action(rig).name},
        "match_timing": named,
        "transition": named,
        "build_sequence": {},
        "make_loop": {},
        "match_pose": {**named, "frame": 5},
        "root_motion": {},
        "make_in_place": {},
        "mirror": {},
        "bend": {"curve": "Path"},
    }
    times = {}
    for name, options in tools.items():
        times[name] = seconds(partial(getattr(ops, name), **options))
        ops.go_back()
    slider(rig, other)
    mixed, joined = (cross_fade(rig, other, is_joined) if frames <= 2000 else np.nan for is_joined in (False, True))
    for name, time in times.items():
        baking = joined if name in ("transition", "build_sequence") else mixed
        print_row(character or "BVH", frames, name, time, "baking", baking, "times faster", baking / time)


def slider(rig: Object, other: Action) -> None:
    """Prints how quickly a blend follows its slider."""
    current_scene().frame_set(1000)
    ops.add_blend_take()
    settings = scene_settings().blend
    first = seconds(lambda: setattr(settings.takes[0], "action", other))

    def drag(weight: float) -> None:
        settings.takes[0].weight = weight
        current_layer().update()

    times = [seconds(partial(drag, weight)) for weight in np.linspace(0.1, 0.9, 60)]
    print_row("slider", "first s", first, "updates a second", 1 / float(np.median(times)))
    settings.show_preview = False


def core(frames: int) -> None:
    """Prints the time and memory of `core` alone at 30 frames a second, where a frame count is the most work."""
    clips = [walk(figures.skeleton_of(figures.PERSON), frames / 30, 30, turning) for turning in (0.1, -0.2)]
    body = body_of(clips[0])
    sources = [Source(clip, body) for clip in clips]
    made = []
    aligning = seconds(lambda: made.append(finish(register(sources))))
    blend = Blend(made[0], np.array([0.5, 0.5]))
    blending = seconds(lambda: finish(plant(blend.clip(), body)))
    tracemalloc.start()
    finish(register([Source(clip, body) for clip in clips]))
    print_row(
        "core", frames, "align s", aligning, "peak MB", tracemalloc.get_traced_memory()[1] / 1e6, "blend s", blending
    )
    tracemalloc.stop()


if __name__ == "__main__":
    timings(1000, None)  # loads what the operators import
    for count in (2000, 20000) if "--long" in sys.argv else (2000,):
        core(count)
        for name in (None, "m2m-sample-rig.glb"):
            timings(count, name)
