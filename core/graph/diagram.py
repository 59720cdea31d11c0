"""A graph laid out to draw: the takes round a circle of radius 1, and the transitions as curves across it."""

import numpy as np

from .graph import Graph

MOST_CURVES, SEGMENTS = 350, 12  # more would be a blot; the straight pieces of each
GAPS, BULGE = 0.12, 0.85  # the share of the circle between takes; of the radius, that a short curve bends towards


class Diagram:
    """The lines that show a graph, as complex points in pairs."""

    def __init__(self, graph: Graph) -> None:
        self.graph, nodes = graph, graph.nodes
        count = len(nodes.profiles)
        shares = (1 - GAPS) * np.arange(len(nodes)) / len(nodes) + GAPS * (nodes.takes + 0.5) / count
        self.points = 1j * np.exp(-2j * np.pi * shares)
        self.middles = [self.points[nodes.of_take(take)].mean() for take in range(count)]
        plain = np.flatnonzero(nodes.has_next)
        self.kept, self.pruned = (self.rim(plain[mask[plain]]) for mask in (graph.core, ~graph.core))
        self.curves = self.across(self._best(np.arange(len(graph.halves))))

    def rim(self, nodes: np.ndarray) -> np.ndarray:
        """Returns the lines along the circle from some nodes to the next."""
        return self.points[np.column_stack([nodes, nodes + 1])].ravel()

    def out_of(self, take: int) -> np.ndarray:
        """Returns the curves of the best transitions that leave a take."""
        return self.across(self._best(self.graph.leaving(take)))

    def across(self, pairs: np.ndarray) -> np.ndarray:
        """Returns a curve for each pair of nodes. The nearer the two are, the nearer the rim it stays."""
        first, second = self.points[pairs].T[..., None]
        share = np.repeat(np.linspace(0, 1, SEGMENTS + 1), 2)[1:-1]
        middle = (first + second) / 2 * BULGE * np.abs(first + second) ** 2 / 4
        return ((1 - share) ** 2 * first + 2 * share * (1 - share) * middle + share**2 * second).ravel()

    def _best(self, transitions: np.ndarray) -> np.ndarray:
        """The closest between each two takes, since all would be a blot."""
        transitions = best_between_takes(self.graph, transitions)
        return self.graph.transitions.nodes[transitions[:: len(transitions) // MOST_CURVES + 1]]


def best_between_takes(graph: Graph, transitions: np.ndarray) -> np.ndarray:
    """Returns the closest of some transitions for each pair of takes, closest first."""
    transitions = transitions[np.argsort(graph.transitions.distances[transitions], kind="stable")]
    takes = graph.nodes.takes[graph.transitions.nodes[transitions]]
    return transitions[np.sort(np.unique(takes @ [len(graph.nodes.profiles), 1], return_index=True)[1])]
