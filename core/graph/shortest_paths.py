"""The cheapest routes between some nodes and all the others."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csgraph

from .graph import Graph


class ShortestPaths:
    """Shortest paths (Dijkstra 1959) from any of the `nodes` or, if it `is_back`, to any.

    `prices` are for each arc, and `costs` for each node.
    """

    def __init__(self, graph: Graph, prices: np.ndarray, nodes: np.ndarray, is_back: bool) -> None:
        self.is_back, count = is_back, len(graph.nodes)
        self.costs, self._steps = np.full(count, np.inf), np.full(count, -1)
        if len(nodes):
            matrix = graph.arcs.matrix(count, prices)
            self.costs, self._steps, _ = csgraph.dijkstra(
                matrix.T if is_back else matrix, indices=nodes, min_only=True, return_predecessors=True
            )
        self._near, self._far = (graph.arcs.sources, graph.arcs.targets)[:: 1 if is_back else -1]

    def nodes(self, node: int) -> list[int]:
        """Returns the nodes of the path to or from one, in the order that they are played."""
        found = [node]
        while self._steps[found[-1]] >= 0:
            found.append(int(self._steps[found[-1]]))
        return found if self.is_back else found[::-1]

    def totals(self, amounts: np.ndarray) -> np.ndarray:
        """Sums an amount that each arc has, along the path of each node."""
        sums, used = np.zeros(len(self.costs)), self._steps[self._near] == self._far
        sums[self._near[used]] = amounts[used]
        ahead = np.where(self._steps < 0, np.arange(len(sums)), self._steps)
        for _ in range(len(sums).bit_length()):  # each round doubles how far a sum reaches
            sums, ahead = sums + sums[ahead], ahead[ahead]
        return sums


def arcs_through(graph: Graph, nodes: list[int]) -> list[int]:
    """Returns the arcs that lead from each of some nodes to the next."""
    starts, targets = graph.arcs.starts(len(graph.nodes)), graph.arcs.targets
    return [int(starts[a] + (targets[starts[a] : starts[a + 1]] == b).argmax()) for a, b in pairwise(nodes)]
