"""Families, their series, and poses from a library."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from takes import real, walking

from core.blend.source import Source
from core.clip import Clip
from core.edit.mirroring import mirrored
from core.edit.placing import PlanarTransform
from core.errors import MotionError
from core.family import parameters
from core.family.family import Family
from core.family.gaits import Gait, Walker
from core.family.posing import PoseDatabase, Poser
from core.family.reaching import place_of
from core.family.series import series
from core.family.weights import BEYOND, WeightInterpolator, inverse_distances
from core.feet.checking import find_pops, measure_slide
from core.feet.tracks import hips_track
from core.geometry.vectors import length
from core.graph.commands import SteeringCommand
from core.graph.course import PathGoal
from core.graph.dubins import FloorPose
from core.graph.travelling import follow
from core.library.library import Library
from core.library.performer import Performer
from core.library.profiles import Motion
from core.solve.mass import centre_of_mass
from core.work import finish

BODY = walking()[1]
PUNCHES = [(start, start + 110) for start in (27, 115, 201, 289, 377, 459, 545, 637, 725)]


def library(*names):
    read = {name: real(f"cmu/{name}.bvh", 2300) for name in names}
    takes = {name: Motion(clip.cut(10, len(clip)), body) for name, (clip, body) in read.items()}
    return Library.of(takes, 60, Performer(BODY, Clip.at_rest(BODY.skeleton, 1, 60)))


@cache
def source(name):
    takes = library(name)
    return finish(takes.source(takes[0]))


def family_of(names, parameter):
    return finish(Family.build([source(name) for name in names], parameter))


@cache
def turning():
    return family_of(["16_11", "16_13", "16_15", "16_17", "16_19"], parameters.Turn(BODY))


@cache
def punching():
    sources = [Source(source("02_05").clip.cut(*span), BODY) for span in PUNCHES]
    parameter = parameters.Reach.busiest(BODY, ["arm.L", "arm.R"], sources)
    return finish(Family.build(sources, parameter, [slice(25, 85)] * len(sources)))


@cache
def kicking(count):
    right = source("135_07").clip
    left = mirrored(right, BODY)
    cuts = right.cut(327, 427), right.cut(4, 99), left.cut(505, 603), left.cut(163, 255)
    sources = [Source(clip, BODY) for clip in cuts[:count]]
    return finish(Family.build(sources, parameters.Reach.busiest(BODY, ["leg.L", "leg.R"], sources)))


def turn_of(clip):
    return np.degrees(np.diff(parameters.headings(clip, BODY)[[0, -1]])[0])


def assert_clean(clip):
    assert measure_slide(clip, BODY).mean < 0.003 and not find_pops(clip, BODY)


@pytest.mark.parametrize("degrees", [-90, -33, 0, 12, 70, 100])
def test_a_walk_turns_by_any_angle(degrees):
    clip = finish(turning().clip(np.radians([degrees]))).clip
    assert abs(turn_of(clip) - degrees) < 0.3 and np.allclose(hips_track(clip, BODY)[0, :2], 0)
    assert_clean(clip)


def test_each_example_keeps_its_whole_turn():
    family = turning()
    whole = [turn_of(own.clip.cut(*own.span)) for own in family.examples.registration.sources]
    assert len(whole) == 5 and np.allclose(np.degrees(family.mixer.values[:, 0]), whole, atol=12)


@pytest.mark.parametrize("height", [1.25, 1.33, 1.45])
def test_a_jump_has_its_height_after_planting(height):
    clip = finish(
        family_of(["16_01", "16_02", "16_03", "16_04"], parameters.Height(BODY)).clip(np.array([height]))
    ).clip
    assert abs(centre_of_mass(clip, BODY)[:, 2].max() - BODY.floor - height) < 0.007


@pytest.mark.quick
def test_a_jump_goes_its_distance():
    family = family_of(["16_01", "16_05", "16_07", "16_09"], parameters.TravelDistance(BODY))
    for distance in (0.3, 0.8, 1.7):
        assert abs(length(hips_track(finish(family.clip(np.array([distance]))).clip, BODY)[-1, :2]) - distance) < 0.005


def test_a_punch_lands_anywhere_in_its_drawn_region():
    family, rng = punching(), np.random.default_rng(1)
    corners = family.region.outline.reshape(-1, 3)
    assert family.parameter.limb.name == "arm.R" and len(family.examples.used) == len(PUNCHES)
    assert all(np.allclose(family.region.nearest(own), own) for own in [family.middle, *family.samples.values])
    for _ in range(4):
        goal = rng.dirichlet([0.5] * 3) @ rng.choice(corners, 3)
        made, (pose, _) = finish(family.clip(goal)), finish(family.pose(goal))
        assert length(place_of(made.clip, family.parameter.limb)[made.apex] - goal) < 0.005
        assert length(pose.pose.positions[0] - made.clip.pose.positions[made.apex]).mean() < 0.06
        assert_clean(made.clip)


def test_a_kick_beside_an_example_is_not_made_by_exaggerating_the_others():
    whole, rest = kicking(4), kicking(3)
    goal = whole.mixer.values[whole.examples.used.index(3)]
    assert length(rest.solve(goal).value - goal) < length(rest.mixer.values - goal).min() + 0.005
    assert length(finish(rest.clip(goal)).value - rest.region.nearest(goal)) < 0.005


def test_a_little_of_another_example_changes_a_kick_only_a_little():
    family = kicking(4)
    for alone, other in permutations(np.eye(4), 2):
        assert length(family.member(0.99 * alone + 0.01 * other).value - family.member(alone).value) < 0.02


def test_outside_the_region_comes_the_nearest_motion():
    family = punching()
    goal = family.middle + np.array([0, -2, 0])
    made = finish(family.clip(goal))
    assert not family.is_met(goal, made.value)
    assert length(made.value - goal) < length(family.samples.values - goal).min()
    assert 110 < np.degrees(finish(turning().clip(np.radians([170]))).value[0]) < 135


def test_a_function_is_a_parameter():
    def sideways(clip, body):
        return hips_track(clip, body)[-1, 0]

    family = family_of(["16_11", "16_13", "16_15"], parameters.Custom(BODY, sideways))
    assert abs(sideways(finish(family.clip(np.array([0.4]))).clip, BODY) - 0.4) < 0.01
    for function, words in ((lambda *_: 1 / 0, "failed"), (lambda *_: np.nan, "finite"), (lambda *_: 1, "same value")):
        with pytest.raises(MotionError, match=words):
            family_of(["16_11", "16_13"], parameters.Custom(BODY, function))


def test_too_few_or_unlike_examples():
    with pytest.raises(MotionError, match="at least 2"):
        family_of(["16_11"], parameters.Turn(BODY))
    with pytest.raises(MotionError, match="too unlike"):
        family_of(["16_11", "02_04"], parameters.Turn(BODY))
    assert list(family_of(["16_11", "02_04", "16_13", "16_15"], parameters.Turn(BODY)).examples.left_out) == [1]


def test_a_series_of_turns_adds_up():
    turns = [30, -80, 55, 90]
    made = finish(series([turning()], list(np.radians(turns)[:, None]), PlanarTransform.none()))
    assert abs(turn_of(made.clip) - sum(turns)) < 2 and made.worst < 0.08
    assert_clean(made.clip)


def test_a_boxer_hits_one_target_after_another():
    family, home = punching(), PlanarTransform(np.array(1.0), np.array([3.0, 2, 0]))
    goals = home.of(0.8 * family.mixer.values[[0, 3, 5, 2]] + 0.2 * family.middle)
    made = finish(series([family], list(goals), home))
    assert length(place_of(made.clip, family.parameter.limb)[made.frames] - goals).max() < 0.005
    assert_clean(made.clip)


def test_kicks_that_step_forward_keep_facing_their_targets():
    family = kicking(4)
    goals = family.middle + np.outer(range(3), [0, -1, 0])
    made = finish(series([family], list(goals), PlanarTransform.none()))
    turned = parameters.headings(made.clip, BODY)[made.frames]
    assert np.ptp(turned) < np.radians(60)
    assert measure_slide(made.clip, BODY).mean < 0.003


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(2, 30), st.integers(1, 3))
@pytest.mark.quick
def test_weights_are_reasonable_exact_and_continuous(seed, count, size):
    rng = np.random.default_rng(seed)
    mixer = WeightInterpolator(values := rng.normal(size=(count, size)))
    inside = rng.dirichlet(np.ones(count)) @ values
    assert np.allclose(mixer.weights(inside) @ values, inside, atol=2e-3)
    for aim in (inside, 3 * rng.normal(size=size)):
        weights = mixer.weights(aim)
        assert np.isclose(weights.sum(), 1) and weights[weights < 0].sum() > -BEYOND - 1e-3
        assert np.abs(mixer.weights(aim + 1e-5) - weights).max() < 0.02


def test_inverse_distances_fall_to_nothing_at_the_edge():
    near, shares = inverse_distances(np.array([5, 1, 3, 2, 3.0001]), 3, 0.1)
    found = dict(zip(near.tolist(), shares, strict=True))
    assert found[1] > found[3] > 1e-6 > found[2] and 0 not in found and np.isclose(shares.sum(), 1)


def test_a_dragged_hand_brings_the_body_along_smoothly():
    book, arm = finish(PoseDatabase.of(library("02_05", "02_06", "14_07"))), BODY.anatomy.limb("arm.R")
    pose = source("16_01").clip.poses(np.array([8]))
    poser = Poser(book, pose, arm)
    low, high = poser.stand.of(np.array([[-0.2, -0.4, 0.25], [-0.25, -0.35, 1.8]]))
    path = np.vstack([np.linspace(poser.start, low, 40), np.linspace(low, high, 80)])
    places = np.array([finish(poser.at(point)).pose.positions[0] for point in path])
    feet = [leg.end for leg in BODY.anatomy.legs]
    assert length(places[:, arm.end] - path).max() < 0.002 and length(places[:, feet] - places[0, feet]).max() < 0.002
    assert length(places[0] - pose.pose.positions[0]).max() < 0.01
    assert places[40, BODY.anatomy.head, 2] < places[0, BODY.anatomy.head, 2] - 0.4
    assert length(np.diff(places, axis=0)).max() < 5 * 0.02


@cache
def gait():
    return finish(Gait.of(turning()))


def test_a_turning_family_follows_a_path_with_little_bending():
    angles = np.r_[np.zeros(150), np.linspace(0, 2, 200), np.linspace(2, 0.5, 120)]
    points = 0.02 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]).cumsum(axis=0)
    journey = finish(follow(gait(), BODY, PathGoal(points, BODY.size)))
    assert journey.mean_miss < 0.02 and journey.last_miss < 0.02 and abs(journey.bend.amount) < np.radians(15)
    assert_clean(journey.clip)


def test_a_turning_family_is_steered():
    walker, facings = Walker(gait(), FloorPose(0j, -np.pi / 2)), []
    for heading in [0] * 60 + [90] * 150 + [-45] * 200:
        walker.advance(SteeringCommand(heading))
        facings.append(np.degrees(walker.spot.facing) + 90)
    assert facings[90] > 25 and np.allclose([facings[209], facings[-1]], [90, -45], atol=3)
    assert_clean(clip := finish(walker.recording()))
    assert abs(hips_track(clip, BODY)[-1] @ [1, 1j, 0] - walker.spot.place) < 0.15
    with pytest.raises(MotionError, match="not controlled by its Turn"):
        finish(Gait.of(punching()))
