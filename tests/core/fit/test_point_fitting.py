from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.adapt.bodies import body_of
from core.errors import MotionError
from core.fit.figure import INDEX, NAMES, USUAL
from core.fit.fitting import BLOCK, fit_points
from core.fit.gaps import without_gaps
from core.fit.landmarks import SITES, landmarks_of
from core.geometry import rotations as rot
from core.geometry.vectors import X, Z, length
from core.work import finish
from tests.core.pointclouds import LABELS, degrees_off, marching, markers_on, points_on

JOINTS = list(NAMES[1:])
LIMBS = [f"{name}.{side}" for name in ("thigh", "shin", "upper_arm", "forearm") for side in "LR"]
MARKERS = landmarks_of(LABELS)


def fitted(points, landmarks=JOINTS, fps=20):
    return finish(fit_points(points, landmarks, fps))


@pytest.mark.quick
def test_joints_give_back_their_rotations_on_a_body_that_retarget_knows():
    fit = fitted(points_on(marching(), JOINTS))
    assert fit.error < 0.001
    assert degrees_off(fit.clip, marching(), ["hips", *LIMBS]).max() < 5
    assert np.ptp(fit.clip.offsets[:, 2:], axis=0).max() < 1e-9
    assert np.abs(fit.clip.skeleton.rest.positions - USUAL.rest.positions).max() < 0.01
    assert {limb.middle for limb in body_of(fit.clip).anatomy.legs} == {INDEX["shin.L"], INDEX["shin.R"]}


@settings(max_examples=5)
@given(st.integers(0, 999))
def test_noise_does_not_spin_a_straight_limb(seed):
    points = points_on(marching(), JOINTS)
    clip = fitted(points + np.random.default_rng(seed).normal(0, 0.01, points.shape)).clip
    # The left leg is dead straight for the second half, where the plane of its noisy joints points anywhere.
    assert degrees_off(clip, marching(), LIMBS[:1])[20:].max() < 35
    assert degrees_off(clip, marching(), LIMBS).mean() < 8


def test_a_knee_that_locks_past_straight_does_not_turn_the_leg_round():
    truth = replace(marching(), rotations=marching().rotations.copy())
    truth.rotations[:, INDEX["shin.L"]] = rot.multiply(
        rot.about(X, np.radians(-10)), truth.rotations[:, INDEX["shin.L"]]
    )
    footless = [name for name in JOINTS if not name.startswith("toe")]
    assert degrees_off(fitted(points_on(truth, footless), footless).clip, truth, LIMBS).max() < 5


@settings(max_examples=4)
@given(st.floats(-3, 3), st.floats(0.5, 2))
def test_a_turned_moved_and_scaled_take_gives_the_same_fit(angle, scale):
    points, turn = markers_on(marching()), rot.about(Z, angle)
    plain, moved = fitted(points, MARKERS).clip, fitted(scale * rot.rotate(turn, points) + [3, -2, 0], MARKERS).clip
    expected = scale * rot.rotate(turn, plain.pose.positions[:, 1:]) + [3, -2, 0]
    assert length(moved.pose.positions[:, 1:] - expected).max() < 0.005 * scale


def test_markers_off_their_usual_places_still_find_the_joints():
    truth, points = marching(), markers_on(marching())
    shifts = np.random.default_rng(1).normal(0, 0.008, points.shape[1:])
    fit = fitted(points + rot.rotate(truth.pose.rotations[:, [SITES[name].bone for name in MARKERS]], shifts), MARKERS)
    assert fit.error < 0.003
    assert length(fit.clip.pose.positions - truth.pose.positions)[:, [INDEX[name] for name in LIMBS]].mean() < 0.015


def test_an_unknown_marker_joins_its_bone_and_one_on_the_floor_is_left_out():
    on_thigh = marching().pose.point(INDEX["thigh.L"], np.array([0.07, -0.03, -0.2]))
    points = np.hstack([markers_on(marching()), on_thigh[:, None], np.broadcast_to([1.0, 1, 0], (40, 1, 3))])
    errors = fitted(points, [*MARKERS, None, None]).errors
    assert errors[-2] < 0.002 and np.isnan(errors[-1])


def test_a_label_that_jumps_to_the_other_foot_does_not_stretch_the_leg():
    points = markers_on(marching())
    points[5:15, LABELS.index("LTOE")] = points[5:15, LABELS.index("RTOE")]
    fit = fitted(points, MARKERS)
    assert np.argmax(fit.errors) == LABELS.index("LTOE")
    assert length(fit.clip.skeleton.offsets - USUAL.offsets)[2:].max() < 0.02


def test_a_hidden_marker_moves_with_its_neighbours():
    whole = markers_on(marching())
    points = whole.copy()
    points[4:30, LABELS.index("LHEE")] = points[:12, LABELS.index("RASI")] = np.nan
    assert length(without_gaps(points) - whole).max() < 0.03
    points[33] = np.nan
    assert degrees_off(fitted(points, MARKERS).clip, marching(), LIMBS).max() < 8


def test_a_fast_take_of_several_blocks_has_no_seams():
    truth = marching(2 * BLOCK + 3, 100)
    clip = fitted(markers_on(truth), MARKERS, 100).clip
    errors = clip.pose.positions - truth.pose.positions
    assert length(errors).max() < 0.01 and length(np.diff(errors, 2, axis=0)).max() < 0.0005


@pytest.mark.parametrize("frames", [1, 2, 3, 7])
def test_a_very_short_take_is_fitted(frames):
    assert fitted(markers_on(marching())[10 : 10 + frames], MARKERS, 100).error < 0.005


def test_legs_alone_are_fitted_with_the_arms_hanging():
    legs = [column for column, label in enumerate(LABELS) if label[1:] in ["ASI", "PSI", "KNE", "ANK", "HEE", "TOE"]]
    clip = fitted(markers_on(marching())[:, legs], [MARKERS[column] for column in legs]).clip
    assert degrees_off(clip, marching(), LIMBS[:4]).max() < 5
    assert clip.pose.positions[:, INDEX["hand.L"], 2].max() < 1


def test_points_without_a_knee_are_refused():
    with pytest.raises(MotionError, match="left knee"):
        fitted(markers_on(marching()), [None if name == "knee.L" else name for name in MARKERS])


def test_a_knee_is_a_marker_in_a_laboratory_and_a_joint_in_a_tracker():
    assert landmarks_of(["L.ASIS", "r_knee", "R.Knee", "RKNE", "L_HJC", "Knee_R", "r_knee_study", "T10"]) == [
        *("asis.L", "knee.R", "knee.R", "knee.R", "thigh.L", "knee.R", "knee.R", None)
    ]
    assert landmarks_of(["RHip", "RKnee", "left_wrist", "LHeel", "Neck"]) == [
        *("thigh.R", "shin.R", "hand.L", "heel.L", "neck")
    ]
