"""What to play next, worked out beforehand for every node and every direction that the artist may ask for.

Value iteration minimises the discounted cost of transitions, of facing astray and of motion that is not as asked. See
Lee and Lee (2004), and Treuille, Lee and Popović (2007).
"""

import numpy as np

from ..work import Work
from .graph import FORWARD_GAITS, Arcs, Graph
from .nodes import wrapped

DIRECTIONS, FORESIGHT, ROUNDS = 16, 2.0, 50  # seconds ahead that count; passes over the graph
# Costs for a second: of facing a radian off, of a missing label, of a wrong speed squared, and of going sideways.
ASTRAY, UNLABELLED, OFF_PACE, SIDEWAYS = 5.0, 7.0, 14.0, 3.0
NUDGE = np.radians(60)  # a second, by which a moving body is turned beyond what its takes do
NUDGE_SPEED, NUDGE_ONSET = 0.5, 0.2  # m/s over which nudging comes in, and the share of that at which it begins
SOON, BEST = 0.4, 3  # seconds after a jump that tell its kind; the cheapest arcs of a node, which are always kept
TURN_BIN, TURN_BINS = 0.35, 4  # radians between kinds of turn, and the kinds to either side


def nudge_limit(speeds: np.ndarray | float) -> np.ndarray:
    """Returns the radians a second by which a body may be nudged at each speed."""
    return NUDGE * np.clip(np.asarray(speeds) / NUDGE_SPEED - NUDGE_ONSET, 0, 1)


def choices(graph: Graph) -> Arcs:
    """Thins out the core's arcs: from each node, the cheapest few, and the best into each kind of motion."""
    nodes, arcs = graph.nodes, graph.arcs.within(graph.core)
    soon = np.minimum(arcs.targets + round(SOON / nodes.seconds), nodes.last[arcs.targets])
    turns = arcs.turns + nodes.facings[soon] - nodes.facings[arcs.targets]
    turns = np.round(turns / TURN_BIN).clip(-TURN_BINS, TURN_BINS).astype(int)
    labels = np.zeros(len(nodes), int)
    for name in graph.lasting:
        labels = np.unique(2 * labels + nodes.labels[name], return_inverse=True)[1]
    order = np.lexsort([arcs.costs, arcs.sources])
    kinds = ((arcs.sources * (labels.max() + 1) + labels[arcs.targets]) * (2 * TURN_BINS + 1) + turns)[order]
    kept = np.arange(len(order)) - arcs.starts(len(nodes))[arcs.sources] < BEST
    kept[np.unique(kinds, return_index=True)[1]] = True
    return arcs.picked(order[kept])


class Policy:
    """The value of each node and direction, for one label. Unless it `is_aimed`, any direction will do."""

    def __init__(self, graph: Graph, arcs: Arcs, label: str, is_aimed: bool = True) -> None:
        nodes, ends = graph.nodes, np.array([arcs.sources, arcs.targets])
        self.arcs, self.starts, self.count = arcs, arcs.starts(len(nodes)), DIRECTIONS if is_aimed else 1
        paces = np.abs(arcs.shifts) / arcs.seconds
        unlabelled, off_pace = graph.unlike(label, 0, arcs)
        rates = UNLABELLED * unlabelled + (OFF_PACE * off_pace if is_aimed else 0)
        if not is_aimed:
            rates += UNLABELLED * (np.minimum(paces, 1) + ~nodes.standing[arcs.targets])
            rates += np.minimum(np.abs(arcs.turns) / arcs.seconds, 1)
        elif label in FORWARD_GAITS:
            rates += SIDEWAYS * (1 - np.cos(nodes.drifts[ends]).mean(axis=0))
        self.prices, self.fading = arcs.costs + rates * arcs.seconds, np.exp(-arcs.seconds / FORESIGHT)
        self.nudges = nudge_limit(paces) * arcs.seconds
        self.values = np.zeros((len(nodes), self.count), np.float32)

    def learn(self) -> Work["Policy"]:
        """Fills the table of values, by value iteration."""
        angles, used = np.arange(self.count) * 2 * np.pi / self.count, np.diff(self.starts) > 0
        prices, below, above, share = self._outlook(slice(None), angles)
        prices, lower, upper = (table.astype(np.float32) for table in (prices, 1 - share, share))
        lower *= self.fading[:, None]
        upper *= self.fading[:, None]
        for count in range(ROUNDS):
            totals = prices + lower * self.values.take(below) + upper * self.values.take(above)
            self.values[used] = np.minimum.reduceat(totals, self.starts[:-1][used])
            yield count / ROUNDS
        return self

    def choose(self, node: int, angle: float) -> int:
        """Returns the arc to take when the goal lies so far to the left."""
        own = slice(self.starts[node], self.starts[node + 1])
        prices, below, above, share = self._outlook(own, np.array([angle]))
        later = (1 - share) * self.values.take(below) + share * self.values.take(above)
        return own.start + int((prices + self.fading[own, None] * later).argmin())

    def _outlook(self, rows: slice, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """(arcs, angles): the cost, and the two values that what follows lies between, with the second's share."""
        arcs, nudges = self.arcs, self.nudges[rows, None]
        left = wrapped(angles - arcs.turns[rows, None])
        # What a nudge makes good still counts, so that a take which turns is preferred.
        astray = (np.abs(wrapped(angles)) + np.abs(left)) / 2 if self.count > 1 else np.zeros_like(left)
        place = (left - left.clip(-nudges, nudges)) / (2 * np.pi) * self.count
        first, row = np.floor(place).astype(np.int32), arcs.targets[rows, None].astype(np.int32) * self.count
        prices = self.prices[rows, None] + ASTRAY * astray * arcs.seconds[rows, None]
        return prices, row + first % self.count, row + (first + 1) % self.count, place - first
