"""Smooth curves through what is known of a track."""

import numpy as np
from scipy import linalg, ndimage

from .spans import runs


def blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur over frames that leaves a steady movement as it is, up to the ends."""
    if sigma < 0.3 or len(values) < 3:
        return values
    margin = int(4 * sigma + 1)
    padded = np.pad(values, [(margin, margin)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def velocity(track: np.ndarray, fps: float) -> np.ndarray:
    return np.gradient(track, axis=0) * fps if len(track) > 1 else np.zeros_like(track)


def faded(values: np.ndarray, known: np.ndarray, frames: float) -> np.ndarray:
    """Keep the known frames, and fade to zero away from them like a damped spring, in about `frames`."""
    if len(values) < 3 or not known.any():
        return (values.T * known).T
    band = np.zeros((3, len(values)))
    band[0] = 1
    for stencil, weight in (((-1, 1), 2 * frames**2), ((1, -2, 1), frames**4)):
        count = len(values) - len(stencil) + 1
        for first, a in enumerate(stencil):
            for second, b in enumerate(stencil[first:]):
                band[second, first : first + count] += weight * a * b
    hold = known * band[0].max() * 1e9
    band[0] += hold
    return linalg.solveh_banded(band, (values.T * hold).T, lower=True, check_finite=False)


def faded_above(values: np.ndarray, known: np.ndarray, least: np.ndarray, frames: float, slack: float) -> np.ndarray:
    """As `faded` for one value a frame, but never more than `slack` below `least`."""
    values, known = values.copy(), known.copy()
    result = faded(values, known, frames)
    for _ in range(20):
        # The curve comes to rest on the worst frame of each dip, as a stiff wire would.
        shortfall = np.where(known, 0, least - result)
        worst = [start + int(shortfall[start:stop].argmax()) for start, stop in runs(shortfall > slack)]
        if not worst:
            break
        values[worst], known[worst] = least[worst], True
        result = faded(values, known, frames)
    return result
