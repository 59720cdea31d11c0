"""Warps, scopes and cuts."""

import numpy as np
import pytest
import takes
from hypothesis import given
from hypothesis import strategies as st
from strolls import jerk

from core.edit.cutting import remove_span
from core.edit.scope import Scope
from core.edit.warping import Warp, WarpKey
from core.signal.signals import Signals

pytestmark = pytest.mark.quick


@given(st.sets(st.integers(0, 199), min_size=1, max_size=4), st.floats(5, 60), st.booleans())
def test_a_warp_passes_through_its_keys_and_never_overshoots(frames, spread, is_cubic):
    keys = [WarpKey(frame, np.full((1, 9), 0.1 + frame % 3)) for frame in frames]
    change = Warp(keys, spread, is_cubic).at(np.arange(200), 1)[:, 0, 0]
    assert (
        np.allclose(change[list(frames)], [key.change[0, 0] for key in keys])
        and -1e-9 < change.min() <= change.max() < 2.1001
    )
    assert not change[np.abs(np.arange(200)[:, None] - list(frames)).min(axis=1) >= spread].any()


@given(st.integers(0, 150), st.integers(1, 80), st.floats(0, 2))
def test_a_scope_changes_nothing_outside_it(start, count, easing):
    clip = takes.walking()[0]
    result = Scope(start, start + count, easing=easing).applied(clip, takes.noisy(clip, 5))
    changed = np.flatnonzero((result.rotations != clip.rotations).any(axis=(1, 2)))
    assert (changed.min(), changed.max()) == (start, start + count - 1)


@pytest.mark.parametrize("name", ["07_01", "16_35", "09_12"])
@pytest.mark.parametrize("step", [1, 5, 6])
def test_an_opening_t_pose_is_a_cut_at_any_rate(name, step):
    clip = takes.real(f"cmu/{name}.bvh", 300)[0]
    assert Signals(clip.poses(slice(None, None, step))).unbroken()[1][0] == (0, 1)
    assert Signals(clip.poses(slice(1, None, step))).unbroken()[1][0][1] > 1


def test_a_removed_span_leaves_no_jump_and_changes_nothing_far_before_it():
    clip, body = takes.walking()
    smooth, raw = remove_span(clip, body, 100, 125)
    assert len(smooth) == len(clip) - 25 and jerk(smooth) < 2 * jerk(clip) < jerk(raw) / 3
    assert np.allclose(smooth.pose.positions[:80], clip.pose.positions[:80])
