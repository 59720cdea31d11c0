"""Reading and writing a take, its contacts, and the way back to the original."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
import stage
from stage import LIMBS, ops

from tools import reference


@pytest.fixture
def rig():
    return stage.walker()


def read(rig):
    return stage.module("core.work").finish(stage.module("operators.bridge.takes.takes").open_motion(rig))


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
    stage.module("core.work").finish(take.commit(take.clip))
    assert stage.state() == before, "writing back an unedited take changes nothing"
    rig.hide_viewport = False
    assert np.allclose(take.clip.pose.positions[:, 1:], stage.track(rig, take.clip.skeleton.names[1:]), atol=2e-5)


@pytest.mark.parametrize("change", [lambda rig: None, _odd_inheritance, _moving_parent])
def test_blender_shows_what_was_written(rig, change):
    change(rig)
    bpy.context.view_layer.update()
    take, finish = read(rig), stage.module("core.work").finish
    edited = take.clip.moved(1, np.array([0.1, 0.2, 0.3]), np.array([0.8, 0, 0, 0.6]))
    finish(take.commit(edited))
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


def test_fix_footskate_within_a_range(rig):
    before = stage.track(rig)
    ops.fix_footskate(frame_start=20, frame_end=60)
    moved = stage.length(stage.track(rig) - before).max(axis=1)
    assert not moved[:19].any() and not moved[60:].any() and moved[30:50].min() > 0


def test_travel_can_be_fitted_to_the_steps(rig):
    found = stage.curve(rig, 'pose.bones["hips"].location', 2)
    true = stage.track(rig, ["hips"])[-1, 0]
    stage.set_keys(found, stage.keys(found) * [1, 1.3])
    ops.fix_footskate(keep_path=False)
    assert stage.length(stage.track(rig, ["hips"])[-1, 0] - true) < 0.2 and stage.slide(rig) < 5e-4


def test_check_motion_goes_to_the_worst_frame(rig):
    settings = bpy.context.scene.motionwright
    ops.check_motion()
    assert settings.findings["Slide"].is_fault
    ops.fix_footskate()
    ops.check_motion()
    assert not any(finding.is_fault for finding in settings.findings)
    stage.curve(rig, 'pose.bones["upper_arm.L"].rotation_quaternion', 3).keyframe_points[39].co.y += 0.3
    ops.check_motion()
    assert settings.findings["Pops"].is_fault and bpy.context.scene.frame_current == 40
    ops.go_to_frame(frame=7)
    assert bpy.context.scene.frame_current == 7


def test_the_artist_s_contacts_are_kept_and_used(rig):
    ops.detect_contacts()
    record = stage.action(rig).motionwright
    index, contact = next((i, c) for i, c in enumerate(record.contacts) if c.part == "ball.R" and c.frame_start > 10)
    record.active_contact, start, count = index, contact.frame_start, len(record.contacts)
    bpy.context.scene.frame_set(start - 1)
    with pytest.raises(RuntimeError, match="before it starts"):
        ops.trim_contact(end="END")
    ops.trim_contact(end="START")
    assert record.contacts[index].frame_start == start - 1
    ops.remove_contact()
    ops.add_contact(part="ball.L", frame_start=60, frame_end=70)
    stage.curve(rig, 'pose.bones["head"].rotation_quaternion', 1).keyframe_points[3].co.y += 0.01
    ops.fix_footskate()
    assert len(stage.action(rig).motionwright.contacts) == count
    assert np.ptp(stage.track(rig, ["toe.L"], range(61, 70))[..., :2], axis=0).max() < 0.001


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


SCRIPTS = {
    page.stem: scripts
    for page in sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
    if (scripts := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", SCRIPTS)
def test_the_manual_s_scripts_run(page):
    for script in SCRIPTS[page]:
        exec(script.replace("from motionwright.", f"from {stage.MODULE}."), {})
    assert page == "core" or stage.action(bpy.context.active_object).motionwright.version


def test_the_list_of_operators_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.text(), "run tools/reference.py"
