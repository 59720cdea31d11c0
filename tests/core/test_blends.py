"""Blends, transitions, loops and travel."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st

from core.blend.blending import Blend
from core.blend.end_poses import with_end_pose
from core.blend.layers import Layer
from core.blend.loops import close_loop, find_cycle
from core.blend.registration import register, side_by_side
from core.blend.source import Source
from core.blend.transitions import best_bridge, chained
from core.clip import Channel, Marker
from core.compare.poses import likeness
from core.edit.bending import bent, distances_along
from core.edit.mirroring import mirrored, twins
from core.edit.placing import Placing, PlanarTransform
from core.edit.travel import in_place, path_of, roots, to_hips, to_root, with_travel
from core.errors import MotionError
from core.example.walk import walk
from core.feet.checking import find_pops, measure_slide
from core.feet.planting import plant
from core.feet.tracks import hips_track
from core.geometry import rotations as rot
from core.timing.resampling import retime
from core.timing.time_map import TimeMap
from core.work import finish


@cache
def stroll(turning=0.0, seconds=4, speed=1.0):
    clip, body = takes.walking(4, 30)
    clip = retime(walk(clip.skeleton, seconds, 30, turning), TimeMap.steady(seconds * 30 + 1, speed))
    return Source(clip, body)


@cache
def cmu(name):
    clip, body = takes.real(f"cmu/{name}.bvh")
    return Source(clip, body)


def blended(sources, *weights):
    return Blend(finish(register(sources)), np.array([1 - sum(weights), *weights])).clip()


def turn(clip, body):
    return float(np.degrees(np.diff(path_of(clip, body)[1][[0, -1]])[0]))


def pace(clip, body):
    return distances_along(path_of(clip, body)[0])[-1] / (len(clip) - 1) * clip.fps


def jerk(clip):
    return np.linalg.norm(np.diff(clip.pose.positions, 2, axis=0), axis=-1).max()


def apart(clip, other, body):
    """After the move that lays the first frame of one on the other's."""
    ours, theirs = Placing(clip, body), Placing(other, body)
    move = PlanarTransform.between(ours.places[0], theirs.places[0], theirs.headings[0] - ours.headings[0])
    return takes.distances(move.applied(clip, body.root_bone), other)[:, body.root_bone :].max() / body.size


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


@settings(max_examples=10)
@given(angle=st.floats(-3, 3), speed=st.floats(0.7, 1.5), seconds=st.none() | st.floats(0.2, 1.5))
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


@pytest.mark.parametrize("source", [stroll, lambda: stroll(0.6), lambda: cmu("16_35"), lambda: cmu("14_37")])
def test_a_loop_closes_in_pose_and_pace(source):
    source = source()
    loop, body = finish(close_loop(source, *find_cycle(source)).planted()), source.body
    assert takes.distances(loop.move.applied(loop.clip, loop.bone).cut(0, 1), loop.clip.poses([-1])).max() < 1e-9
    many, period = loop.repeated(3), len(loop.clip) - 1
    assert len(many) == 3 * period + 1 and measure_slide(many.cut(period // 2, period * 3 // 2), body).mean < 0.001
    assert jerk(many.cut(period - 2, period + 3)) <= 1.2 * jerk(loop.clip)
    still = loop.in_place().repeated(2)
    assert takes.distances(still.poses([0]), still.poses([-1])).max() < 1e-9


def test_a_take_without_a_cycle_says_so():
    with pytest.raises(MotionError, match="no cycle"):
        find_cycle(Source(stroll().clip.cut(0, 22), stroll().body))
    with pytest.raises(MotionError, match="no cycle"):
        find_cycle(cmu("16_57"))


@pytest.mark.parametrize("at_start", [False, True])
def test_a_walk_starts_or_ends_standing(at_start):
    source, idle = cmu("16_16"), cmu("16_01").clip
    clip, body = finish(plant(source.clip.cut(*source.span), source.body)), source.body
    result, _ = finish(with_end_pose(clip, body, idle, 5, 0.8, at_start))
    end, other_end = ([0], [-1]) if at_start else ([-1], [0])
    assert rot.angle(rot.relative(result.rotations[end, 2:], idle.rotations[5, 2:])).max() < 1e-9
    assert takes.distances(result.poses(other_end), clip.poses(other_end)).max() < 1e-6
    assert measure_slide(result, body).worst.amount < 0.007 and not find_pops(result, body)


@pytest.mark.parametrize(
    "name",
    [
        "cmu/16_17.bvh",
        "cmu/135_07.bvh",
        "cmu/49_06.bvh",
        "skeletons/bandai_namco_2/dataset-2_walk-turn-left_normal_001.bvh",
    ],
)
def test_root_motion_moves_no_joint_and_never_flips(name):
    clip, body = takes.real(name)
    clip, root = clip.cut(1, len(clip)), roots(body)[-1]
    rooted = to_root(clip, body, root)
    for result in (rooted, to_hips(rooted, body)):
        assert takes.distances(result, clip)[:, body.root_bone :].max() < 1e-9
    pose = rooted.pose_of([root])
    assert np.linalg.norm((pose.positions[:, 0] - hips_track(clip, body))[:, :2], axis=1).max() < 0.3 * body.size
    assert rot.angle(rot.relative(pose.rotations[:-1], pose.rotations[1:])).max() * clip.fps < 8
    assert np.ptp(to_hips(rooted, body).offsets[:, root], axis=0).max() == 0


def test_in_place_and_back():
    source, body = stroll(), stroll().body
    clip = finish(plant(source.clip, body))
    still = in_place(clip, body)
    assert np.ptp(hips_track(still, body), axis=0).max() < 0.1
    again = finish(plant(with_travel(still, body), body))
    assert pace(again, body) == pytest.approx(pace(clip, body), rel=0.06) and measure_slide(again, body).mean < 0.001


@pytest.mark.parametrize(
    "name",
    [
        "cmu/16_17.bvh",
        "skeletons/lafan1/dance1_subject2.bvh",
        "skeletons/neuron/freya_edit.bvh",
        "skeletons/xsens/walk.bvh",
    ],
)
def test_mirror_swaps_sides_and_undoes_itself(name):
    clip, body = takes.real(name)
    clip = clip.cut(1, min(len(clip), 500))
    other, pairs = mirrored(clip, body), twins(body)
    assert (pairs >= 0).all() and (pairs[pairs] == np.arange(len(pairs))).all()
    ends = [limb.end for limb in body.anatomy.limbs]
    assert np.abs(other.pose.positions[:, ends, 2] - clip.pose.positions[:, pairs[ends], 2]).max() < 0.02 * body.size
    assert turn(other, body) == pytest.approx(-turn(clip, body), abs=1)
    assert takes.distances(mirrored(other, body), clip).max() < 0.02 * body.size


@settings(max_examples=8)
@given(radius=st.floats(1.5, 9), side=st.sampled_from([-1, 1]))
def test_a_bent_walk_follows_the_line(radius, side):
    source, angles = stroll(0.15), np.linspace(0, 6 / radius, 200)
    points = radius * np.column_stack([np.sin(angles), side * (1 - np.cos(angles)), 0 * angles])
    clip = finish(plant(bent(source.clip, source.body, points)[0], source.body))
    hips = hips_track(clip, source.body)
    assert np.abs(np.hypot(hips[:, 0], hips[:, 1] - side * radius) - radius).max() < 0.07
    assert measure_slide(clip, source.body).mean < 0.001


def test_a_sprint_that_gathers_speed_has_a_cycle():
    first, last = find_cycle(Source(*takes.real("cmu/16_56.bvh")))
    assert 0.55 < (last - first) / 120 < 0.8
