"""The motion graph (Kovar, Gleicher and Pighin 2002): what can follow what, and where on the floor that leads.

It is pruned to its largest strongly connected component, so that no walk comes to a dead end.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..blend.transitions import length_for
from ..errors import MotionError
from .matching import LOOSEST, Matches
from .nodes import Nodes, wrapped

STRICTEST, USUAL = 0.04, 0.25  # distances at the highest quality, and half way
QUICKEST = 0.26  # seconds that a transition needs, however short the takes
BANNED = 0.35  # seconds either way, since its neighbours look just like a banned transition
SHORTEST_TAKE, SHORTENED = 2.5 * QUICKEST, 0.55  # seconds, for a way in and out; the least share of a wanted length
JUMP, MISMATCH = 0.25, 60  # the cost of any transition, and of its distance squared
GROUNDED = 0.15  # a gait has a foot down for more than this share of its time, unlike a loop in mid-air
USUAL_PACE = 0.3  # how much a label's usual speed counts, beside one that was asked for
FORWARD_GAITS = ("", "walk", "run")  # labels that should not go sideways
SAME = 0.1  # seconds by which a listed transition may have moved since


class Ban(NamedTuple):
    """A transition that the artist has ruled out, by the take and frame at each end."""

    take: int
    frame: int
    other_take: int
    other_frame: int


class Arcs(NamedTuple):
    """The graph's edges. Each plays on to the next node or, if its `transitions` is not -1, goes through that one.

    `shifts` are complex, with the source facing along X.

    They are sorted by `sources`.
    """

    sources: np.ndarray
    targets: np.ndarray
    transitions: np.ndarray
    seconds: np.ndarray
    shifts: np.ndarray
    turns: np.ndarray
    costs: np.ndarray

    def picked(self, rows: np.ndarray) -> "Arcs":
        """Returns some of the arcs."""
        return Arcs(*(column[rows] for column in self))

    def within(self, mask: np.ndarray) -> "Arcs":
        """Returns the arcs with both ends in a mask of nodes."""
        return self.picked(mask[self.sources] & mask[self.targets])

    def starts(self, count: int) -> np.ndarray:
        """Returns where each node's arcs begin.

        The arcs out of node n are those from `starts[n]` up to `starts[n + 1]`.
        """
        return np.searchsorted(self.sources, np.arange(count + 1))

    def matrix(self, count: int, weights: np.ndarray | None = None) -> sparse.csr_array:
        """Returns the adjacency matrix of `count` nodes."""
        data = np.ones(len(self.sources)) if weights is None else weights
        ends = self.targets.astype(np.int32), self.starts(count).astype(np.int32)
        return sparse.csr_array((data, *ends), shape=(count, count))


class Graph:
    """The nodes of a library, and the arcs between them that are good enough for a `quality`.

    `transitions` are the matches that it uses, each lasting `halves` frames either side of its middle.

    From any node of the `core`, every other can be reached. `openings` lead into it, and `endings` come out of it.
    """

    def __init__(self, nodes: Nodes, matches: Matches, quality: float = 0.5, bans: Sequence[Ban] = ()) -> None:
        self.nodes, self.matches = nodes, matches
        self.threshold = float(np.interp(quality, [0, 0.5, 1], [LOOSEST, USUAL, STRICTEST]))
        matches = matches.picked((matches.distances < self.threshold) & ~_are_banned(matches, nodes, bans))
        matches, halves, ends = _fitted(matches, nodes)
        plain = np.flatnonzero(nodes.has_next)
        links = np.vstack([np.column_stack([plain, plain + 1]), ends], dtype=np.int32).T
        matrix = sparse.csr_array((np.ones(links.shape[1]), tuple(links)), shape=(len(nodes), len(nodes)))
        self.core = largest_strong_component(matrix)
        self.endings, self.openings = _reached(matrix, self.core), _reached(matrix.T, self.core)
        leads_in, leads_out = self.core | self.openings, self.core | self.endings
        is_used = leads_in[ends[:, 0]] & leads_out[ends[:, 1]] & (self.core[ends[:, 0]] | self.core[ends[:, 1]])
        matches, halves, ends = matches.picked(is_used), halves[is_used], ends[is_used]
        self.transitions, self.halves, is_kept = matches, halves, leads_in | leads_out
        self.arcs = _arcs(nodes, plain[is_kept[plain] & is_kept[plain + 1]], matches, ends)

    def check(self) -> None:
        """Refuses a graph in which no motion can go on."""
        if not self.core.any():
            advice = "Lower the Quality, or add" if len(self.matches.turns) else "Add"
            raise MotionError(
                f"The takes do not connect: none leads back to a pose that came before. {advice} takes that share "
                "poses, such as a walk of two strides or more"
            )

    @cached_property
    def lasting(self) -> dict[str, np.ndarray]:
        """Maps each label that can go on for ever to the nodes among which it does."""
        count, is_down = len(self.nodes), self.nodes.footing > 0
        arcs, labels = self.arcs, self.nodes.labels
        loops = {
            name: largest_strong_component(arcs.within(mask & self.core).matrix(count)) for name, mask in labels.items()
        }
        return {name: loop for name, loop in loops.items() if loop.any() and is_down[loop].mean() > GROUNDED}

    def unlike(self, label: str, speed: float, arcs: Arcs) -> tuple[np.ndarray, np.ndarray]:
        """Rates how far each arc is from a label, and from a speed or else the label's usual: from 0 to about 1."""
        nodes, ends, mask = self.nodes, np.array([arcs.sources, arcs.targets]), self.labelled(label)
        usual = speed or float(np.median(nodes.speeds[mask & self.core]))
        off_pace = (np.abs(arcs.shifts) / arcs.seconds - usual) ** 2 / max(usual, 1) ** 2
        unlabelled = 1 - mask[ends].mean(axis=0) if label else np.zeros(len(off_pace))
        return unlabelled, off_pace * (1 if speed else USUAL_PACE)

    def labelled(self, name: str, must_last: bool = False) -> np.ndarray:
        """Masks the nodes that have a label, or the core for none. Refuses a label that the graph cannot play."""
        if not name:
            return self.core
        known = sorted(word for word, mask in self.nodes.labels.items() if (mask & self.core).any())
        if name not in known:
            cause = "The graph cannot go on from" if name in self.nodes.labels else "No take has the label"
            raise MotionError(f'{cause} "{name}". Add takes of it, or use one of: {", ".join(known) or "no label"}')
        if must_last and name not in self.lasting:
            raise MotionError(
                f'"{name}" does not lead back to itself, so it cannot go on. Add a longer take of it, lower the '
                f"Quality, or use one of: {', '.join(self.lasting) or 'no label'}"
            )
        return self.lasting[name] if must_last else self.nodes.labels[name]

    def find_transition(self, ends: Ban) -> int | None:
        """Returns the transition nearest to two frames of two takes, if any is near."""
        takes = self.nodes.takes[self.transitions.nodes]
        gaps = np.abs(self.transitions.frames - ends[1::2]).max(axis=1)
        found = np.flatnonzero((takes == ends[::2]).all(axis=1) & (gaps < SAME * self.nodes.fps + 1))
        return int(found[gaps[found].argmin()]) if len(found) else None

    def leaving(self, take: int) -> np.ndarray:
        """Returns the transitions out of a take."""
        return np.flatnonzero(self.nodes.takes[self.transitions.nodes[:, 0]] == take)

    def why_left_out(self, take: int) -> str:
        """Says why a take is not in the core. Empty for one that can be played at any time."""
        own = self.nodes.of_take(take)
        if self.core[own].any():
            return ""
        if (own.stop - own.start) * self.nodes.seconds < SHORTEST_TAKE:
            return "is too short to go into and out of"
        if self.endings[own].any():
            return "is a dead end: it can only end a path"
        if self.openings[own].any():
            return "has no way in: it can only begin a path"
        pairs = self.matches.nodes
        near = self.matches.distances[(self.nodes.takes[pairs[:, 0]] == take) & self.core[pairs[:, 1]]]
        if len(near) and near.min() >= self.threshold:
            return "is too unlike the rest: lower the Quality"
        return "is an island: add a take that links it to the rest"


