"""The least-squares problem on one level: its cost, and the Gauss-Newton step that lowers it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..geometry.vectors import length
from .banded import solve_band
from .basis import Basis
from .constraint import Constraint, Rows
from .model import Figure, Posed

LARGEST_TURN = 0.5  # radians in one step; beyond it the linear model is worthless
HALVINGS = 4
FAINT = 0.02  # of what a steady shift costs for each knot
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
        # Knots that are many frames apart barely feel their furthest neighbour. Leaving it out of the step, and not of
        # the cost, saves a third of the factoring and leads to the same result.
        if (
            basis.width == 5
            and not basis.periodic
            and (np.abs(self.spring_band[:, 4]) < FAINT * cost * basis.frames / basis.knots).all()
        ):
            self.spring_band = self.spring_band[:, :4]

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

        # The springs reach furthest, but tie an unknown only to itself, so the band ends early in their last block.
        count = basis.width if any(len(found.rates) > 1 for found in rows) else self.spring_band.shape[1]
        blocks, width = np.zeros((basis.knots, count, unknowns, unknowns)), (count - 1) * unknowns + 1
        for frames, residuals, rates in _stacked(rows, basis.frames):
            for first, rate in enumerate(rates):
                gradient[frames + first] += (residuals[:, None] @ rate)[:, 0]
                for second, other in enumerate(rates):
                    gather = basis.gather(first, second)
                    gathered = _gathered(gather if len(frames) == basis.frames else gather[:, frames], rate, other)
                    gathered = gathered.reshape(basis.knots, -1, unknowns, unknowns)
                    blocks[:, : gathered.shape[1]] += gathered
                    width = max(width, gathered.shape[1] * unknowns)
        diagonals = np.einsum("kdii->kdi", blocks)
        bent = (basis.gather(0, 0) @ self.bending).reshape(basis.knots, -1, unknowns)
        diagonals[:, : bent.shape[1]] += bent
        diagonals[:, : self.spring_band.shape[1]] += self.spring_band
        step = basis.matrix @ solve_band(blocks, -(self.to_knots @ gradient), width)
        self._feel(rows, step)
        return step * min(1.0, LARGEST_TURN / np.abs(step * self.figure.turning).max(initial=1e-12))

    def _feel(self, rows: list[Rows], step: np.ndarray) -> None:
        """Gauss-Newton leaves out the curvature of a pull, without which a limb pulled straight swings to and fro.

        It is taken from what each yielding constraint will still pull after the step, and used for the next.
        """
        bending = np.zeros(step.shape)
        for frames, residuals, (rate, *later), most in rows:
            if np.isfinite(most) and not later:
                left = length(residuals + np.einsum("frd,fd->fr", rate, step[frames]))
                felt = np.flatnonzero(left > 0.01 * most)
                levers = np.sqrt(np.einsum("frd,frd->fd", rate[felt], rate[felt]))
                bending[frames[felt]] += (left * np.minimum(left / most, 1))[felt, None] * levers
        self.bending = np.maximum(BENDING * bending * self.figure.turning, 0.7 * self.bending)


def _gathered(gather: sparse.csr_array, rate: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each frame's product of the two, flat, summed by `gather`.

    Most entries are spared the summing: no constraint ties one limb to another, and a square's two halves are the same.
    """
    products, unknowns = (rate.transpose(0, 2, 1) @ other).reshape(len(rate), -1), rate.shape[2]
    ours, theirs = ((np.einsum("frd,frd->rd", own, own) > 0).astype(float) for own in (rate, other))
    is_needed = np.triu(ours.T @ theirs) > 0 if rate is other else ours.T @ theirs > 0
    columns = np.full((unknowns, unknowns), -1)
    columns[is_needed] = np.arange(is_needed.sum())
    sums = np.pad(gather @ products.take(np.flatnonzero(is_needed), axis=1), ((0, 0), (0, 1)))
    return sums.take((np.maximum(columns, columns.T) if rate is other else columns).ravel(), axis=1)


def _stacked(rows: list[Rows], frames: int) -> Iterator[tuple[np.ndarray, np.ndarray, list[np.ndarray]]]:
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
        yield used, residuals, list(rates)
