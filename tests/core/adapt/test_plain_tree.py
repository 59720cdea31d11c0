"""Joining a rig's deforming bones into one tree."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.adapt.plain_tree import plain_parents
from core.example.figures import PERSON, STUBBY
from core.geometry.kinematics import Tree
from core.mannequin import bones_of

pytestmark = pytest.mark.quick


def joined(bones, flesh, sockets=()):
    """`bones` gives each its parent in the rig, its head and its tail."""
    names = ["(Object)", *bones]
    tree = Tree(np.array([-1, *(names.index(parent) for parent, _, _ in bones.values())]))
    heads, tails = (np.array([(0, 0, 0), *(bone[end] for bone in bones.values())], float) for end in (1, 2))
    found = plain_parents(tree, heads, tails, *([names.index(name) for name in own] for own in (flesh, sockets)))
    return {names[bone]: names[parent or 0] for bone, parent in found.items()}


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.sampled_from([PERSON, STUBBY]), st.randoms(use_true_random=False))
def test_a_body_is_put_together_whichever_bones_have_lost_their_parents(build, random):
    bones = bones_of(build)
    loose = {name: (random.choice([parent, "(Object)"]), *ends) for name, (parent, *ends) in bones.items()}
    assert joined(loose, random.sample(list(bones), len(bones))) == {name: bone[0] for name, bone in bones.items()}


def test_the_rig_s_word_beats_nearness_and_a_socket_carries_no_body():
    bones = bones_of(PERSON)
    _, hips, _ = bones["hips"]
    _, neck, head = bones["neck"]
    bones |= {
        "neck": ("(Object)", neck, head),
        "lattice": ("(Object)", hips, neck),
        "control": ("(Object)", hips, hips + [0, 0.3, 0]),
        "skirt": ("control", (0.1, -0.1, 0.7), (0.1, -0.1, 0.5)),
    }
    found = joined(bones, [name for name in bones if name not in ("lattice", "control")], ["lattice"])
    assert (found["neck"], found["skirt"]) == ("chest", "hips")


@pytest.mark.parametrize("spot", ["chest", "shin.L"])
def test_a_master_control_on_a_joint_does_not_turn_the_tree_over(spot):
    body = bones_of(PERSON)
    head = body[spot][1]
    bones = {"master": ("(Object)", head, head + [0, 0.3, 0])}
    bones |= {name: (parent if "." in name else "master", *ends) for name, (parent, *ends) in body.items()}
    assert joined(bones, list(body)) == {name: bone[0] for name, bone in body.items()}
