"""Weights for a few examples near a goal, which change smoothly as the goal moves."""

import numpy as np
from scipy.optimize import nnls

from ..geometry.vectors import length

BEYOND = 0.25  # how far a weight may go below 0 or above 1
EVEN = 0.08  # the larger, the more examples that are nearly as close share the weight
FIRM, LOOSE, TOTAL = 300.0, 6.0, 30  # weights on meeting the aim; times more on the weights' adding up to 1
LAST_RESORT = 30.0  # the cost of exaggerating, as a squared distance in the family's scale


def inverse_distances(distances: np.ndarray, count: int, least: float) -> tuple[np.ndarray, np.ndarray]:
    """Picks the nearest few, with shares that add up to 1 and fall to 0 at the next (Shepard 1968).

    `least` is added to each distance.
    """
    order = np.argsort(distances) if len(distances) <= count + 1 else np.argpartition(distances, count)[: count + 1]
    nearness = 1 / (distances[order] + least)
    shares = nearness - nearness[-1] if len(order) > count else nearness
    shares = shares**2 + 1e-12 * nearness**2
    return order, shares / shares.sum()


class WeightInterpolator:
    """Mixes examples as if a blend's parameter were the same mix of theirs, `values` (examples, size).

    `corners` are the weights that bound what is allowed: each example alone, and each exaggerated a little.
    """

    def __init__(self, values: np.ndarray) -> None:
        self.values, alone = values, np.eye(len(values))
        apart = length(values - values.mean(axis=0))
        self.scale = float(np.sqrt((apart**2).mean())) or 1.0
        central, second = np.argsort(apart)[:2]
        opposite = alone[np.where(np.arange(len(values)) == central, second, central)]
        self.corners = np.vstack([alone, alone + BEYOND * (alone - opposite)])

    def weights(self, aim: np.ndarray, is_firm: bool = True) -> np.ndarray:
        """Finds the mix that gives the aim, or comes nearest, from the examples that lie closest around it.

        Unless it `is_firm`, it rather misses a little than draws on far examples or exaggerates.

        Non-negative least squares minimises the squared miss, plus each corner's share times its squared distance.
        """
        ways = (self.corners @ self.values - aim) / self.scale
        costs = (ways**2).sum(axis=1) + LAST_RESORT * (self.corners.min(axis=1) < 0)
        firm = FIRM * (1 + np.sqrt(costs.min()))
        aiming = firm * (1 if is_firm else LOOSE / FIRM) * ways.T
        rows = np.vstack([aiming, np.full(len(ways), TOTAL * firm), np.sqrt(EVEN) * np.eye(len(ways))])
        wanted = np.r_[0 * aim, TOTAL * firm, (costs.min() - costs) / np.sqrt(EVEN)]
        shares = nnls(rows, wanted, maxiter=50 * len(ways))[0]
        weights = shares @ self.corners
        weights[np.abs(weights) < 1e-4] = 0
        return weights / weights.sum()
