"""Solves a positive definite system whose blocks lie in a band."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import linalg


def solve_band(blocks: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    """Solves a block-banded system by Cholesky factoring.

    `blocks[k, d]` couples knots k and k + d. A row has `width` entries from its diagonal on.
    """
    knots, count, size, _ = blocks.shape
    # One spare block a row lets the rows be read askew, which is LAPACK's band layout.
    rows = np.zeros((knots, size, count + 1, size))
    rows[:, :, :count] = blocks.swapaxes(1, 2)
    askew = as_strided(rows, (knots, size, width), (rows.strides[0], rows.strides[1] + rows.itemsize, rows.itemsize))
    band = askew.reshape(right.size, -1).T[: right.size]
    solved = linalg.solveh_banded(band, right.ravel(), lower=True, overwrite_ab=True, check_finite=False)
    return solved.reshape(right.shape)
