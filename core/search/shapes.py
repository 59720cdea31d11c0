"""How alike two movements are in shape, whatever the performers' build and bearing."""

import numpy as np

from ..compare.poses import Features

STILL = 0.025  # metres on a person; a smaller movement than this has no shape to speak of
OTHER_GAIT = 0.25


def gait_gap(first: np.ndarray | float, second: np.ndarray | float) -> np.ndarray:
    """From how many feet stand, on average. What counts most is whether a motion leaves the ground, as a run does."""
    ours, theirs = (np.interp(own, (0, 0.55, 1, 2), (0.35, 0.55, 1, 1.3)) for own in (first, second))
    return np.abs(ours - theirs)


def shapes_of(features: Features, headings: np.ndarray) -> np.ndarray:
    """(moments, n): the points as the body itself sees them."""
    own = features.floor * np.exp(-1j * headings).astype(np.complex64)[:, None]
    return np.hstack([own.real, own.imag, features.fixed])


def compare(first: np.ndarray, second: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For motions (pairs, moments, n) in step, with each moment's share: their distance, size, and difference in shape.

    The size is how far the points move about their mean pose. The difference leaves that pose out, and is a share of
    the size: 0 for the same movement, and about 1.4 for an unrelated one.
    """

    def squares(values: np.ndarray) -> np.ndarray:
        return np.einsum("...i,...i->...", values, values)

    def spread(shapes: np.ndarray) -> np.ndarray:
        return np.sqrt(
            np.maximum((shares * squares(shapes)).sum(axis=1) - squares((shares[:, None] @ shapes)[:, 0]), 0)
        )

    apart, size = second - first, np.sqrt(np.maximum(spread(first), STILL) * np.maximum(spread(second), STILL))
    return (shares * np.sqrt(squares(apart))).sum(axis=1), size, spread(apart) / size


def principal(shapes: np.ndarray, count: int) -> np.ndarray:
    """The shapes along the few directions in which they differ most."""
    some = shapes[:: len(shapes) // 5000 + 1].astype(float)
    mean = some.mean(axis=0)
    axes = np.linalg.eigh((some - mean).T @ (some - mean))[1][:, -count:].astype(np.float32)
    return shapes @ axes - mean.astype(np.float32) @ axes
