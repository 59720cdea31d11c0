"""Pose Hands, as Blender shows it."""

import bpy
import numpy as np
import pytest
import stage
from stage import ops


def with_fingers(rig):
    with stage.editing(rig) as bones:
        for side, x in (("L", 1), ("R", -1)):
            for row, finger in enumerate(("index", "middle", "ring")):
                parent, step = f"hand.{side}", np.array([0.03 * x, 0, 0])
                knuckle = np.array(bones[parent].head) + [0.09 * x, 0.02 * (row - 1), 0]
                for joint in range(3):
                    head = knuckle + joint * step
                    bone = stage.add_bone(bones, f"{finger}_{joint + 1}.{side}", head, head + step, parent, True)
                    bone.roll, parent = row + joint, bone.name
    return rig


def bend(rig, names, times):
    parts = np.diff(stage.track(rig, names, times), axis=1)
    return stage.degrees(parts[:, 0], parts[:, 1])


@pytest.mark.quick
def test_a_fist_on_one_hand_over_a_range():
    rig = stage.retarget(stage.walker(2), with_fingers(stage.person()))
    left, right = ([f"index_{joint}.{side}" for joint in (1, 2, 3)] for side in "LR")
    ops.pose_hands(pose="FLAT")
    body = stage.track(rig, stage.LIMBS)
    bpy.ops.ed.undo_push()
    ops.pose_hands("EXEC_DEFAULT", True, pose="FIST", hands="LEFT", frame_start=15, frame_end=35)
    assert np.allclose(bend(rig, left, [14, 25, 36]), [0, 95, 0], atol=0.1) and bend(rig, right, [25]) < 0.1
    assert np.allclose(stage.track(rig, stage.LIMBS), body, atol=1e-6) and stage.flips(rig) < 20
    bpy.ops.ed.undo()
    assert bend(bpy.context.object, left, [25]) < 0.1


def test_rigify_gets_the_pose_on_its_controls():
    rig = stage.retarget(stage.walker(1), stage.rigify("human"))
    ops.pose_hands(pose="POINT")
    index, ring = ([f"DEF-f_{finger}.0{joint}.R" for joint in (1, 2, 3)] for finger in ("index", "ring"))
    assert bend(rig, index, [10]) < 3 and abs(bend(rig, ring, [10]) - 95) < 3


def test_a_rig_without_fingers_is_refused_and_stays():
    stage.walker(1)
    before = stage.state()
    with pytest.raises(RuntimeError, match="No fingers"):
        ops.pose_hands()
    assert stage.state() == before
