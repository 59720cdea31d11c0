"""What a retarget makes of the fingers."""

from dataclasses import replace

import numpy as np
import pytest
from fingered import fingered
from takes import real, walking

from core.adapt.retargeting import retarget
from core.contacts import contact_mask
from core.example.walk import walk
from core.geometry import rotations as rot
from core.geometry.vectors import angle_between
from core.work import finish


def bend(clip, side="L"):
    """Degrees at the middle joint of the index finger, on each frame."""
    places = clip.pose_of([clip.skeleton.index(f"index_{joint}.{side}") for joint in (1, 2, 3)]).positions
    return np.degrees(angle_between(*np.diff(places, axis=1).swapaxes(0, 1)))


def onto(clip, source, target):
    return finish(retarget(clip, source, target)).clip


@pytest.mark.quick
def test_a_take_without_finger_data_gets_relaxed_hands():
    target, other = fingered(seed=1), fingered(reach=0.07)
    for take in (walking(1, 30), (walk(other.skeleton, 1, 30), other)):
        assert np.allclose(bend(onto(*take, target)), 22)


@pytest.mark.quick
def test_a_take_on_its_own_hands_keeps_them():
    body = fingered()
    assert bend(onto(walk(body.skeleton, 1, 30), body, fingered())).max() < 1e-3


@pytest.mark.quick
def test_a_take_with_finger_motion_is_copied_also_where_a_hand_rests():
    source = fingered(reach=0.07)
    clip, angles = walk(source.skeleton, 1, 30), np.linspace(0, 60, 31)
    rotations = clip.rotations.copy()
    rotations[:, source.skeleton.index("index_2.L")] = rot.about(np.array([0, 1.0, 0]), np.radians(angles))
    result = onto(replace(clip, rotations=rotations), source, fingered(seed=1))
    assert np.allclose(bend(result), angles, atol=1e-3) and bend(result, "R").max() < 1e-3


def test_hands_lie_flat_in_a_cartwheel():
    result = onto(*real("cmu/49_06.bvh"), fingered())
    for side in "LR":
        down = contact_mask(result.contacts, len(result), f"hand.{side}")
        assert down.any() and bend(result, side)[down].max() < 1e-3 and bend(result, side).max() > 21
