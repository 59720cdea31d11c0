"""The largest input, and what is beyond the limits, under a cap on memory. Name one: frames, bones, library, beyond."""

import resource
import sys
from collections.abc import Callable
from functools import partial

import bpy
import numpy as np
from bl_ext.user_default.motionwright.core.example.figures import STUBBY
from bl_ext.user_default.motionwright.operators.bridge.bodies.example import add_character
from bl_ext.user_default.motionwright.operators.bridge.curves import actions
from bl_ext.user_default.motionwright.operators.bridge.scenes import set_scene_rate
from bpy.types import Object

from benchmarks import graphs
from benchmarks.measuring import print_row, seconds
from staging import scenes
from staging.scenes import ops

CAP = 12  # GB


def timed(what: str, call: Callable[[], object]) -> None:
    """Prints a call's time, the peak of memory, and any refusal."""
    refusals = []

    def attempt() -> None:
        try:
            call()
        except RuntimeError as error:
            refusals.append(str(error).strip()[-200:])

    print_row(
        what, seconds(attempt), "peak GB so far", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, *refusals
    )


def every_edit(source: Object, rig: Object) -> None:
    """Retargets, and times each of the main edits on the result."""
    scenes.activate(rig)
    timed("retarget", partial(ops.retarget, source=source.name))
    other = {"other": scenes.action(rig).name}
    tools: dict[str, dict] = {"fix_footskate": {}, "filter": {}, "denoise": {}, "retime": {"speed": 1.2}}
    for name, options in (tools | {"blend": other, "make_loop": {}, "mirror": {}, "reduce_keys": {}}).items():
        timed(name, partial(getattr(ops, name), **options))
        if (edited := scenes.action(rig)).name != other["other"]:
            ops.go_back()
            bpy.data.actions.remove(edited)


def figure(extra_bones: int = 0) -> Object:
    """Adds a character with chains of ten bones on its head."""
    rig = add_character(STUBBY, "Figure")
    scenes.activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = scenes.armature(rig).edit_bones
    for number in range(extra_bones):
        parent, bone = bones[f"hair {number - 1}" if number % 10 else "head"], bones.new(f"hair {number}")
        bone.head, bone.parent = parent.tail, parent
        bone.tail = np.array(parent.tail) + 0.01 * np.array([np.cos(number // 10), np.sin(number // 10), 0.3])
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def frames() -> None:
    """Times the longest take."""
    every_edit(scenes.take("cmu/14_04.bvh", 200_000), figure())


def bones() -> None:
    """Times the largest rig."""
    every_edit(scenes.take("cmu/14_04.bvh", 2000), figure(1000))


def library() -> None:
    """Times the largest library, and the refusal of a larger one."""
    set_scene_rate(graphs.FPS)
    ops.library_add_files(directory=str(scenes.DATA / "cmu"))
    print_row("frames", graphs.grow(1_000_000))
    timed("build_graph", ops.build_graph)
    figure()
    timed("random_walk", ops.random_walk)
    timed("first find_similar", partial(ops.find_similar, frame_start=20, frame_end=80))
    timed("next find_similar", partial(ops.find_similar, frame_start=30, frame_end=90))
    graphs.grow(1_200_001)
    timed("build_graph beyond the limit", ops.build_graph)


def beyond() -> None:
    """Times the refusals of input past the limits."""
    source = scenes.take("cmu/07_01.bvh")
    timed("a million repeats", partial(ops.make_loop, repeats=1_000_000))
    timed("stretched to 900,000 frames", partial(ops.stretch, length=900_000))
    timed("a thousandth of the speed", partial(ops.retime, speed=0.001))
    figure(5000)
    timed("5,000 bones", partial(ops.retarget, source=source.name))
    scenes.activate(source)
    actions.curves_of(source)[0].keyframe_points.insert(1_040_000, 0)
    for name in ("fix_footskate", "filter", "make_loop", "mirror"):
        timed(f"{name} with a key on frame 1,040,000", getattr(ops, name))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (CAP << 30, CAP << 30))
    scenes.clear()
    {"frames": frames, "bones": bones, "library": library, "beyond": beyond}[sys.argv[-1]]()
