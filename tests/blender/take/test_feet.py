"""Fix Footskate, Check Motion and the contacts of a take."""

import bpy
import numpy as np
import pytest
import stage
from stage import ops


@pytest.fixture
def rig():
    return stage.walker()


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


@pytest.mark.quick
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


@pytest.mark.quick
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


def test_stored_contacts_cover_the_frames_that_were_found(rig):
    ops.add_contact(part="hand.L", frame_start=30, frame_end=40)
    ops.filter()
    stored = stage.action(rig).motionwright.contacts
    assert [(c.frame_start, c.frame_end) for c in stored if c.part == "hand.L"] == [(30, 40)]


def test_contacts_are_found_again_after_the_keys_were_moved_by_hand(rig):
    ops.detect_contacts()
    before = stage.planted(rig)
    for curve in stage.curves(rig):
        stage.set_keys(curve, stage.keys(curve) + [8, 0])
    ops.fix_footskate()
    assert stage.planted(rig) == [(part, start + 8, end + 8) for part, start, end in before]
