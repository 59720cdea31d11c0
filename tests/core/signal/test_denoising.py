"""Denoise does no harm, and still repairs what is broken."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given
from hypothesis import strategies as st

from core.edit.scope import furthest_move
from core.frames.smoothing import filled
from core.geometry import rotations as rot
from core.geometry.vectors import X, Y, unit
from core.signal.denoising import denoise
from core.signal.ranges import find_excesses
from core.work import finish
from tests import data

HINGES = ("LeftLeg", "RightLeg", "LeftForeArm", "RightForeArm")
RATES = st.sampled_from([24, 30, 60, 120])


def cmu(name):
    return takes.parse(data.path(f"cmu/{name}.bvh").read_text())


def bends(clip, name, source):
    """In degrees about the axis of the source's deepest bend, so that bending backwards is negative."""
    vectors, own = (rot.log(one.rotations[:, one.skeleton.index(name)]) for one in (clip, source))
    return np.degrees(vectors @ unit(own[np.linalg.norm(own, axis=1).argmax()]))


def test_no_knee_or_elbow_leaves_its_range_and_clean_takes_hardly_move():
    paths = sorted(data.path("cmu").glob("*.bvh"))
    assert len(paths) == 115
    for path in paths:
        whole = cmu(path.stem)
        for clip in (whole, replace(whole.poses(slice(None, None, 4)), fps=30)):
            result = finish(denoise(clip)).clip
            for name in HINGES:
                before, after = bends(clip, name, clip), bends(result, name, clip)
                assert before.min() - 1 < after.min() and after.max() < before.max() + 1, (path.name, name)
            usual = np.median(takes.distances(result, clip)) / clip.skeleton.size
            assert usual < (0.0005 if clip is whole else 0.003), path.name


@pytest.mark.parametrize("name", ["07_01", "07_08", "12_01"])
def test_a_locked_knee_stays_locked_and_a_second_pass_changes_little(name):
    clip = cmu(name)
    once = finish(denoise(clip))
    assert np.abs(bends(once.clip, "LeftLeg", clip) - bends(clip, "LeftLeg", clip)).max() < 3
    assert once.dropouts == 0 and not find_excesses(clip, once.clip)
    twice = finish(denoise(once.clip)).clip
    assert takes.distances(twice, once.clip).mean() / clip.skeleton.size < 0.0002
    assert furthest_move(once.clip, twice) < 0.01


def test_a_knee_that_is_carried_through_its_lock_is_found():
    clip = cmu("07_08")
    knee, turns = clip.skeleton.index("LeftLeg"), clip.rotations.copy()
    vectors = rot.log(turns[:, knee])
    is_known = np.linalg.norm(vectors, axis=1) > 1e-4
    is_known[:2] = True
    turns[:, knee] = rot.exp(filled(vectors, is_known, 0.15 * clip.fps))
    spoilt = replace(clip, rotations=turns)
    (found,), bent = find_excesses(clip, spoilt), bends(spoilt, "LeftLeg", clip)
    assert (found.bone, found.frame) == ("LeftLeg", clip.start + bent.argmin())
    assert np.degrees(found.angle) == pytest.approx(-bent.min(), abs=1) and bent.min() < -20


def test_the_sound_stretch_between_two_flips_is_not_turned_over():
    clip = cmu("05_06")
    thigh, done = clip.skeleton.index("RightUpLeg"), finish(denoise(clip))
    turned = np.degrees(rot.angle(rot.relative(clip.rotations[:, thigh], done.clip.rotations[:, thigh])))
    assert turned[130:146].min() > 100 and turned[200:430].max() < 10


@given(RATES, st.integers(0, 1000), st.sampled_from(["LINEAR", "EASED", "STEPPED"]))
def test_keyed_poses_with_holds_and_snaps_stay(fps, seed, kind):
    random = np.random.default_rng(seed)
    frames = np.cumsum(np.maximum(np.rint(random.uniform(0.1, 0.6, 14) * fps), 4))
    poses = random.uniform(-1.1, 1.1, 14)
    poses[3::4] = poses[2::4]
    keys = np.interp(np.arange(frames[0], frames[-1]), frames, np.arange(14))
    share = keys % 1
    share = {"LINEAR": share, "EASED": share**2 * (3 - 2 * share), "STEPPED": 0}[kind]
    angles = np.interp(np.floor(keys) + share, np.arange(14), poses)
    done = finish(denoise(takes.swinging(angles, fps)))
    assert (done.flips, done.dropouts) == (0, 0)
    assert np.degrees(np.abs(takes.swing(done.clip) - angles)).max() < 2


@given(RATES, st.floats(1, 4), st.sampled_from(["SPIKE", "FLIP", "ZEROS"]))
@pytest.mark.quick
def test_faults_are_repaired_at_any_rate(fps, seconds, fault):
    clip = takes.walking(6, fps)[0]
    arm, turns = clip.skeleton.index("upper_arm.L"), clip.rotations.copy()
    start, stop = round(seconds * fps), round((seconds + 0.17) * fps)
    if fault == "SPIKE":
        turns[start, arm] = rot.multiply(turns[start, arm], rot.about(X, 0.4))
    elif fault == "FLIP":
        turns[start:stop, arm] = rot.multiply(turns[start:stop, arm], rot.about(Y, np.pi))
    else:
        turns[start:stop, arm] = rot.IDENTITY
    result = finish(denoise(replace(clip, rotations=turns))).clip
    assert np.degrees(rot.angle(rot.relative(result.rotations, clip.rotations))).max() < 2


@pytest.mark.parametrize("fps", [24, 30, 60, 120])
def test_a_held_value_is_repaired_wherever_the_swing_goes_on(fps):
    """Where a swing turns back during the hold, it can look just like a joint against its stop."""
    angles, lost = 0.5 * np.sin(2 * np.pi * np.arange(4 * fps) / fps), round(0.17 * fps)
    ways = np.sign(np.diff(angles))
    starts = [start for start in range(fps, 2 * fps) if np.ptp(ways[start - 2 : start + lost]) == 0]
    assert len(starts) > fps / 3
    for start in starts:
        held = angles.copy()
        held[start : start + lost] = angles[start - 1]
        done = finish(denoise(takes.swinging(held, fps)))
        assert done.dropouts == 1 and np.degrees(np.abs(takes.swing(done.clip) - angles)).max() < 1.5


@given(st.integers(0, 4499))
def test_the_furthest_move_is_found_on_any_frame(frame):
    clip = takes.swinging(np.zeros(4500))
    offsets = clip.offsets.copy()
    offsets[frame, 1, 0] += 0.25
    assert furthest_move(clip, replace(clip, offsets=offsets)) == pytest.approx(0.25)
