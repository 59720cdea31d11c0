"""What the solver needs to know of a constraint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from .model import Posed

# In weighted units. Without this margin, a step lets go of each inequality that the step before has just met.
NEARLY = 0.25


class Rows(NamedTuple):
    """Weighted residuals (n, rows) on n distinct frames.

    `rates[k]` (n, rows, unknowns) is their derivative by the displacement k frames later; k is at most 2.
    An inequality gives rows only where it is broken or within `NEARLY` of it, and has no residual where it holds.
    A frame whose residuals are longer than `most` pulls no harder for it.
    """

    frames: np.ndarray
    residuals: np.ndarray
    rates: tuple[np.ndarray, ...]
    most: float = np.inf

    def weighted(self, weights: np.ndarray | float) -> "Rows":
        """With one weight for all, or one for each frame."""
        column = np.reshape(weights, (-1, 1))
        return Rows(self.frames, self.residuals * column, tuple(rate * column[..., None] for rate in self.rates))


class Constraint(Protocol):
    @property
    def bones(self) -> Sequence[int]:
        """The bones whose place it reads."""
        ...

    def rows(self, posed: Posed) -> Rows: ...


@dataclass(frozen=True, eq=False)
class Yielding:
    """A constraint that gives way, rather than tear the body apart, once it is `most` weighted units from being met."""

    constraint: Constraint
    most: float

    @property
    def bones(self) -> Sequence[int]:
        return self.constraint.bones

    def rows(self, posed: Posed) -> Rows:
        if not self.most:
            return Rows(np.zeros(0, int), np.zeros((0, 1)), ())
        return self.constraint.rows(posed)._replace(most=self.most)


def per_frame(values: np.ndarray | float, chosen: np.ndarray) -> np.ndarray:
    """The chosen entries of a number that is given once, or once for each of a constraint's frames."""
    return np.broadcast_to(values, chosen.shape)[chosen]
