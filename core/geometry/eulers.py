"""Euler angles, stored as (x, y, z). An order such as "ZXY" names the axis that turns first, as Blender does."""

import numpy as np

from . import rotations


def _axes(order: str) -> tuple[int, int, int, int]:
    first, second, third = ("XYZ".index(letter) for letter in order)
    return first, second, third, 1 if (second - first) % 3 == 1 else -1


def to_quaternions(angles: np.ndarray, order: str) -> np.ndarray:
    """Converts Euler angles to quaternions."""
    i, j, k, parity = _axes(order)
    halves = np.moveaxis(angles, -1, 0)[[i, j, k]] / 2
    (ci, cj, ck), (si, sj, sk) = np.cos(halves), np.sin(halves)
    sj *= parity
    cc, cs, sc, ss = ci * ck, ci * sk, si * ck, si * sk
    q = np.empty((*angles.shape[:-1], 4))
    q[..., 0] = cj * cc + sj * ss
    q[..., 1 + i] = cj * sc - sj * cs
    q[..., 1 + j] = parity * (cj * ss + sj * cc)
    q[..., 1 + k] = cj * cs - sj * sc
    return q


def from_quaternions(q: np.ndarray, order: str, near: np.ndarray) -> np.ndarray:
    """Converts to angles over frames (the first axis) that never flip, and start as close as they can to `near`."""
    i, j, k, parity = _axes(order)
    q = rotations.continuous(q)
    w, a, b, c = q[..., 0], q[..., 1 + i], parity * q[..., 1 + j], q[..., 1 + k]
    # Half the sum and half the difference of the outer angles; at gimbal lock just one of them is undefined.
    total, spread = (w - b) + 1j * (a + c), (w + b) + 1j * (c - a)
    total_size, half_total = _signed_polar(total)
    spread_size, half_spread = _signed_polar(spread)
    middle = np.unwrap(2 * np.arctan2(spread_size, total_size), axis=0) - np.pi / 2

    angles = np.empty((*q.shape[:-1], 3))
    angles[..., i], angles[..., j], angles[..., k] = half_total - half_spread, parity * middle, half_total + half_spread
    twin = angles + np.pi
    twin[..., j] = np.pi - angles[..., j]
    for option in (angles, twin):
        option += 2 * np.pi * np.round((near - option[0]) / (2 * np.pi))
    closer = np.abs(angles[0] - near).sum(axis=-1) <= np.abs(twin[0] - near).sum(axis=-1)
    return np.where(closer[..., None], angles, twin)


def _signed_polar(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Size and phase over frames. The size changes sign where the value passes zero, so the phase need not jump."""
    defined = np.abs(values) > 1e-7
    frames = np.arange(len(values)).reshape(-1, *[1] * (values.ndim - 1))
    latest = np.maximum.accumulate(np.where(defined, frames, defined.argmax(axis=0)), axis=0)
    phase = np.unwrap(np.angle(np.take_along_axis(values, latest, axis=0)), period=np.pi, axis=0)
    return values.real * np.cos(phase) + values.imag * np.sin(phase), phase
