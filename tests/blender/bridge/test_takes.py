"""Reading and writing a take, and the way back to the original."""

import bpy
import numpy as np
import pytest
import stage
from stage import LIMBS, ops


@pytest.fixture
def rig():
    return stage.walker()


def read(rig):
    return stage.module("core.work").finish(stage.module("operators.bridge.takes.takes").open_motion(rig))


def write(take, clip):
    basis = stage.module("core.work").finish(take.basis_for(clip))
    stage.module("operators.bridge.takes.edits").commit(take, stage.module("core.stack.edit").Edited(clip), basis)


def _odd_inheritance(rig):
    for bone, mode in zip(rig.data.bones, ("FULL", "NONE", "ALIGNED", "AVERAGE", "FIX_SHEAR") * 9, strict=False):
        bone.inherit_scale = mode
    rig.data.bones["neck"].use_inherit_rotation = rig.data.bones["hips"].use_local_location = False
    rig.pose.bones["hips"].scale, rig.pose.bones["upper_arm.L"].scale = (1.2,) * 3, (0.8,) * 3


def _moving_parent(rig):
    rig.parent = bpy.data.objects.new("Ship", None)
    bpy.context.scene.collection.objects.link(rig.parent)
    for frame in (1, 80):
        rig.parent.location.x, rig.parent.rotation_euler.z = frame / 100, frame / 100
        rig.parent.keyframe_insert("location", frame=frame)
        rig.parent.keyframe_insert("rotation_euler", frame=frame)


def _uneven_scale(rig):
    rig.scale = 1.2, 1.2, 0.8


def _hidden(rig):
    rig.pose.bones["head"].driver_add("location", 0).driver.expression = "frame / 1000"
    rig.hide_viewport = True


@pytest.mark.parametrize("change", [lambda rig: None, _odd_inheritance, _moving_parent, _uneven_scale, _hidden])
def test_the_clip_is_what_blender_shows(rig, change):
    change(rig)
    bpy.context.view_layer.update()
    take, before = read(rig), stage.state()
    write(take, take.clip)
    assert stage.state() == before, "writing back an unedited take changes nothing"
    rig.hide_viewport = False
    assert np.allclose(take.clip.pose.positions[:, 1:], stage.track(rig, take.clip.skeleton.names[1:]), atol=2e-5)


@pytest.mark.parametrize("change", [lambda rig: None, _odd_inheritance, _moving_parent])
def test_blender_shows_what_was_written(rig, change):
    change(rig)
    bpy.context.view_layer.update()
    take = read(rig)
    edited = take.clip.moved(1, np.array([0.1, 0.2, 0.3]), np.array([0.8, 0, 0, 0.6]))
    write(take, edited)
    assert np.allclose(edited.pose.positions[:, 1:], stage.track(rig, edited.skeleton.names[1:]), atol=2e-5)


@pytest.mark.parametrize("kind", ["CONSTANT", "LINEAR", "BEZIER", "BOUNCE"])
@pytest.mark.parametrize("values", [(1,), (1, 1, 1), (0, 2, -1, 3)])
def test_sparse_keys_are_read_as_blender_plays_them(rig, kind, values):
    curve, frames = stage.curves(rig)[0], np.arange(-3.0, 30)
    curve.keyframe_points.clear()
    for frame, value in zip((1, 4.5, 9, 20), values, strict=False):
        curve.keyframe_points.insert(frame, value).interpolation = kind
    read = stage.module("operators.bridge.curves.keys").sample(curve, frames)
    assert np.allclose(read, [curve.evaluate(frame) for frame in frames], atol=1e-6)


def test_equal_keys_with_tilted_handles_are_not_read_as_still(rig):
    curve = stage.curve(rig, 'pose.bones["head"].rotation_quaternion', 1)
    curve.keyframe_points.clear()
    for frame in (1, 60):
        curve.keyframe_points.insert(frame, 0)
    first = curve.keyframe_points[0]
    first.handle_right_type, first.handle_right = "FREE", (20, 0.5)
    clip = read(rig).clip
    assert np.ptp(clip.rotations[:, clip.skeleton.index("head")], axis=0).max() > 0.1


@pytest.mark.quick
def test_going_back(rig):
    original, character = stage.action(rig), stage.character()
    character.pose.bones["head"].rotation_quaternion = 0.8, 0.6, 0, 0
    stage.retarget(rig, character)
    ops.go_back()
    assert stage.action(character) is None
    assert np.allclose(character.pose.bones["head"].rotation_quaternion, (0.8, 0.6, 0, 0))
    assert np.allclose(character.pose.bones["thigh.L"].rotation_quaternion, (1, 0, 0, 0))

    stage.activate(rig)
    ops.filter()
    ops.retime()
    assert len(bpy.data.actions) == 3, "a second edit works on the same copy"
    ops.compare()
    assert stage.action(rig) == original and not ops.filter.poll()
    ops.go_back()
    assert stage.action(rig) == original and original.use_fake_user and bpy.data.actions["Walk Edit"].use_fake_user


def test_a_newer_record_is_refused(rig):
    stage.action(rig).motionwright.version = 99
    with pytest.raises(RuntimeError, match="newer Motionwright"):
        ops.fix_footskate()


def test_cancelled_work_changes_nothing(rig):
    target = stage.rigify()
    jobs, before = stage.module("operators.shared.jobs"), stage.state()
    finish = stage.module("core.work").finish
    work = finish(jobs.Target.open(target, bpy.context.scene.motionwright.retarget)).retarget(
        finish(jobs.open_source(rig))
    )
    while next(work) < 0.82:
        pass
    assert len(bpy.data.scenes) == 2, "it is half way through trying out the controls"
    work.close()
    assert stage.state() == before


def test_result_plays_without_the_add_on(rig):
    character = stage.retarget(rig, stage.character())
    shown = stage.track(character, LIMBS)
    bpy.ops.preferences.addon_disable(module=stage.MODULE)
    try:
        assert not bpy.app.handlers.frame_change_post
        assert np.array_equal(stage.track(character, LIMBS), shown)
    finally:
        bpy.ops.preferences.addon_enable(module=stage.MODULE)
    assert len(stage.planted(character)) > 2
