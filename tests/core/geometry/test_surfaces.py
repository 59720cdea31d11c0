import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import box

from core.errors import MotionError
from core.geometry import rotations as rot
from core.geometry.kinematics import Pose
from core.geometry.meshes import Mesh
from core.geometry.surfaces import HalfSpace, Hollow, Placed, RoundedBox

pytestmark = pytest.mark.quick

HALVES = np.array([1.5, 0.1, 0.3])


@pytest.mark.parametrize(
    "shape",
    [RoundedBox(HALVES), RoundedBox.sphere(0.4), RoundedBox.capsule(HALVES), Hollow(RoundedBox(HALVES)), HalfSpace()],
)
@given(seed=st.integers(0, 2**31))
def test_stepping_back_along_the_normal_reaches_the_surface(shape, seed):
    random, frames = np.random.default_rng(seed), np.arange(4)
    surface = Placed(shape, Pose(rot.exp(random.normal(size=(4, 3))), random.normal(0, 0.2, (4, 3))))
    points = random.normal(0, 0.5, (4, 30, 3))
    distances, normals = surface.nearest(points, frames)
    assert np.allclose(np.linalg.norm(normals, axis=-1), 1)
    assert np.allclose(surface.nearest(points - distances[..., None] * normals, frames)[0], 0, atol=1e-9)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_mesh_of_a_box_is_that_box(mirror):
    points = np.random.default_rng(0).uniform(-1, 1, (4000, 3)) * (HALVES + 0.2)
    found = Mesh(box(-HALVES, HALVES) * [mirror, 1, 1], 0.1).nearest(points)[0]
    assert np.abs(found - RoundedBox(HALVES).nearest(points)[0]).max() < 0.02 and (found < 0).any()


def test_a_small_thing_on_a_huge_floor_keeps_its_shape():
    corners = np.concatenate([box([-500, -500, -1], [500, 500, 0]), box([-0.05, -0.05, 0], [0.05, 0.05, 0.5])])
    points = np.array([[0.15, 0, 0.4], [0.3, 0, 0.05], [0, 0, 0.4]])
    assert np.allclose(Mesh(corners, 0.1, focus=points).nearest(points)[0], [0.1, 0.05, -0.05])


def test_heights_are_of_the_top_face_under_the_ceiling():
    mesh = Mesh(np.concatenate([box([0, 0, 0], [1, 1, 0.2]), box([0, 0, 2], [1, 1, 2.2])]), 0.1)
    found = mesh.heights(np.array([[0.5, 0.5], [0.2, 0.7], [1.5, 0.5]]), np.array([1, 3, 3]))
    assert np.allclose(found, [0.2, 2.2, np.nan], equal_nan=True)


def test_a_mesh_without_area_is_refused():
    with pytest.raises(MotionError, match="no faces"):
        Mesh(np.zeros((2, 3, 3)), 0.1)
