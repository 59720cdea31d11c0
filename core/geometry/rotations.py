"""Batched unit quaternions, (w, x, y, z) on the last axis."""

import numpy as np

from .vectors import X, Y, across, cross, dot, length, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def identity(*shape: int) -> np.ndarray:
    """Makes an array of rotations that turn nothing."""
    return np.tile(IDENTITY, (*shape, 1))


def multiply(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Composes `b`, then `a`. A quaternion is a pair of complex numbers, which takes fewer array passes."""
    a, b = np.ascontiguousarray(a, float).view(complex), np.ascontiguousarray(b, float).view(complex)
    a0, a1, b0, b1 = a[..., 0], a[..., 1], b[..., 0], b[..., 1]
    first = a0 * b0
    result = np.empty((*first.shape, 2), complex)
    np.subtract(first, a1 * b1.conj(), out=result[..., 0])
    np.add(a0 * b1, a1 * b0.conj(), out=result[..., 1])
    return result.view(float)


def inverse(q: np.ndarray) -> np.ndarray:
    """Returns the opposite rotation."""
    return q * np.array([1.0, -1.0, -1.0, -1.0])


def relative(parent: np.ndarray, child: np.ndarray) -> np.ndarray:
    """Returns `child` as seen from `parent`."""
    return multiply(inverse(parent), child)


def change(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Finds the rotation, in the space that both are given in, that takes `start` to `end`."""
    return multiply(end, inverse(start))


def rotate(q: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Turns vectors by a rotation."""
    twice = cross(q[..., 1:], vectors)
    twice *= 2
    return vectors + q[..., :1] * twice + cross(q[..., 1:], twice)


def unrotate(q: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Turns vectors by the inverse of a rotation."""
    return rotate(inverse(q), vectors)


def exp(vectors: np.ndarray) -> np.ndarray:
    """Converts rotation vectors, the axis times the angle, to quaternions (Grassia 1998)."""
    angle = np.maximum(length(vectors), 1e-30)[..., None]
    return np.concatenate([np.cos(angle / 2), vectors * (np.sin(angle / 2) / angle)], axis=-1)


def log(q: np.ndarray) -> np.ndarray:
    """Converts to rotation vectors, the short way round."""
    sine = np.maximum(length(q[..., 1:]), 1e-30)
    return q[..., 1:] * np.copysign(2 * np.arctan2(sine, np.abs(q[..., 0])) / sine, q[..., 0])[..., None]


def about(axis: np.ndarray, angle: np.ndarray | float) -> np.ndarray:
    """Makes the rotation by an angle about a unit axis."""
    return exp(np.asarray(angle)[..., None] * axis)


def angle(q: np.ndarray) -> np.ndarray:
    """Measures how far a rotation turns, from 0 to pi."""
    return 2 * np.arctan2(length(q[..., 1:]), np.abs(q[..., 0]))


def slerp(a: np.ndarray, b: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """Interpolates along the shortest arc from `a` to `b` (Shoemake 1985)."""
    return multiply(a, exp(log(relative(a, b)) * np.asarray(share)[..., None]))


def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Finds the smallest rotation that takes one direction to another."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    scalar = 1 + dot(start, end)[..., None]
    sideways = cross(start, np.where(np.abs(start[..., :1]) < 0.9, X, Y))
    return unit(np.concatenate([scalar, np.where(scalar < 1e-12, sideways, cross(start, end))], axis=-1))


def twist_angle(q: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Measures how far a rotation turns about a unit axis, once its swing is taken out: -pi to pi."""
    return 2 * np.arctan2(dot(q[..., 1:], axis) * np.copysign(1, q[..., 0]), np.abs(q[..., 0]))


def continuous(q: np.ndarray) -> np.ndarray:
    """Chooses signs so that each frame lies on the same side as the one before."""
    result = q.copy()
    result[1:] *= np.cumprod(np.copysign(1, dot(q[1:], q[:-1])), axis=0)[..., None]
    return result


def mean(q: np.ndarray) -> np.ndarray:
    """Averages over the first axis, whatever the signs, by least chordal error (Markley et al. 2007)."""
    return np.linalg.eigh(np.einsum("f...i,f...j->...ij", q, q))[1][..., -1]


def to_matrix(q: np.ndarray) -> np.ndarray:
    """Converts to matrices (..., 3, 3) that turn column vectors."""
    w, x, y, z = np.moveaxis(q, -1, 0) * np.sqrt(2)
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    entries = [1 - yy - zz, xy - wz, xz + wy, xy + wz, 1 - xx - zz, yz - wx, xz - wy, yz + wx, 1 - xx - yy]
    return np.stack(entries, axis=-1).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrices: np.ndarray) -> np.ndarray:
    """Converts rotation matrices (..., 3, 3) to quaternions (Shepperd 1978)."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components; the largest is the best conditioned.
    rows = np.array([
        [1 + a + e + i, h - f, c - g, d - b],
        [h - f, 1 + a - e - i, b + d, c + g],
        [c - g, b + d, 1 - a + e - i, f + h],
        [d - b, c + g, f + h, 1 - a - e + i],
    ])  # fmt: skip
    best = np.einsum("ii...->i...", rows).argmax(axis=0)
    return unit(np.moveaxis(np.take_along_axis(rows, best[None, None], axis=0)[0], 0, -1))


def from_axes(y_axis: np.ndarray, x_hint: np.ndarray) -> np.ndarray:
    """Finds the rotation whose Y axis is exact and whose X axis lies as near the hint as it can."""
    y = unit(y_axis)
    x = unit(across(x_hint, y))
    return from_matrix(np.stack([x, y, cross(x, y)], axis=-1))
