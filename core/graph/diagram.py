"""A graph laid out to draw: the takes round a circle of radius 1, and the transitions as curves across it."""

import numpy as np

from .graph import Graph

MOST_CURVES, SEGMENTS, GAPS = 350, 12, 0.12  # the last is the share of the circle that lies between takes


class Diagram:
    """Lines are complex points in pairs."""

    def __init__(self, graph: Graph) -> None:
        self.graph, nodes = graph, graph.nodes
        count = len(nodes.profiles)
        shares = (1 - GAPS) * np.arange(len(nodes)) / len(nodes) + GAPS * (nodes.takes + 0.5) / count
        self.points = 1j * np.exp(-2j * np.pi * shares)
        self.middles = [self.points[nodes.of_take(take)].mean() for take in range(count)]
        plain = np.flatnonzero(np.arange(len(nodes)) < nodes.last)
        self.kept, self.pruned = (self.rim(plain[mask[plain]]) for mask in (graph.core, ~graph.core))
        self.curves = self.across(self._best(np.arange(len(graph.halves))))

    def rim(self, nodes: np.ndarray) -> np.ndarray:
        return self.points[np.column_stack([nodes, nodes + 1])].ravel()

    def out_of(self, take: int) -> np.ndarray:
        leaving = self.graph.nodes.takes[self.graph.transitions.nodes[:, 0]] == take
        return self.across(self._best(np.flatnonzero(leaving)))

    def across(self, pairs: np.ndarray) -> np.ndarray:
        """For pairs of nodes. The nearer the two are, the nearer the rim its curve stays."""
        first, second = self.points[pairs].T[..., None]
        share = np.repeat(np.linspace(0, 1, SEGMENTS + 1), 2)[1:-1]
        middle = (first + second) / 2 * 0.85 * np.abs(first + second) ** 2 / 4
        return ((1 - share) ** 2 * first + 2 * share * (1 - share) * middle + share**2 * second).ravel()

    def _best(self, transitions: np.ndarray) -> np.ndarray:
        """The closest between each two takes, since all would be a blot."""
        transitions = best_between_takes(self.graph, transitions)
        return self.graph.transitions.nodes[transitions[:: len(transitions) // MOST_CURVES + 1]]


def best_between_takes(graph: Graph, transitions: np.ndarray) -> np.ndarray:
    """Closest first."""
    transitions = transitions[np.argsort(graph.transitions.distances[transitions], kind="stable")]
    takes = graph.nodes.takes[graph.transitions.nodes[transitions]]
    return transitions[np.sort(np.unique(takes @ [len(graph.nodes.profiles), 1], return_index=True)[1])]
