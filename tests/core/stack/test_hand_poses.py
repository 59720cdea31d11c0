"""Poses of the fingers."""

from dataclasses import replace

import numpy as np
import pytest
from fingered import WHOLE, fingered
from hypothesis import given, settings
from hypothesis import strategies as st

from core.clip import Clip
from core.contacts import Contact
from core.edit.hands import POSES
from core.errors import MotionError
from core.geometry import rotations as rot
from core.stack.hands import PoseHands
from core.work import finish

pytestmark = pytest.mark.quick


def posed(body, clip=None, **options):
    return finish(PoseHands(**options).apply(clip or Clip.at_rest(body.skeleton, 3, 30), body))


def from_wrist(clip, bone):
    places, index = clip.pose.positions, clip.skeleton.index
    return places[:, index(bone)] - places[:, index("hand" + bone[-2:])]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.floats(0, 0.6), st.sampled_from(list(POSES)))
def test_a_pose_depends_on_neither_the_bones_axes_nor_how_the_fingers_rest(seed, curl, pose):
    plain, odd = (posed(body, pose=pose).clip for body in (fingered(), fingered(seed=seed, curl=curl)))
    assert np.abs(plain.pose.positions - odd.pose.positions).max() < 1e-6
    assert np.allclose(from_wrist(odd, "thumb_end.L") * [-1, 1, 1], from_wrist(odd, "thumb_end.R"), atol=1e-6)


@pytest.mark.parametrize("joints", [WHOLE, {"thumb": 2, "index": 2, "middle": 2}, {"thumb": 1, "middle": 1}])
def test_the_fingers_close_towards_the_palm_however_many_there_are(joints):
    body = fingered(joints, seed=1)
    flat, relaxed, grip, fist = (
        from_wrist(posed(body, pose=pose).clip, "middle_end.R")[0] for pose in ("FLAT", "RELAXED", "GRIP", "FIST")
    )
    assert np.allclose(flat, [-0.18, -0.01, 0], atol=0.004)
    assert flat[0] < relaxed[0] < grip[0] < fist[0] and fist[0] > -0.09
    assert max(relaxed[2], grip[2], fist[2]) < 0


def test_only_the_index_finger_points():
    clip = posed(fingered(), pose="POINT").clip
    assert from_wrist(clip, "index_end.L")[0, 0] > 0.175 and from_wrist(clip, "middle_end.L")[0, 0] < 0.09


def test_other_frames_and_the_other_hand_stay():
    body = fingered()
    clip = Clip.at_rest(body.skeleton, 60, 30)
    result = posed(body, clip, pose="FIST", hands="LEFT", frame_start=21, frame_end=40, easing=0.2).clip
    frames, bones = np.nonzero(rot.angle(rot.relative(clip.rotations, result.rotations)) > 1e-6)
    assert set(frames) == set(range(20, 40))
    assert set(bones) == {bone for chain in body.anatomy.limb("arm.L").fingers.values() for bone in chain}


def test_a_hand_that_presses_stays_flat_unless_that_is_switched_off():
    body = fingered()
    clip = replace(Clip.at_rest(body.skeleton, 60, 30), contacts=(Contact(0, 10, "hand.L"),))
    edited = posed(body, clip, pose="FIST")
    reach = from_wrist(edited.clip, "middle_end.L")[:, 0]
    assert reach[:10].min() > 0.175 and reach[30] < 0.09 and "10 frames" in edited.warnings[0]
    assert edited.clip.cycle, "a still take is a loop, and the hand opens before its seam"
    assert from_wrist(posed(body, clip, pose="FIST", keep_contacts=False).clip, "middle_end.L")[:, 0].max() < 0.09


def test_hands_without_fingers_are_refused():
    with pytest.raises(MotionError, match="No fingers"):
        posed(fingered({}))
