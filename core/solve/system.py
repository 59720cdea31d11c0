"""The least-squares problem on one level: its cost, and the Gauss-Newton step that lowers it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import linalg

from ..vectors import length
from .basis import Basis
from .constraint import Constraint, Rows
from .figure import Figure, Posed

LARGEST_TURN = 0.5  # radians in one step; beyond it the linear model is worthless
HALVINGS = 4
BENDING = 1.5  # times the curvature of a pull, to be on the safe side


class State(NamedTuple):
    displacement: np.ndarray
    rows: list[Rows]
    pull: np.ndarray
    cost: float


class System:
    """Springs draw the displacement to `anchor`. No joint's is eased over more than `easing` seconds."""

    def __init__(self, figure: Figure, basis: Basis, firmness: float, easing: float, anchor: np.ndarray) -> None:
        self.figure, self.basis, self.anchor = figure, basis, anchor
        self.bending = np.zeros(anchor.shape)
        self.to_knots = basis.matrix.T.tocsr()
        # The size, speed and acceleration of the change are weighted as in a critically damped spring.
        reach, cost = np.minimum(figure.easing, easing) * figure.clip.fps, (figure.stiffness / firmness) ** 2
        self.springs = []
        self.spring_band = np.zeros((basis.knots, basis.width, len(cost)))
        for order, weights in enumerate((cost, 2 * cost * reach**2, cost * reach**4)):
            differences = basis.differences(order)
            on_frames = differences.T @ differences
            self.springs.append((on_frames, weights))
            on_knots = self.to_knots @ on_frames @ basis.matrix
            for offset in range(min(basis.width, basis.knots)):
                self.spring_band[: basis.knots - offset, offset] += on_knots.diagonal(offset)[:, None] * weights

    def measure(self, posed: Posed, constraints: Sequence[Constraint]) -> State:
        rows = [found for constraint in constraints if len((found := constraint.rows(posed)).frames)]
        stretch = posed.displacement - self.anchor
        pull = sum((matrix @ stretch) * weights for matrix, weights in self.springs)
        cost = (pull * stretch).sum()
        for found in rows:
            sizes = length(found.residuals)
            cost += (sizes**2 - np.maximum(sizes - found.most, 0) ** 2).sum()
        return State(posed.displacement, rows, np.asarray(pull), float(cost))

    def search(self, state: State, step: np.ndarray, bar: float, constraints: Sequence[Constraint]) -> State:
        for halving in range(HALVINGS):
            trial = self.measure(Posed(self.figure, state.displacement + step / 2**halving), constraints)
            if trial.cost <= bar:
                break
        return trial

    def step(self, state: State) -> np.ndarray:
        basis, unknowns = self.basis, len(self.figure.axes)
        gradient, rows = state.pull.copy(), []
        for found in state.rows:
            if (sizes := length(found.residuals)).max() > found.most:
                found = found.weighted(np.sqrt(found.most / np.maximum(sizes, found.most)))._replace(most=found.most)
            rows.append(found._replace(frames=found.frames - self.figure.first))

        blocks = []
        for frames, residuals, rates in _stacked(rows, basis.frames):
            for first, rate in enumerate(rates):
                gradient[frames + first] += (residuals[:, None] @ rate)[:, 0]
                for second, other in enumerate(rates):
                    gather = basis.gather(first, second)
                    products = (rate.transpose(0, 2, 1) @ other).reshape(len(frames), -1)
                    gathered = (gather if len(frames) == basis.frames else gather[:, frames]) @ products
                    blocks.append(gathered.reshape(basis.knots, -1, unknowns, unknowns).transpose(0, 2, 1, 3))
        # One spare block a row lets the rows be read askew, which is LAPACK's band layout.
        band, each = np.zeros((basis.knots, unknowns, basis.width + 1, unknowns)), np.arange(unknowns)
        for block in blocks:
            band[:, :, : block.shape[2]] += block
        bent = (basis.gather(0, 0) @ self.bending).reshape(basis.knots, -1, unknowns)
        band[:, each, : bent.shape[1], each] += bent.transpose(2, 0, 1)
        band[:, each, :-1, each] += self.spring_band.transpose(2, 0, 1)
        # The springs reach furthest, but tie an unknown only to itself, so the band ends early in their last block.
        width = max([(basis.width - 1) * unknowns + 1, *(block.shape[2] * unknowns for block in blocks)])
        strides = (band.strides[0], band.strides[1] + band.itemsize, band.itemsize)
        askew = as_strided(band, (basis.knots, unknowns, width), strides)
        knots = linalg.solveh_banded(
            askew.reshape(basis.knots * unknowns, -1).T[: basis.knots * unknowns],
            -(self.to_knots @ gradient).ravel(),
            lower=True,
            overwrite_ab=True,
            check_finite=False,
        )
        step = basis.matrix @ knots.reshape(basis.knots, unknowns)
        self._feel(rows, step)
        return step * min(1.0, LARGEST_TURN / np.abs(step * self.figure.turning).max(initial=1e-12))

    def _feel(self, rows: list[Rows], step: np.ndarray) -> None:
        """Gauss-Newton leaves out the curvature of a pull, without which a limb pulled straight swings to and fro.

        It is taken from what each yielding constraint will still pull after the step, and used for the next.
        """
        bending = np.zeros(step.shape)
        for frames, residuals, (rate, *later), most in rows:
            if np.isfinite(most) and not later:
                left = length(residuals + (rate @ step[frames, :, None])[..., 0])
                felt = np.flatnonzero(left > 0.01 * most)
                levers = np.sqrt(np.einsum("frd,frd->fd", rate[felt], rate[felt]))
                bending[frames[felt]] += (left * np.minimum(left / most, 1))[felt, None] * levers
        self.bending = np.maximum(BENDING * bending * self.figure.turning, 0.7 * self.bending)


def _stacked(rows: list[Rows], frames: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The frames, residuals and rates of all that reach equally far in time, in one table for one product."""
    groups = defaultdict(list)
    for found in rows:
        groups[len(found.rates)].append(found)
    for lags, group in groups.items():
        filled, places = np.zeros(frames, int), []
        for found in group:
            places.append(filled[found.frames, None] + np.arange(found.residuals.shape[1]))
            filled[found.frames] += found.residuals.shape[1]
        used, line = np.flatnonzero(filled), np.cumsum(filled > 0) - 1
        residuals = np.zeros((len(used), filled.max()))
        rates = np.zeros((lags, *residuals.shape, group[0].rates[0].shape[2]))
        for found, place in zip(group, places, strict=True):
            residuals[line[found.frames, None], place] = found.residuals
            for table, rate in zip(rates, found.rates, strict=True):
                table[line[found.frames, None], place] = rate
        yield used, residuals, rates
