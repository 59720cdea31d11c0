"""Resampling and time maps."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given
from hypothesis import strategies as st
from takes import swing, swinging, tone

from core.clip import Channel, Marker
from core.contacts import Contact
from core.errors import MotionError
from core.timing.resampling import retime, reverse
from core.timing.time_map import TimeMap

pytestmark = pytest.mark.quick


@given(st.floats(0.3, 5))
def test_retiming_keeps_slow_waves_and_drops_those_that_would_alias(speed):
    time, fast = TimeMap.steady(1200, speed), tone(min(95 / speed, 59), 1200) * (speed > 1.7)
    result = swing(retime(swinging(tone(2, 1200) + fast), time))
    assert np.abs(result - 0.2 * np.sin(2 * np.pi * 2 * time.old / 120))[20:-20].max() < 0.004


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 300)), min_size=1, max_size=4), st.booleans())
def test_time_never_runs_backward(pairs, smooth):
    try:
        time = TimeMap.through(100, pairs, smooth)
    except MotionError:
        ordered = sorted({(0, 0), *pairs})
        assert any(b[0] == a[0] or b[1] <= a[1] for a, b in itertools.pairwise(ordered))
    else:
        assert time.speeds.min() > 0 and all(time.old[new] == pytest.approx(old) for old, new in pairs)


def test_reversing_twice_gives_the_take_back():
    from core.feet.detection import with_contacts

    clip = with_contacts(*takes.walking())
    again = reverse(reverse(clip))
    assert np.array_equal(again.rotations, clip.rotations) and set(again.contacts) == set(clip.contacts)


@given(st.integers(3, 300), st.floats(0.2, 2))
def test_a_map_reaches_the_last_frame_and_keeps_its_speed_until_near_it(frames, speed):
    steady = TimeMap.steady(frames, speed)
    reaching = steady.reaching(frames - 1)
    kept = max(len(reaching) - 25, 1)
    assert (
        reaching.old[-1] == pytest.approx(frames - 1, abs=1e-5)
        and abs(len(reaching) - 1 - (frames - 1) / speed) <= 0.5001
    )
    assert np.allclose(reaching.old[:kept], steady.old[:kept])


def test_contacts_and_markers_are_reversed_with_their_frames():
    clip = replace(swinging(tone(2, 100)), contacts=(Contact(10, 30, "ball.L"),), markers=(Marker(10, "Lands"),))
    result = reverse(clip)
    assert result.contacts == (Contact(70, 90, "ball.L"),) and result.markers == (Marker(89, "Lands"),)
    assert np.array_equal(result.rotations[89], clip.rotations[10])


def test_a_retimed_channel_stays_in_its_range_and_a_switch_keeps_its_values():
    step = np.repeat([0.0, 1.0], 50)
    clip = replace(swinging(tone(2, 100)), channels={"fade": Channel(step), "switch": Channel(step, stepped=True)})
    channels = retime(clip, TimeMap.steady(100, 0.3)).channels
    assert (channels["fade"].values.min(), channels["fade"].values.max()) == (0, 1)
    assert set(channels["switch"].values) == {0, 1} < set(channels["fade"].values)
