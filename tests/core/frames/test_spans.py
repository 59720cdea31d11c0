"""Masks over frames, and their spans."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.frames.spans import fill_gaps, hysteresis, runs, without_short

pytestmark = pytest.mark.quick


def mask(text):
    return np.array([letter == "#" for letter in text])


@given(st.text("#.", min_size=1))
def test_runs_are_the_longest_spans_that_make_up_a_mask(text):
    spans = runs(mask(text))
    assert [text[start:stop] for start, stop in spans] == text.replace(".", " ").split()


def test_only_short_gaps_between_two_spans_are_filled():
    assert np.array_equal(fill_gaps(mask(".#..#...#."), 2), mask(".####...#."))


def test_short_spans_are_dropped():
    assert np.array_equal(without_short(mask("#.##.###"), 2), mask("..##.###"))


def test_hysteresis_keeps_the_spans_that_pass_the_stricter_test_somewhere():
    assert np.array_equal(hysteresis(mask("###.###."), mask(".#.#....")), mask("###....."))
