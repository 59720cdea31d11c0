"""Solves a positive definite system whose blocks lie in a band."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import linalg
from scipy.linalg import lapack

# On a wider band, LAPACK has its threads meet twice for every 32 unknowns. With other programs on the processor, each
# meeting can take milliseconds, and a solve 30 times as long. Products of single blocks stay on one thread.
WIDEST = 65


def solve_band(blocks: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    """`blocks[k, d]` couples knots k and k + d, and is used up. A row has `width` entries from its diagonal on."""
    return _by_lapack(blocks, right, width) if width <= WIDEST else _by_blocks(blocks, right)


def _by_lapack(blocks: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    knots, count, size, _ = blocks.shape
    # One spare block a row lets the rows be read askew, which is LAPACK's band layout.
    rows = np.zeros((knots, size, count + 1, size))
    rows[:, :, :count] = blocks.swapaxes(1, 2)
    askew = as_strided(rows, (knots, size, width), (rows.strides[0], rows.strides[1] + rows.itemsize, rows.itemsize))
    band = askew.reshape(right.size, -1).T[: right.size]
    return linalg.solveh_banded(band, right.ravel(), lower=True, overwrite_ab=True, check_finite=False).reshape(
        right.shape
    )


def _by_blocks(blocks: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Cholesky's method. Each row of blocks becomes the inverse of its factor's diagonal block, and the rest of it."""
    result = right.copy()
    for knot, row in enumerate(blocks):
        factor, failure = lapack.dpotrf(row[0].T, lower=True, overwrite_a=True)
        if failure:
            raise linalg.LinAlgError("the system is not positive definite")
        row[0] = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        later = row[1 : len(blocks) - knot]
        later[:] = row[0] @ later
        result[knot] = row[0] @ result[knot]
        result[knot + 1 : knot + len(row)] -= result[knot] @ later
        for gap, block in enumerate(later):
            blocks[knot + 1 + gap, : len(later) - gap] -= block.T @ later[gap:]
    for knot in reversed(range(len(blocks))):
        after = result[knot + 1 : knot + blocks.shape[1], :, None]
        result[knot] = (result[knot] - (blocks[knot, 1 : 1 + len(after)] @ after).sum(axis=0)[:, 0]) @ blocks[knot, 0]
    return result
