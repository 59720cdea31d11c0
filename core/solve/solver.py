"""Gauss-Newton on a spline displacement, from coarse knots to fine. The normal equations are banded in time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import linalg

from ..clip import Clip
from ..work import Work
from .basis import Basis
from .constraint import Constraint, Rows
from .figure import Figure, Freedom, Posed

LARGEST_TURN = 0.5  # radians in one step; beyond it the linear model is worthless
HALVINGS = 4


@dataclass(frozen=True)
class Level:
    """Knots `spacing` seconds apart (0 for one a frame), with every constraint's weight scaled by `firmness`.

    It ends after `steps` steps, or once a step changes no joint by more than `settled`, in units of its stiffness.
    No joint's change is eased over more than `easing` seconds.
    """

    spacing: float
    firmness: float
    steps: int
    settled: float
    easing: float = np.inf


# The coarse level shares the work out over the body. The fine one takes up the jitter that is left; if it eased as
# much, it would crouch the body merely because bent knees take up jitter more smoothly.
COARSE_TO_FINE = (Level(0.07, 0.1, 6, 0.01), Level(0.0, 1.0, 6, 0.004, easing=0.03))


class Solution(NamedTuple):
    clip: Clip
    first_level: np.ndarray


def solve(
    clip: Clip,
    freedoms: Sequence[Freedom],
    constraints: Sequence[Constraint],
    levels: Sequence[Level] = COARSE_TO_FINE,
    window: slice | None = None,
    periodic: bool = False,
    warm_start: np.ndarray | None = None,
) -> Work[Solution]:
    """Frames outside `window` stay exactly as they are, and the change eases in from them.

    Each level keeps as close as it can to the one before. If `periodic`, the first frame follows the last.
    `warm_start` is the `first_level` of an earlier solution with the same freedoms and window.
    """
    window = window or slice(0, len(clip))
    figure = Figure(clip, freedoms, [0, *(bone for constraint in constraints for bone in constraint.bones)], window)
    anchor = np.zeros((figure.frames, len(figure.axes)))
    displacement = first_level = anchor if warm_start is None else warm_start
    frozen = (window.start > 0, window.stop < len(clip))
    for number, level in enumerate(levels):
        basis = Basis(figure.frames, level.spacing * clip.fps, frozen, periodic)
        if not (basis.knots and figure.freedoms):
            continue
        system = _System(figure, basis, constraints, level, anchor)
        state = system.measure(displacement)
        # Stiff constraints make a good step look bad until the next one, so the bar is the level's first cost.
        bar, best = state.cost, state
        for count in range(level.steps):
            step = system.step(state)
            if np.abs(step * figure.stiffness).max() < level.settled:
                displacement = state.displacement + step
                break
            state = system.search(state, step, bar)
            best = min(best, state, key=lambda option: option.cost)
            displacement = best.displacement
            yield (number + (count + 1) / level.steps) / len(levels)
        anchor, first_level = displacement, first_level if number else displacement
    return Solution(figure.apply(displacement), first_level)


class _State(NamedTuple):
    displacement: np.ndarray
    rows: list[Rows]
    pull: np.ndarray
    cost: float


class _System:
    """The least-squares problem on one level."""

    def __init__(
        self, figure: Figure, basis: Basis, constraints: Sequence[Constraint], level: Level, anchor: np.ndarray
    ) -> None:
        self.figure, self.basis, self.constraints, self.anchor = figure, basis, constraints, anchor
        # The size, speed and acceleration of the change are weighted as in a critically damped spring.
        reach, cost = (
            np.minimum(figure.easing, level.easing) * figure.clip.fps,
            (figure.stiffness / level.firmness) ** 2,
        )
        self.springs = []
        self.spring_band = np.zeros((basis.knots, basis.width, len(cost)))
        for order, weights in enumerate((cost, 2 * cost * reach**2, cost * reach**4)):
            differences = basis.differences(order)
            on_frames = differences.T @ differences
            self.springs.append((on_frames, weights))
            on_knots = basis.matrix.T @ on_frames @ basis.matrix
            for offset in range(min(basis.width, basis.knots)):
                self.spring_band[: basis.knots - offset, offset] += on_knots.diagonal(offset)[:, None] * weights

    def measure(self, displacement: np.ndarray) -> _State:
        posed = Posed(self.figure, displacement)
        rows = [found for constraint in self.constraints if len((found := constraint.rows(posed)).frames)]
        stretch = displacement - self.anchor
        pull = sum((matrix @ stretch) * weights for matrix, weights in self.springs)
        cost = (pull * stretch).sum() + sum((found.residuals**2).sum() for found in rows)
        return _State(displacement, rows, np.asarray(pull), float(cost))

    def search(self, state: _State, step: np.ndarray, bar: float) -> _State:
        for halving in range(HALVINGS):
            trial = self.measure(state.displacement + step / 2**halving)
            if trial.cost <= bar:
                break
        return trial

    def step(self, state: _State) -> np.ndarray:
        basis, unknowns = self.basis, len(self.figure.axes)
        gradient = state.pull.copy()
        blocks: dict[tuple[int, int], np.ndarray] = defaultdict(lambda: np.zeros((basis.frames, unknowns, unknowns)))
        for frames, residuals, rates in state.rows:
            frames = frames - self.figure.first
            for first, rate in enumerate(rates):
                gradient[frames + first] += np.einsum("frd,fr->fd", rate, residuals)
                for second, other in enumerate(rates):
                    blocks[first, second][frames] += rate.transpose(0, 2, 1) @ other

        # One spare block a row lets the rows be read askew, which is LAPACK's band layout.
        band = np.zeros((basis.knots, unknowns, basis.width + 1, unknowns))
        for lags, block in blocks.items():
            gathered = basis.gather(*lags) @ block.reshape(basis.frames, -1)
            band[:, :, :-1] += gathered.reshape(basis.knots, basis.width, unknowns, unknowns).transpose(0, 2, 1, 3)
        each = np.arange(unknowns)
        band[:, each, :-1, each] += self.spring_band.transpose(2, 0, 1)
        strides = (band.strides[0], band.strides[1] + band.itemsize, band.itemsize)
        askew = as_strided(band, (basis.knots, unknowns, basis.width * unknowns), strides)
        knots = linalg.solveh_banded(
            askew.reshape(basis.knots * unknowns, -1).T[: basis.knots * unknowns],
            -(basis.matrix.T @ gradient).ravel(),
            lower=True,
            overwrite_ab=True,
            check_finite=False,
        )
        step = basis.matrix @ knots.reshape(basis.knots, unknowns)
        return step * min(1.0, LARGEST_TURN / np.abs(step * self.figure.turning).max(initial=1e-12))
