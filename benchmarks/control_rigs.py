"""Full Rigify: retargeting beside Bake Action, releasing a drag, posing a frame, and what playing costs Blender."""

from functools import partial
from typing import Any

import bpy
import numpy as np

from benchmarks import rivals, scenes
from benchmarks.dragging import TAKE, rigify, seconds, sights
from benchmarks.scenes import module, ops, say

FRAMES, HAND = 500, "ORG-hand.L"


def bake(source: Any, rig: Any) -> float:
    """Of the mapped bones alone, which is the least that would do."""
    rig.animation_data.action = None
    rivals.constrain(source, rig)
    mapped = {row.bone for row in rig.motionwright.bone_map}
    bpy.ops.object.mode_set(mode="POSE")
    for bone in rig.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name in mapped
    options: Any = {"frame_start": 1, "frame_end": FRAMES, "only_selected": True, "visual_keying": True}
    return seconds(lambda: bpy.ops.nla.bake(**options, bake_types={"POSE"}))


def measure() -> None:
    scenes.clear()
    source, rig, scene = scenes.take(TAKE, FRAMES), rigify(), bpy.context.scene
    ops.retarget(source=source.name)  # pays for the imports
    say("Retarget s", seconds(lambda: ops.retarget(source=source.name)))
    say("Blender playing it s", seconds(lambda: [scene.frame_set(frame + 1) for frame in range(FRAMES)]))
    scene.frame_set(FRAMES // 2)
    say("first read s", seconds(lambda: sights.of(rig)))
    for entry in (-1, 0):
        place = np.array(rig.pose.bones[HAND].head) + np.array([0, 0, 0.1])
        options = {"entry": entry, "bone": HAND, "frame_start": FRAMES // 2, "location": place}
        say("release s", seconds(partial(ops.drag, **options)))
        say("read after it s", seconds(lambda: sights.of(rig)))
    puppet = module("operators.bridge.library.puppets").LivePoser(take := sights.of(rig).take)
    poses = [take.clip.cut(frame, frame + 1) for frame in range(FRAMES)]
    say("posing a frame ms", 1000 * seconds(lambda: [puppet.show(pose) for pose in poses]) / FRAMES)
    puppet.let_go()
    say("Bake Action, mapped bones s", bake(source, rig))
    rig.animation_data.action = None
    say("Bake Action, all bones s", seconds(lambda: rivals.bake(source)))


if __name__ == "__main__":
    measure()
