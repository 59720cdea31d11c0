import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from core.geometry import eulers
from core.geometry import rotations as rot

pytestmark = pytest.mark.quick

seeds, orders = st.integers(0, 2**31), st.sampled_from(["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])


def turns(seed):
    return rot.exp(np.random.default_rng(seed).normal(0, 2, (20, 3)))


@given(seeds)
def test_they_agree_with_scipy(seed):
    a, b = turns(seed), turns(seed + 1)
    theirs = Rotation.from_quat(a, scalar_first=True) * Rotation.from_quat(b, scalar_first=True)
    assert np.allclose(rot.to_matrix(rot.multiply(a, b)), theirs.as_matrix())
    assert np.allclose(rot.log(rot.multiply(a, b)), theirs.as_rotvec())
    assert rot.angle(rot.relative(a, rot.from_matrix(rot.to_matrix(a)))).max() < 1e-9


@given(seeds)
def test_between_reaches_even_the_opposite_direction(seed):
    start, end = np.random.default_rng(seed).normal(size=(2, 9, 3))
    end[0] = -start[0]
    assert np.allclose(np.cross(rot.rotate(rot.between(start, end), start), end), 0)


@given(seeds, orders, st.sampled_from([0, np.pi / 2]))
def test_eulers_come_back_and_never_jump(seed, order, middle):
    angles = (
        np.cumsum(np.random.default_rng(seed).normal(0, 0.05, (300, 1, 3)), axis=0)
        + np.linspace(0, 9, 300)[:, None, None]
    )
    angles[..., "XYZ".index(order[1])] = middle + np.linspace(-1, 1, 300)[:, None]
    made = eulers.to_quaternions(angles, order)
    theirs = Rotation.from_euler(order.lower(), angles[:, 0, ["XYZ".index(axis) for axis in order]])
    assert np.allclose(rot.to_matrix(made[:, 0]), theirs.as_matrix())
    assert np.allclose(eulers.from_quaternions(made, order, angles[0]), angles, atol=1e-6)
