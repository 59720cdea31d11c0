"""Blender's 4x4 matrices over frames, to and from rigid parts."""

import numpy as np
from bpy.types import Object

from ....core.geometry import rotations as rot
from ....core.geometry.vectors import cross, dot, length


def compose(locations: np.ndarray, rotations: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Builds matrices that scale, then rotate, then move."""
    matrices = np.zeros((*locations.shape[:-1], 4, 4))
    matrices[..., :3, :3] = rot.to_matrix(rotations) * scales[..., None, :]
    matrices[..., :3, 3], matrices[..., 3, 3] = locations, 1
    return matrices


def decompose(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Splits into locations, rotations and scales. Under shear a bone's Y stays exact; a mirror goes into Z's scale."""
    x, y, z, locations = np.moveaxis(matrices[..., :3, :], -1, 0)
    scales = np.stack([length(x), length(y), np.copysign(length(z), dot(cross(x, y), z))], axis=-1)
    return locations, rot.from_axes(y, x), scales


def inverse(matrices: np.ndarray) -> np.ndarray:
    """Inverts affine matrices. A bone that is scaled to nothing gives zeros, where numpy would raise."""
    x, y, z, locations = np.moveaxis(matrices[..., :3, :], -1, 0)
    rows = np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=-2)
    volume = dot(rows[..., 0, :], x)[..., None, None]
    result = np.zeros(matrices.shape)
    np.divide(rows, volume, out=result[..., :3, :3], where=volume != 0)
    result[..., :3, 3], result[..., 3, 3] = -dot(result[..., :3, :3], locations[..., None, :]), 1
    return result


def parent_matrix(obj: Object) -> np.ndarray:
    """Returns the matrix that takes an object's own channels into the world."""
    return np.array(obj.parent.matrix_world @ obj.matrix_parent_inverse) if obj.parent else np.eye(4)


def transform(matrices: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Applies matrices to points."""
    return dot(matrices[..., :3, :3], points[..., None, :]) + matrices[..., :3, 3]
