"""Split, cut, heal and move to the origin."""

import bpy
import numpy as np
import pytest
import stage
from stage import LIMBS, ops


@pytest.fixture
def rig():
    """A planted walk with stored contacts."""
    return stage.retarget(stage.walker(5), stage.person())


def test_split(rig):
    whole = stage.track(rig, LIMBS)
    ops.split(at="1 Start, 60 Stroll")
    stage.module("operators.bridge.curves.actions").assign(rig, bpy.data.actions["Stroll"])
    assert bpy.data.actions["Start"].use_fake_user and np.allclose(stage.track(rig, LIMBS), whole[59:], atol=1e-5)
    assert stage.slide(rig) < 0.001


def test_removing_a_stride_leaves_no_jump(rig):
    usual = stage.length(np.diff(stage.track(rig, LIMBS), 2, axis=0)).max()
    ops.remove_span(frame_start=40, frame_end=75)
    assert stage.length(np.diff(stage.track(rig, LIMBS), 2, axis=0)).max() < 1.5 * usual


def test_heal_borrows_from_another_stride(rig):
    good = stage.track(rig, ["hand.L"])
    for index in range(4):
        found = stage.curve(rig, 'pose.bones["upper_arm.L"].rotation_quaternion', index)
        table = stage.keys(found)
        table[59:79, 1] = np.random.default_rng(index).normal(size=20)
        stage.set_keys(found, table)
    stage.select_bones(rig, "upper_arm.L")
    ops.heal(frame_start=60, frame_end=79)
    assert stage.length(stage.track(rig, ["hand.L"]) - good).max() < 0.01


def test_move_to_origin(rig):
    bpy.context.scene.frame_set(100)
    ops.move_to_origin(at_current_frame=True)
    left, right = stage.track(rig, ["thigh.L", "thigh.R"], [100])[0]
    assert np.allclose((left + right)[:2], 0, atol=1e-4) and abs(left[1]) < 1e-3 and left[0] > 0
    assert stage.slide(rig) < 0.001
