"""Pose distances and time alignment."""

import numpy as np
import pytest
import takes
from hypothesis import given
from hypothesis import strategies as st

from core.compare import alignment
from core.compare.alignment import align
from core.compare.poses import Metric, Poses
from core.edit.placing import PlanarTransform
from core.errors import MotionError
from core.timing.resampling import at_rate, retime
from core.timing.sampling import clip_at
from core.timing.time_map import TimeMap
from core.work import finish

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("metric", Metric)
@given(angle=st.floats(-4, 4), shift=st.tuples(*[st.floats(-500, 500)] * 3))
def test_distance_ignores_place_and_heading(metric, angle, shift):
    clip, body = takes.walking(2, 30)
    ours = Poses(clip, body, metric).samples
    theirs = Poses(
        PlanarTransform(np.array(angle), np.array(shift)).applied(clip, body.root_bone), body, metric
    ).samples
    assert ours.paired(theirs).max() < 1e-4
    assert np.allclose(ours.grid(theirs), ours.grid(ours), atol=3e-3) and ours.grid(theirs).max() > 0.1
    if metric is Metric.POINTS:
        assert np.allclose(np.exp(1j * ours.turns(theirs)), np.exp(1j * angle), atol=1e-4)


def test_the_grid_is_the_best_of_all_turns():
    ours = Poses(*takes.walking(2, 30)).samples
    a, b = ours[3:4], ours[20:21]
    turned = a.floor * np.exp(1j * np.linspace(-np.pi, np.pi, 2000))[:, None]
    tried = np.sqrt((np.abs(turned - b.floor) ** 2).sum(axis=1) + ((a.fixed - b.fixed) ** 2).sum())
    assert a.grid(b)[0, 0] == pytest.approx(tried.min(), abs=1e-4) == a.paired(b)[0]


def test_a_mask_leaves_the_other_bones_out():
    clip, body = takes.walking(2, 30)
    arm, leg = (body.anatomy.limb(name).upper for name in ("arm.L", "leg.L"))
    waving = clip.oriented({arm: clip.pose.rotations[::-1, arm]})
    for bone, differs in ((arm, True), (leg, False)):
        a, b = (Poses(c, body, bones=np.arange(len(clip.skeleton)) == bone).samples for c in (clip, waving))
        assert (a.paired(b).max() > 0.01) == differs


def test_sampling_is_exact_on_frames_and_close_between():
    fine, _ = takes.walking(2, 60)
    coarse = fine.poses(slice(None, None, 2))
    errors = takes.distances(clip_at(coarse, np.arange(len(fine)) / 2), fine)
    assert errors[::2].max() == 0 and errors.max() < 0.004


def warped(clip, depth, waves, phase):
    time = TimeMap.from_speeds(np.exp(depth * np.sin(np.linspace(0, 2 * np.pi * waves, len(clip)) + phase)))
    return retime(clip, time), time.old


@given(depth=st.floats(0, 0.5), waves=st.floats(0.3, 2), phase=st.floats(0, 6.3))
def test_a_known_warp_is_recovered(depth, waves, phase):
    clip, body = takes.walking(4, 30)
    other, truth = warped(clip, depth, waves, phase)
    found = finish(align(Poses(other, body), Poses(clip, body)))
    assert len(found.frames) >= len(other) - 2 and np.abs(found.times - truth[found.frames]).max() < 1


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("name", ["cmu/16_17.bvh", "cmu/05_02.bvh", "skeletons/lafan1/dance1_subject2.bvh"])
def test_a_known_warp_of_a_real_take_is_recovered(name, metric):
    clip, body = takes.real(name)
    clip = clip.cut(150 * ("lafan" in name) + 1, min(len(clip), 900))
    other, truth = warped(clip, 0.35, 1.5, 1)
    found = finish(align(Poses(other, body, metric), Poses(clip, body, metric)))
    errors = np.abs(found.times - truth[found.frames])
    assert len(found.frames) > 0.98 * len(other) and np.percentile(errors, 99) < 1 and errors.max() < 1.5


def test_long_takes_go_block_by_block(monkeypatch):
    monkeypatch.setattr(alignment, "BLOCK", 60)
    clip, body = takes.walking(20, 30)
    other, truth = warped(clip, 0.3, 4, 0)
    found = finish(align(Poses(other, body), Poses(clip, body)))
    # Every stride is the same, so the match may be whole strides out, but must stay so.
    assert len(found.frames) > 0.9 * len(other) and np.ptp(found.times - truth[found.frames]) < 1.5


def test_fewer_steps_match_part_of_more_at_any_rate():
    clip, body = takes.walking(6, 60)
    found = finish(align(Poses(clip, body), Poses(at_rate(clip.cut(100, 220), 30), body)))
    assert abs(len(found.frames) - 120) < 4 and np.median(found.distances) < 0.005
    assert np.allclose(np.diff(found.times)[9:-9], 0.5, atol=0.05)


def test_the_artist_s_frames_are_met():
    poses = Poses(*takes.walking(6, 30))
    for pairs in ([(20, 53)], [(20, 20), (86, 119)], [(10, 10), (14, 80)]):
        found = finish(align(poses, poses, pairs))
        assert (np.diff(found.times) > 0).all()
        assert np.allclose([found.times[found.frames == ours][0] for ours, _ in pairs], [b for _, b in pairs])
    with pytest.raises(MotionError, match="cross"):
        finish(align(poses, poses, [(10, 50), (20, 40)]))