def largest_strong_component(matrix: sparse.csr_array) -> np.ndarray:
    """Masks the largest strongly connected component. It is empty if there is no loop."""
    parts = csgraph.connected_components(matrix, connection="strong")[1]
    sizes = np.bincount(parts)
    return (parts == sizes.argmax()) & (sizes.max() > 1)


def _reached(matrix: sparse.csr_array | sparse.csc_array, core: np.ndarray) -> np.ndarray:
    """Masks the nodes outside the core that it leads to."""
    found = csgraph.breadth_first_order(matrix, int(core.argmax()), return_predecessors=False)
    return np.isin(np.arange(len(core)), found) & ~core & core.any()


def _are_banned(matches: Matches, nodes: Nodes, bans: Sequence[Ban]) -> np.ndarray:
    found, takes = np.zeros(len(matches.turns), bool), nodes.takes[matches.nodes]
    for take, frame, other_take, other_frame in bans:
        is_near = np.abs(matches.frames - [frame, other_frame]) <= BANNED * nodes.fps
        found |= (is_near & (takes == [take, other_take])).all(axis=1)
    return found


def _fitted(matches: Matches, nodes: Nodes) -> tuple[Matches, np.ndarray, np.ndarray]:
    """Those that have room, with their half lengths, and the nodes (pairs, 2) just before and after them."""
    first, last = nodes.frames[nodes.first[matches.nodes]], nodes.frames[nodes.last[matches.nodes]]
    room = np.minimum(matches.frames - first, last - matches.frames - [0, 1]).min(axis=1)
    levels = np.linspace(0, LOOSEST, 33)
    wanted = np.interp(matches.distances, levels, [length_for(level) for level in levels]) * nodes.fps / 2
    halves = np.minimum(np.maximum(wanted.round().astype(int), 2), room)
    lags = matches.frames - nodes.frames[matches.nodes]
    ends = matches.nodes + np.column_stack([lags[:, 0] - halves, lags[:, 1] + halves + nodes.step]) // nodes.step
    fits = np.flatnonzero(halves >= np.maximum(max(QUICKEST / 2 * nodes.fps, 2), SHORTENED * wanted))
    # No two arcs may join the same nodes: scipy never finishes with such a graph.
    fits = fits[~np.isin(ends[fits, 1] - ends[fits, 0], (0, 1))]
    fits = fits[np.argsort(matches.distances[fits], kind="stable")]
    fits = fits[np.unique(ends[fits, 0] * len(nodes) + ends[fits, 1], return_index=True)[1]]
    return matches.picked(fits), halves[fits], ends[fits]


