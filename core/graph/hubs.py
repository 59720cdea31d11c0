"""Hubs are poses that many takes pass through. The routes between them are the choices that a game needs.

This is snap-together motion (Gleicher, Shin, Kovar and Jepsen 2003).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..compare.poses import Features, Metric
from ..errors import MotionError
from ..frames.spans import runs
from ..library.library import Library
from ..work import Work
from .graph import Arcs, Graph
from .matching import contacts_agree, features_of, parabola_minimum
from .nodes import MOVING
from .shortest_paths import ShortestPaths, arcs_through

SNAPS = 0.06  # the distance within which a moment can be made the same as a hub
TRIED, VARIANTS = 60, 3  # candidates for a hub; choices of one label from it
SHORTEST, SHORTEST_IDLE = 0.55, 2.0  # seconds
PER_SECOND = 0.5  # what the length of a clip costs, beside its transitions
UNLIKE = np.radians(25)  # two choices of one label must turn this differently
DETOUR = 1.5  # how much dearer than the best of its label a choice may be
SIDES = {"turn left": 1, "turn right": -1}
PLAIN = ("idle", "start", "walk", "run", "stop")
PASSING = ("start", "stop", "turn left", "turn right")  # labels for what happens between gaits
SAME_HEIGHT, SAME_SPEED, SPEED_SHARE = 0.02, 0.1, 0.25  # metres, and m/s plus a share, within which a moment fits a hub
NEARLY, MOST_OPTIONS = 1.5 * SNAPS, 40  # the distance at which a take counts for a hub; routes tried for a label
AIRBORNE, UNUSUAL = 0.12, 4  # seconds off the ground that no plain gait has; times dearer that other motion is


@dataclass(frozen=True, eq=False)
class Hub:
    """A frame of a take. `nodes` are the moments that match it, best on those `frames`."""

    name: str
    take: int
    frame: int
    nodes: np.ndarray
    frames: np.ndarray

    def frame_at(self, node: int) -> int:
        """Returns the frame near one of its nodes that matches it best."""
        return int(self.frames[self.nodes == node][0])


class Choice(NamedTuple):
    """A route from one hub to another, by their places in the list. `ends` are frames of its first and last take."""

    label: str
    source: int
    target: int
    route: Arcs
    ends: tuple[int, int]


def _hub_at(graph: Graph, features: Features, take: int, frame: int, name: str) -> Hub:
    nodes, poses = graph.nodes, graph.nodes.profiles[take].poses[Metric.POINTS]
    squares = poses.at(np.array([float(frame)])).grid(features)[0] ** 2
    everything = np.arange(len(nodes))
    before, after = squares[np.maximum(everything - 1, nodes.first)], squares[np.minimum(everything + 1, nodes.last)]
    lags, distances = parabola_minimum(before, squares, after)
    lags *= (nodes.ages > 0) & nodes.has_next
    found = np.flatnonzero((squares <= np.minimum(before, after)) & (distances < SNAPS))
    frames = nodes.frames[found] + (lags[found] * nodes.step).round().astype(int)
    own = nodes.profiles[take]
    if not any(start + 2 <= frame < stop - 2 for start, stop in own.spans):
        raise MotionError(f'The hub "{name}" lies at the very end of its take. Pick a frame further in')
    fits = contacts_agree(nodes.at("depths", found, frames), own.depths[frame])
    fits &= np.abs(nodes.at("heights", found, frames) - own.heights[frame]) < SAME_HEIGHT
    fits &= np.abs(nodes.speeds[found] - own.speeds[frame]) < SAME_SPEED + SPEED_SHARE * own.speeds[frame]
    return Hub(name, take, frame, found[fits], frames[fits])


def find_hubs(graph: Graph, library: Library, picked: Sequence[tuple[int, int, str]] = ()) -> Work[list[Hub]]:
    """Makes the hubs that were `picked` by take, frame and name, or else finds one for each gait.

    That is the firm stance that the most takes come near.
    """
    nodes, found = graph.nodes, []
    features = yield from features_of(library, nodes, Metric.POINTS)
    if picked:
        return [_hub_at(graph, features, *pick) for pick in picked]
    gaits = {name: mask for name, mask in graph.lasting.items() if name not in PASSING} or {"hub": graph.core}
    for name, mask in gaits.items():
        options = np.flatnonzero(mask & (nodes.footing >= np.median(nodes.footing[mask])))
        options = options.clip(nodes.first[options] + 2, nodes.last[options] - 2)
        options = options[:: len(options) // TRIED + 1]
        distances = features[options].grid(features)
        nearest = np.minimum.reduceat(distances, np.flatnonzero(np.diff(nodes.takes, prepend=-1)), axis=1)
        scores = np.maximum(NEARLY - nearest, 0).sum(axis=1) + SNAPS * (distances < SNAPS).mean(axis=1)
        best = options[scores.argmax()]
        found.append(_hub_at(graph, features, int(nodes.takes[best]), int(nodes.frames[best]), name))
    return found


def _prices(graph: Graph) -> np.ndarray:
    """What a route does on its way is no part of the choice, so it should be plain and straight."""
    arcs, nodes = graph.arcs, graph.nodes
    is_plain = np.any([nodes.labels.get(name, nodes.standing) for name in PLAIN], axis=0) & (nodes.footing > -AIRBORNE)
    return arcs.costs + PER_SECOND * np.where(is_plain[arcs.targets], 1, UNUSUAL) * arcs.seconds + np.abs(arcs.turns)


def find_choices(graph: Graph, hubs: Sequence[Hub]) -> list[Choice]:
    """Finds a cycle at each hub, a way to each other hub, and a few ways through every other label.

    Where a take runs from one hub to the next, that is the route. Transitions fill in the rest.
    """
    nodes, prices = graph.nodes, _prices(graph)
    if lost := [hub.name for hub in hubs if not graph.core[hub.nodes].any()]:
        raise MotionError(f'No motion comes back to the hub "{lost[0]}". Pick a pose that several takes go through')
    outs, backs = ([ShortestPaths(graph, prices, hub.nodes, is_back) for hub in hubs] for is_back in (False, True))

    def choice(label: str, source: int, target: int, first: int, last: int) -> Choice:
        way = outs[source].nodes(first)[:-1] + list(range(first, last)) + backs[target].nodes(last)
        ends = hubs[source].frame_at(way[0]), hubs[target].frame_at(way[-1])
        return Choice(label, source, target, graph.arcs.picked(np.array(arcs_through(graph, way), int)), ends)

    def cheapest(source: int, target: int, seconds: float, mask: np.ndarray) -> list[tuple[int, int]]:
        """Finds the stretch of a take, so long, that is best to go through."""
        count = int(np.ceil(seconds / nodes.seconds))
        first, outside = np.flatnonzero(np.arange(len(nodes)) + count <= nodes.last), np.cumsum(~mask)
        first = first[mask[first] & (outside[first] == outside[first + count])]
        turns = np.abs(nodes.facings[first + count] - nodes.facings[first])
        costs = outs[source].costs[first] + backs[target].costs[first + count] + turns + np.abs(nodes.drifts[first])
        return [(first[costs.argmin()], first[costs.argmin()] + count)] if np.isfinite(costs).any() else []

    found, everywhere = list[Choice](), np.ones(len(nodes), bool)
    for source, hub in enumerate(hubs):
        is_idle = bool(nodes.speeds[hub.nodes].mean() < MOVING)
        for target, other in enumerate(hubs):
            label = hub.name if target == source else f"{hub.name} to {other.name}"
            within = nodes.labels.get(label, everywhere)
            stretches = cheapest(source, target, SHORTEST_IDLE, within) if is_idle and target == source else []
            stretches = stretches or cheapest(source, target, SHORTEST, within)
            stretches = stretches or cheapest(source, target, SHORTEST, everywhere)
            stretches = stretches or cheapest(source, target, nodes.seconds, everywhere)
            made = [choice(label, source, target, *stretch) for stretch in stretches]
            found += [one for one in made if one.route.seconds.sum() >= SHORTEST / 2]
        if not any(one.source == source for one in found):
            raise MotionError(f'Too little motion leads on from the hub "{hub.name}". Add longer takes of it')
    for label in sorted(nodes.labels.keys() - {hub.name for hub in hubs} - set(PLAIN)):
        options = []
        for first, stop in _spans(graph, label):
            ways = [[way.costs[node] for way in side] for side, node in ((outs, first), (backs, stop - 1))]
            if np.isfinite(cost := min(ways[0]) + min(ways[1])):
                options.append((cost, int(np.argmin(ways[0])), int(np.argmin(ways[1])), first, stop - 1))
        kept = list[Choice]()
        for cost, *ends in sorted(options)[:MOST_OPTIONS]:
            new = choice(label, *ends)
            best = min(option[0] for option in options if option[1] == new.source)
            if cost > best + DETOUR or (label in SIDES and SIDES[label] * new.route.turns.sum() < UNLIKE):
                continue
            turns = [old.route.turns.sum() for old in kept if old.source == new.source]
            is_new = len(turns) < VARIANTS and all(abs(turn - new.route.turns.sum()) > UNLIKE for turn in turns)
            if is_new and new.route.seconds.sum() >= SHORTEST:
                kept.append(new)
        found += kept
    return found


def _spans(graph: Graph, label: str) -> list[tuple[int, int]]:
    """Each within one take, and cut to the part that has a way in and out."""
    mask = graph.nodes.labels[label] & graph.core & graph.nodes.has_next
    return [(start, stop) for start, stop in runs(mask) if stop - start > 2]
