"""Filters, bands, shapes and key fitting."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given
from hypothesis import strategies as st
from takes import swing, swinging, tone

from core.geometry import rotations as rot
from core.signal import filters
from core.signal.bands import Bands
from core.signal.denoising import denoise
from core.signal.key_fitting import fit_keys
from core.signal.shaping import PRESETS, shaped
from core.signal.spectrum import spectrum
from core.work import finish

pytestmark = pytest.mark.quick

MIDDLE = slice(150, -150)


@given(fps=st.sampled_from([48, 60, 120, 240]), centre=st.floats(-3.14, 3.14))
def test_filters_keep_what_they_should_at_any_rate_and_angle(fps, centre):
    slow, middle, fast = (tone(hertz, 10 * fps, fps) for hertz in (0.5, 4, 16))
    clip, inside = swinging(centre + slow + middle + fast, fps), slice(2 * fps, -2 * fps)
    for result, kept in (
        (filters.low_pass(clip, 9), slow + middle),
        (filters.high_pass(clip, 9), fast),
        (filters.band_pass(clip, 1.5, 9), middle),
    ):
        assert np.abs(np.sin(swing(result) - centre - kept))[inside].max() < 0.004


def test_the_b_spline_kernel_halves_its_cutoff_and_never_overshoots():
    assert np.abs(swing(filters.low_pass(swinging(tone(5)), 5, soft=True))[MIDDLE]).max() == pytest.approx(
        0.1, abs=0.002
    )
    step = swing(filters.low_pass(swinging(0.2 * (np.arange(200) > 100)), 5, soft=True))
    assert step.min() > -1e-6 and step.max() < 0.2 + 1e-6


def test_a_long_spin_neither_drifts_nor_droops_at_its_ends():
    steady = np.linspace(0, 200, 3000)
    assert np.abs(swing(filters.low_pass(swinging(steady + 0.1 * tone(25, 3000)), 3)) - steady).max() < 0.01


def test_a_loop_wraps():
    wave = 0.3 * np.cos(2 * np.pi * np.arange(121) / 60)
    assert np.abs(swing(filters.low_pass(swinging(wave + tone(20, 121)), 6)) - wave).max() < 0.002


def test_bands():
    clip = swinging(tone(0.7, 1200) + tone(11, 1200))
    bands = Bands(clip)
    assert bands.mixed([1] * 7) is clip
    assert np.allclose(swing(bands.mixed([2] * 7)), 2 * swing(clip), atol=0.01)
    assert np.abs(swing(bands.mixed([1, 1, 1, 1, 0, 0, 0])) - tone(0.7, 1200))[MIDDLE].max() < 0.008


def test_the_spectrum_suggests_a_cutoff_between_motion_and_noise():
    found = spectrum(takes.noisy(swinging(tone(1.5, 2000) + 0.3 * tone(5, 2000)), 0.3))
    assert found.hertz[found.levels.argmax()] == 1.5 and 5.5 < found.suggested < 10


@pytest.mark.parametrize("name", PRESETS)
def test_shapes_stay_within_the_swing(name):
    clip = swinging(tone(1))
    result = swing(shaped(clip, lambda values: PRESETS[name](values, 0.7)))
    assert np.abs(result).max() < 0.2001 and np.abs(result - swing(clip)).max() > 0.03


def peak_speed(clip, body):
    hands = (
        clip.pose.positions[:, [arm.end for arm in body.anatomy.arms]] - clip.pose.positions[:, [body.anatomy.chest]]
    )
    return np.linalg.norm(hands[4:] - hands[:-4], axis=-1).max()


def test_denoise_keeps_a_punch_and_leaves_a_clean_take_alone():
    clip, body = takes.real("cmu/02_05.bvh", 900)
    clip = clip.cut(1, 900)
    noisy = takes.noisy(clip, 0.4)
    result = finish(denoise(noisy)).clip
    assert peak_speed(result, body) > 0.9 * peak_speed(clip, body)
    assert takes.distances(result, clip).mean() < 0.45 * takes.distances(noisy, clip).mean()
    assert takes.distances(finish(denoise(clip)).clip, clip).mean() / body.size < 0.001


def test_denoise_repairs_spikes_flips_and_dropouts():
    clip = takes.walking(6)[0]
    turns, (arm, leg, elbow) = clip.rotations.copy(), map(clip.skeleton.index, ("upper_arm.L", "thigh.R", "forearm.R"))
    turns[50:52, leg] = rot.multiply(turns[50:52, leg], rot.about(np.eye(3)[0], 0.5))
    turns[100:160, arm] = rot.multiply(turns[100:160, arm], rot.about(np.eye(3)[1], np.pi))
    turns[215:225, leg], turns[300:306, elbow] = turns[214, leg], rot.IDENTITY
    done = finish(denoise(replace(clip, rotations=turns)))
    assert (done.flips, done.dropouts) == (1, 2) and takes.distances(done.clip, clip).max() < 0.02


def test_the_median_keeps_a_step():
    step = 0.2 * (np.arange(100) > 50)
    assert np.allclose(swing(filters.median(swinging(step + (np.arange(100) == 20)), 0.05)), step)


@given(st.integers(0, 2**31))
def test_keys_fit_a_cubic_exactly(seed):
    random = np.random.default_rng(seed)
    values = np.array([np.polyval(random.normal(size=4), np.linspace(-1, 1, 60)) for _ in range(3)])
    keyed = random.random(values.shape) < 0.2
    keyed[:, [0, -1]] = True
    assert np.allclose(fit_keys(values, keyed).shown, values, atol=1e-4)