def _arcs(nodes: Nodes, plain: np.ndarray, matches: Matches, ends: np.ndarray) -> Arcs:
    """From the `plain` nodes to the next, and through each match."""
    (leave, enter), zeros = ends.T, np.zeros(len(plain))
    sources, targets = np.r_[plain, leave], np.r_[plain + 1, enter]
    hips = nodes.at("hips", matches.nodes.T, matches.frames.T)
    shifts = np.r_[nodes.places[plain + 1], hips[0] + (nodes.places[enter] - hips[1]) * np.exp(1j * matches.turns)]
    del hips
    shifts -= nodes.places[sources]
    shifts *= np.exp(-1j * nodes.facings)[sources]
    # Headings count whole turns, so the turn that lays one take on the other must count them too.
    apart = np.subtract(*nodes.at("headings", matches.nodes.T, matches.frames.T))
    turns = nodes.facings[targets] - nodes.facings[sources] + np.r_[zeros, apart + wrapped(matches.turns - apart)]
    frames = matches.frames[:, 0] - nodes.frames[leave] + nodes.frames[enter] - matches.frames[:, 1]
    order = np.argsort(sources, kind="stable")
    return Arcs(
        sources[order],
        targets[order],
        np.maximum(order - len(plain), -1),
        np.r_[zeros + nodes.step, frames][order] / nodes.fps,
        shifts[order],
        turns[order],
        np.r_[zeros, JUMP + MISMATCH * matches.distances**2][order],
    )
