"""Blends and layers."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st
from strolls import apart, cmu, jerk, pace, stroll, turn

from core.blend.blending import Blend
from core.blend.layers import Layer
from core.blend.registration import register, side_by_side
from core.blend.source import Source
from core.clip import Channel, Marker
from core.compare.poses import likeness
from core.feet.checking import find_pops, measure_slide
from core.feet.planting import plant
from core.geometry import rotations as rot
from core.work import finish

pytestmark = pytest.mark.quick


def blended(sources, *weights):
    return Blend(finish(register(sources)), np.array([1 - sum(weights), *weights])).clip()


@pytest.mark.parametrize("pair", [lambda: (stroll(), stroll(0.3, 7, 1.3)), lambda: (cmu("16_17"), cmu("16_35"))])
def test_weights_0_and_1_give_the_takes_back(pair):
    sources = pair()
    for weight, source in enumerate(sources):
        clip = blended(sources, weight)
        assert clip.contacts == source.clip.contacts
        assert apart(clip.cut(1, len(clip)), source.clip.cut(1, len(clip)), source.body) < 1e-6


@settings(max_examples=12)
@given(weight=st.floats(-0.4, 1.4).filter(lambda weight: min(abs(weight), abs(weight - 1)) > 1e-3))
def test_turns_mix_at_full_stride(weight):
    left, right = stroll(0.4), stroll(-0.4)
    clip, body = finish(plant(blended([left, right], weight), left.body)), left.body
    assert turn(clip, body) == pytest.approx(
        (1 - weight) * turn(left.clip, body) + weight * turn(right.clip, body), abs=2
    )
    assert pace(clip, body) == pytest.approx(pace(left.clip, body), rel=0.04)
    assert measure_slide(clip, body).mean < 0.001


def test_real_opposite_turns_walk_straight():
    sources = [cmu("16_17"), cmu("16_19")]
    clip, body = finish(plant(blended(sources, 0.5), sources[0].body)), sources[0].body
    assert abs(turn(clip, body)) < 10 and measure_slide(clip, body).mean < 0.001 and not find_pops(clip, body)


def test_a_difference_is_added_to_a_third_take():
    clip = blended([stroll(0.1), stroll(0.5), stroll(0.2)], 1, -1)
    assert turn(clip, stroll().body) == pytest.approx(turn(stroll(0.4).clip, stroll().body), abs=2)


def test_keyed_weights_go_from_one_take_to_the_other():
    first, second = stroll(0, 4), stroll(0.5, 7, 1.4)
    registration = finish(register([first, second]))
    share = np.linspace(-1, 2, len(registration)).clip(0, 1)
    clip = Blend(registration, np.array([1 - share, share])).clip()
    assert apart(clip.cut(0, 20), first.clip.cut(0, 20), first.body) < 1e-6
    assert apart(clip.cut(len(clip) - 20, len(clip)), second.clip.cut(len(second) - 20, len(second)), first.body) < 1e-6
    assert jerk(clip) < 1.1 * jerk(second.clip)


def test_markers_and_channels_follow():
    clip, body = stroll().clip, stroll().body
    sources = [
        Source(replace(clip, markers=(Marker(40, name),), channels={"smile": Channel(np.full(len(clip), value))}), body)
        for name, value in (("own", 0.0), ("other", 1.0))
    ]
    result = blended(sources, 0.25)
    assert result.markers == (Marker(40, "own"),) and np.allclose(result.channels["smile"].values, 0.25)


def test_a_layer_changes_its_bones_alone_and_eases():
    own, body = stroll(0, 7), stroll().body
    arm = body.anatomy.limb("arm.R").upper
    raised = stroll(0, 2).clip.oriented({arm: rot.identity(61)})
    bones = np.arange(len(body.skeleton)) == arm
    clip = Layer(side_by_side([own, Source(raised, body)], 60), np.array([0.0, 1.0]), bones).clip()
    changed = rot.angle(rot.relative(clip.rotations, own.clip.rotations))
    assert changed[:, ~bones].max() < 1e-9 and changed[:60].max() < 1e-9 > changed[121:].max()
    assert np.allclose(rot.angle(rot.relative(clip.rotations[75:105, arm], raised.rotations[15:45, arm])), 0, atol=1e-6)
    assert np.abs(np.diff(changed[:, arm])).max() < 0.25 * changed.max()


def test_takes_with_nothing_in_common_still_give_smooth_motion():
    clip, body = takes.real("cmu/49_06.bvh")
    wheel = Source(clip, body)
    still = Source(clip.poses(np.full(len(clip), 5)), body)
    registration = side_by_side([wheel, still], 0)
    result = Blend(registration, np.array([0.5, 0.5])).clip()
    assert likeness(registration.distances.max()) == "poor"
    assert jerk(result) < 2 * jerk(wheel.clip.cut(*wheel.span))
