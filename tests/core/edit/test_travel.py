"""Root motion, walking in place, mirroring and bending a path."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st
from strolls import pace, stroll, turn

from core.contacts import Contact
from core.edit.bending import bent
from core.edit.mirroring import mirrored, twins
from core.edit.travel import in_place, roots, to_hips, to_root, with_travel
from core.feet.checking import measure_slide
from core.feet.planting import plant
from core.feet.tracks import hips_track
from core.geometry import rotations as rot
from core.work import finish

pytestmark = pytest.mark.quick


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


def test_mirror_gives_each_contact_to_the_other_foot():
    clip, body = takes.walking()
    clip = replace(clip, contacts=(Contact(10, 30, "ball.L"), Contact(40, 60, "heel.R")))
    assert mirrored(clip, body).contacts == (Contact(10, 30, "ball.R"), Contact(40, 60, "heel.L"))
