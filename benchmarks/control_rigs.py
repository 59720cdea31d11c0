"""Full Rigify: retargeting beside Bake Action, releasing a drag, posing a frame, and what playing costs Blender."""

from functools import partial

import bpy
import numpy as np
from bl_ext.user_default.motionwright.operators.bridge.library.puppets import LivePoser
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    current_scene,
    rig_record,
)
from bl_ext.user_default.motionwright.operators.bridge.viewport import overlay_cache
from bpy.types import Object

from benchmarks import baselines
from benchmarks.dragging import TAKE, timed
from benchmarks.measuring import print_row
from staging import scenes
from staging.scenes import ops

FRAMES, HAND = 500, "ORG-hand.L"


def bake(source: Object, rig: Object) -> float:
    """Times baking the mapped bones alone, which is the least that would do."""
    scenes.animation(rig).action = None
    baselines.constrain(source, rig)
    mapped = {row.bone for row in rig_record(rig).bone_map}
    bpy.ops.object.mode_set(mode="POSE")
    scenes.select_bones(rig, lambda name: name in mapped)
    return timed(
        lambda: bpy.ops.nla.bake(
            frame_start=1, frame_end=FRAMES, only_selected=True, visual_keying=True, bake_types={"POSE"}
        )
    )


def measure() -> None:
    """Prints every figure."""
    scenes.clear()
    source, rig, scene = scenes.take(TAKE, FRAMES), scenes.rigify("human"), current_scene()
    ops.retarget(source=source.name)  # pays for the imports
    print_row("Retarget s", timed(lambda: ops.retarget(source=source.name)))
    print_row("Blender playing it s", sum(timed(partial(scene.frame_set, frame + 1)) for frame in range(FRAMES)))
    scene.frame_set(FRAMES // 2)
    print_row("first read s", timed(lambda: overlay_cache.of(rig)))
    for entry in (-1, 0):
        place = np.array(scenes.pose_bones(rig)[HAND].head) + np.array([0, 0, 0.1])
        options = {"entry": entry, "bone": HAND, "frame_start": FRAMES // 2, "location": place}
        print_row("release s", timed(partial(ops.drag, **options)))
        print_row("read after it s", timed(lambda: overlay_cache.of(rig)))
    puppet = LivePoser(take := overlay_cache.of(rig).take)
    poses = [take.clip.cut(frame, frame + 1) for frame in range(FRAMES)]
    print_row("posing a frame ms", 1000 * sum(timed(partial(puppet.show, pose)) for pose in poses) / FRAMES)
    puppet.let_go()
    print_row("Bake Action, mapped bones s", bake(source, rig))
    scenes.animation(rig).action = None
    print_row("Bake Action, all bones s", timed(lambda: baselines.bake(source)))


if __name__ == "__main__":
    measure()
