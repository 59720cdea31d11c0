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


def in_skin(body):
    return replace(body, skin=body.flesh)


@pytest.mark.quick
def test_a_take_without_finger_data_gets_relaxed_hands():
    still = fingered(reach=0.07)
    for take in (walking(1, 30), (walk(still.skeleton, 1, 30), still)):
        assert np.allclose(bend(onto(*take, in_skin(fingered(seed=1)))), 22)


@pytest.mark.quick
@pytest.mark.parametrize("is_skinned", [False, True])
@pytest.mark.parametrize("reach", [0.09, 0.087])
def test_a_take_on_a_copy_of_its_own_rig_keeps_its_hands(is_skinned, reach):
    source, copy = (in_skin(body) if is_skinned else body for body in (fingered(), fingered(reach=reach)))
    assert bend(onto(walk(source.skeleton, 1, 30), source, copy)).max() < 1e-3


@pytest.mark.quick
def test_a_take_with_finger_motion_is_copied_also_where_a_hand_rests():
    source = fingered(reach=0.07)
    clip, angles = walk(source.skeleton, 1, 30), np.linspace(0, 60, 31)
    rotations = clip.rotations.copy()
    rotations[:, source.skeleton.index("index_2.L")] = rot.about(np.array([0, 1.0, 0]), np.radians(angles))
    result = onto(replace(clip, rotations=rotations), source, in_skin(fingered(seed=1)))
    assert np.allclose(bend(result), angles, atol=1e-3) and bend(result, "R").max() < 1e-3


def test_hands_lie_flat_in_a_cartwheel():
    result = onto(*real("cmu/49_06.bvh"), fingered())
    for side in "LR":
        down = contact_mask(result.contacts, len(result), f"hand.{side}")
        assert down.any() and bend(result, side)[down].max() < 1e-3 and bend(result, side).max() > 21
