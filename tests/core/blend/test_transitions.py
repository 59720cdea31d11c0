"""Transitions and sequences."""

from itertools import pairwise

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st
from strolls import apart, cmu, jerk, stroll

from core.blend.end_poses import with_end_pose
from core.blend.source import Source
from core.blend.transitions import best_bridge, chained
from core.edit.placing import PlanarTransform
from core.feet.checking import find_pops, measure_slide
from core.feet.planting import plant
from core.feet.tracks import hips_track
from core.geometry import rotations as rot
from core.work import finish


@settings(max_examples=10)
@given(angle=st.floats(-3, 3), speed=st.floats(0.7, 1.5), seconds=st.none() | st.floats(0.2, 1.5))
@pytest.mark.quick
def test_a_transition_keeps_both_ends_and_is_smooth(angle, speed, seconds):
    first, body = stroll(0.2), stroll().body
    second = Source(
        PlanarTransform(np.array(angle), np.array([7.0, 3, 2])).applied(stroll(-0.3, 4, speed).clip, 1), body
    )
    way = best_bridge(first, second, seconds=seconds)
    clip = chained([first, second], [way])
    assert takes.distances(clip.cut(0, way.leave), first.clip.cut(0, way.leave)).max() < 1e-9
    assert apart(clip.cut(len(clip) - 9, len(clip)), second.clip.cut(len(second) - 9, len(second)), body) < 1e-6
    assert jerk(clip) < 1.3 * max(jerk(first.clip), jerk(second.clip))
    assert len(clip) > 0.6 * (len(first) + len(second)) and np.ptp(hips_track(clip, body)[:, 2]) < 0.1


def test_a_long_chain_stays_on_the_floor():
    sources, ways = [cmu(name) for name in ("16_16", "16_17", "16_35", "16_19") * 5], []
    for first, second in pairwise(sources):
        ways.append(best_bridge(first, second, earliest=ways[-1].enter + 1 if ways else 0))
    clip, body = finish(plant(chained(sources, ways), sources[0].body)), sources[0].body
    assert np.ptp(Source(clip, body).places[:, 2]) < 0.01 * body.size
    assert measure_slide(clip, body).mean < 0.001 and not find_pops(clip.cut(1, len(clip)), body)


@pytest.mark.parametrize("at_start", [False, True])
def test_a_walk_starts_or_ends_standing(at_start):
    source, idle = cmu("16_16"), cmu("16_01").clip
    clip, body = finish(plant(source.clip.cut(*source.span), source.body)), source.body
    result, _ = finish(with_end_pose(clip, body, idle, 5, 0.8, at_start))
    end, other_end = ([0], [-1]) if at_start else ([-1], [0])
    assert rot.angle(rot.relative(result.rotations[end, 2:], idle.rotations[5, 2:])).max() < 1e-9
    assert takes.distances(result.poses(other_end), clip.poses(other_end)).max() < 1e-6
    assert measure_slide(result, body).worst.amount < 0.007 and not find_pops(result, body)
