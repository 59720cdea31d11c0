"""Natural poses from a library."""

import bpy
import numpy as np
import pytest
import stage
from examples import add_files, take
from mathutils import Vector
from stage import ops


@pytest.mark.parametrize("kind", ["plain", "rigify"])
def test_a_low_hand_brings_a_crouch_and_becomes_a_warp_key(kind):
    bpy.context.scene.render.fps = 30
    add_files("02_06")
    source = take("14_37", 60)
    rig = stage.retarget(source, stage.person() if kind == "plain" else stage.rigify())
    names = (
        ["hand.R", "head", "foot.L", "foot.R"]
        if kind == "plain"
        else ["DEF-hand.R", "DEF-spine.006", "DEF-foot.L", "DEF-foot.R"]
    )
    bpy.context.scene.frame_set(30)
    before = stage.track(rig, names, [30])[0]
    left = before[2] - before[3]
    target = before[2:].mean(axis=0) + 0.4 * np.array(Vector((left[1], -left[0], 0)).normalized()) + [0, 0, 0.25]
    ops.natural_pose(limb="arm.R", location=target)
    after = stage.track(rig, names, [30])[0]
    assert stage.length(after[0] - target) < 0.01 and after[1, 2] < before[1, 2] - 0.4
    assert stage.length(after[2:] - before[2:]).max() < 0.02
    assert [key.frame for key in stage.action(rig).motionwright.warp.warp_keys] == [30]


def test_a_natural_pose_needs_a_library_and_can_stay_unkeyed():
    rig = stage.activate(stage.person())
    rig.location = (0, 0, 0)
    bpy.context.view_layer.update()
    with pytest.raises(RuntimeError, match="library is empty"):
        ops.natural_pose()
    add_files("135_04")
    ops.natural_pose(limb="leg.L", location=(0.1, -0.5, 0.7))
    ops.natural_pose(limb="arm.R", location=np.array(rig.pose.bones["hand.R"].head) + np.array([0.1, 0, -0.1]))
    bpy.context.view_layer.update()
    assert (rig.pose.bones["foot.L"].head - Vector((0.1, -0.5, 0.7))).length < 0.002 and not rig.animation_data
