"""Finds the route that needs the least bending to lie on a path, by beam search.

The objective is the cost of the transitions, plus the time integral of the squared bend and of what is not as asked:
label, speed and direction. The task is the path synthesis of Kovar, Gleicher and Pighin (2002), who use branch and
bound. Here a beam of routes advances along the path together, and none is chosen before the end, so every turn is seen
coming.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..errors import MotionError
from ..work import Work, stage
from .course import PathGoal
from .graph import FORWARD_GAITS, Arcs, Graph
from .nodes import MOVING, wrapped
from .shortest_paths import ShortestPaths, arcs_through

BEAM, MARGIN = 100, 6.0  # how many routes go on, and how much dearer than the best they may be
ROUNDS, GEARS = 4, (0.2, 0.7, 2.0)  # arcs that a route can add in one stretch; m/s between kinds of pace
STRETCH, CELL = 0.3, 0.1  # metres; routes within the first compete, and within the second count as one
MEMORY = 0.5  # seconds in which a bend to the left makes up for one to the right
# Costs for a second: of a bend in radians squared, a missing label, a wrong speed squared, and going sideways.
BENDING, UNLABELLED, OFF_PACE, SIDEWAYS, DAWDLING = 25.0, 4.0, 8.0, 2.0, 1.0
BRIEF = 5  # times more that a missing label costs if it cannot last
NEW_TAKE = 0.3  # few takes make for one style, and few to retarget
BRAKING, NEAR, MISSING = 1.2, 0.7, 12.0  # m/s² before a stop; metres from it; the cost of a metre squared
LAST = 3.5  # metres from an end of the path, in which a route may be outside the graph's core
RESTS = 0.6  # seconds that a body stands before a start and after a stop, if its take does
RUNNING_ON, SLOW, WALKING = 0.5, 0.3, 1.2  # m/s: what a stop forgives; less is dawdling; more pays by the metre
SETTLED = 3  # nodes that a body has stood for, if it is to set off from a real stand
TAKE_BITS, RECENT_CELLS = 64, 16  # the width of `played`; and the cells that a node remembers
SHARPEST = 2  # radians of an arc, beyond which its chord says little of its length


class Beam(NamedTuple):
    """The ends of many routes. `bends` are the angles lately added to each, and `trail` rows of the search's log.

    `played` has a bit for each take so far; takes that lie 64 apart share one.
    """

    nodes: np.ndarray
    distances: np.ndarray
    bends: np.ndarray
    costs: np.ndarray
    arcs: np.ndarray
    trail: np.ndarray
    played: np.ndarray

    def picked(self, rows: np.ndarray) -> "Beam":
        """Returns some of the routes."""
        return Beam(*(column[rows] for column in self))


class FoundRoute(NamedTuple):
    """The best route along a path.

    `distances` along the path are for the start of each arc, and the end of the last.
    """

    route: Arcs
    distances: np.ndarray
    cost: float


def can_stand(graph: Graph, at_start: bool) -> bool:
    """Tells whether a route can begin, or else end, with the body standing."""
    return bool((graph.nodes.standing & (graph.core | (graph.openings if at_start else graph.endings))).any())


def search(graph: Graph, course: PathGoal) -> Work[FoundRoute]:
    """Finds the cheapest route along a path, one leg at a time from stop to stop."""
    graph.check()
    nodes, finder = graph.nodes, _BeamSearch(graph, course)
    from_rest = 0 in course.stops
    starts = (graph.core | graph.openings) & nodes.standing if from_rest else graph.core
    if from_rest and (settled := starts & np.roll(starts, SETTLED) & (nodes.ages >= SETTLED)).any():
        starts = settled
    if not starts.any():
        raise MotionError("No take of the graph sets off from standing. Add one, or do not ask for a start")
    beginning, at, arcs, distances, cost = np.flatnonzero(starts), 0.0, list[int](), [np.zeros(1)], 0.0
    for end in sorted({*course.stops, course.length} - {0}):
        work = finder.leg(beginning, at, end, end in course.stops)
        leg, along, price = yield from stage(work, at / course.length, end / course.length)
        rest = finder.resting(graph.arcs.targets[leg[-1]], end == course.length) if end in course.stops else []
        if end in course.stops:  # every stride takes a share of what the stop misses by
            along = at + (along - at) * (end - at) / max(along[-1] - at, 1e-6)
        arcs, distances = [*arcs, *leg, *rest], [*distances, along, np.full(len(rest), along[-1])]
        beginning, at, cost = graph.arcs.targets[arcs[-1:]], end, cost + price
    longest_rest = RESTS / nodes.seconds
    first = node = int(graph.arcs.sources[arcs[0]])
    while from_rest and first > nodes.first[node] and nodes.standing[first - 1] and node - first < longest_rest:
        first -= 1
    arcs = arcs_through(graph, list(range(first, node + 1))) + arcs
    return FoundRoute(graph.arcs.picked(np.array(arcs)), np.concatenate([np.zeros(node - first), *distances]), cost)


class _BeamSearch:
    def __init__(self, graph: Graph, course: PathGoal) -> None:
        self.graph, self.course, nodes, arcs = graph, course, graph.nodes, graph.arcs
        self.starts = arcs.starts(len(nodes))
        ends = np.array([arcs.sources, arcs.targets])
        self.veers = arcs.turns + wrapped(np.diff(nodes.drifts[ends], axis=0)[0]) * (nodes.speeds[ends].min(0) > MOVING)
        self.lengths = np.abs(arcs.shifts) / np.sinc(self.veers.clip(-SHARPEST, SHARPEST) / (2 * np.pi))
        self.paces = self.lengths / arcs.seconds
        sideways, prices = 1 - np.cos(nodes.drifts[ends]).mean(axis=0), []
        for label, speed, _ in course.parts:
            usual = "walk" if not speed and "walk" in graph.lasting else ""
            unlabelled, off_pace = graph.unlike(label or usual, speed, arcs)
            is_brief = label and label not in graph.lasting  # such as a jump, which must be worth its run-up
            rate = UNLABELLED * unlabelled * (1 + BRIEF if is_brief else 1)
            if speed or not is_brief:
                rate += OFF_PACE * off_pace
            rate += (SIDEWAYS * sideways if label in FORWARD_GAITS else 0) + DAWDLING * (self.paces < SLOW)
            # Were all costs for a second, it would pay to run past whatever is asked.
            prices.append(arcs.costs + rate * np.maximum(arcs.seconds, self.lengths / WALKING))
        self.prices, self.gears = np.array(prices), np.searchsorted(GEARS, nodes.speeds)
        self.bits = np.left_shift(1, nodes.takes % TAKE_BITS, dtype=np.int64)
        self.cheapest = np.empty(int(course.length / CELL) + 2)
        self.seen = np.empty((len(nodes), RECENT_CELLS), np.int32)  # the latest cells in which each node was met

    def leg(self, nodes: np.ndarray, start: float, end: float, stops: bool) -> Work[tuple[list, np.ndarray, float]]:
        """Searches from some nodes between two distances. Returns the arcs, how far along each ends, and the cost."""
        zeros, none = np.zeros(len(nodes)), np.full(len(nodes), -1)
        first = Beam(nodes, zeros + start, zeros, zeros, none, none, self.bits[nodes])
        waiting = defaultdict[int, list[Beam]](list, {0: [first]})
        log, logged, best = list[Beam](), 0, (np.inf, -1)
        self.seen[:], self.cheapest[:] = -1, np.inf
        halting = self._halting(end == self.course.length) if stops else None
        braking = halting.totals(self.lengths) if halting else np.zeros(len(self.seen))
        while waiting:
            stretch = min(waiting)
            yield min(stretch * STRETCH / (end - start), 1)
            for count in range(ROUNDS):
                if stretch not in waiting:
                    break
                routes = Beam(*map(np.concatenate, zip(*waiting.pop(stretch), strict=True)))
                routes = self._beam(routes, best[0], not log)
                log.append(routes)
                rows, logged = logged + np.arange(len(routes.nodes)), logged + len(routes.nodes)
                miss = routes.distances + braking[routes.nodes] - end
                is_there = ((np.abs(miss) < NEAR) if stops else (miss >= 0)) & (routes.arcs >= 0)
                if is_there.any():
                    totals = routes.costs + (halting.costs[routes.nodes] + MISSING * miss**2 if halting else 0)
                    best = min(best, (totals[is_there].min(), rows[is_there][totals[is_there].argmin()]))
                going = routes._replace(trail=rows).picked(routes.distances < (end + NEAR if stops else end))
                ahead = self._advanced(going, end, stops)
                # The slowest go on in the next stretch, rather than hold all the others up.
                earliest = stretch + 1 if count == ROUNDS - 1 else stretch
                places = np.maximum(((ahead.distances - start) / STRETCH).astype(int), earliest)
                for place in np.flatnonzero(np.bincount(places - stretch)).tolist():
                    waiting[stretch + place].append(ahead.picked(np.flatnonzero(places == stretch + place)))
        if not np.isfinite(best[0]):
            raise MotionError(
                "No take of the graph comes to a stand in time. Add one that stops, make the path longer, or do not "
                "ask for a stop"
                if stops
                else "The takes of the graph do not get anywhere. Add a walk or a run"
            )
        history, row, rows_back = Beam(*map(np.concatenate, zip(*log, strict=True))), best[1], []
        while history.arcs[row] >= 0:
            rows_back.append(row)
            row = history.trail[row]
        tail = arcs_through(self.graph, halting.nodes(history.nodes[best[1]])) if halting else []
        distances = history.distances[rows_back[::-1]]
        distances = np.r_[distances, distances[-1] + np.cumsum(self.lengths[tail])]
        return history.arcs[rows_back[::-1]].tolist() + tail, distances, float(best[0])

    def _beam(self, routes: Beam, most: float, is_first: bool) -> Beam:
        """Keeps the cheapest that are somewhere new. Some of every pace go on, or none would ever change gait."""
        cells, width = (routes.distances / CELL).astype(int), self.seen.shape[1]
        # A route competes with those that have come as far, and so have paid for the same corners.
        np.minimum.at(self.cheapest, places := np.minimum(cells, len(self.cheapest) - 1), routes.costs)
        excess, is_new = routes.costs - self.cheapest[places], self.seen[routes.nodes, cells % width] < cells
        rows = np.flatnonzero((routes.costs < most) & (excess < MARGIN) & is_new)
        rows = rows[np.argsort(excess[rows])]
        rows = rows[np.sort(np.unique(cells[rows] * len(self.seen) + routes.nodes[rows], return_index=True)[1])]
        if len(rows) > BEAM and not is_first:
            kept, gears = np.arange(len(rows)) < BEAM, self.gears[routes.nodes[rows]]
            for gear in range(len(GEARS) + 1):
                kept[np.flatnonzero(gears == gear)[: BEAM // 5]] = True
            rows = rows[kept]
        self.seen[routes.nodes[rows], cells[rows] % width] = cells[rows]
        return routes.picked(rows)

    def _halting(self, is_last: bool) -> ShortestPaths:
        """Finds the paths from every node to a standstill, so that the beam need not have foreseen the stop."""
        graph = self.graph
        prices = graph.arcs.costs + UNLABELLED * graph.arcs.seconds + UNLABELLED * np.abs(self.veers)
        stands = graph.nodes.standing & (graph.core | graph.endings if is_last else graph.core)
        return ShortestPaths(graph, prices, np.flatnonzero(stands), is_back=True)

    def _advanced(self, routes: Beam, end: float, stops: bool) -> Beam:
        """Extends each route by every arc that leaves its last node."""
        graph, course = self.graph, self.course
        counts = self.starts[routes.nodes + 1] - self.starts[routes.nodes]
        arcs = np.repeat(self.starts[routes.nodes] + counts - np.cumsum(counts), counts) + np.arange(counts.sum())
        routes = routes.picked(np.repeat(np.arange(len(counts)), counts))
        targets, seconds, distances = graph.arcs.targets[arcs], graph.arcs.seconds[arcs], routes.distances
        reached = distances + self.lengths[arcs]
        # The bend that an arc needs is taken to come at a steady rate, and is forgotten slowly.
        steady = (course.headings_at(reached) - course.headings_at(distances) - self.veers[arcs]) * MEMORY / seconds
        rest, fading = routes.bends - steady, np.exp(-seconds / MEMORY)
        squares = steady**2 * seconds + MEMORY * rest * (2 * steady * (1 - fading) + rest * (1 - fading**2) / 2)
        costs = routes.costs + BENDING * squares + self.prices[course.part_at((distances + reached) / 2), arcs]
        played = routes.played | self.bits[targets]
        costs += NEW_TAKE * (played != routes.played)
        if stops:
            safe = np.sqrt(2 * BRAKING * np.maximum(end - reached, 0)) + RUNNING_ON
            costs += OFF_PACE / 2 * np.maximum(graph.nodes.speeds[targets] - safe, 0) ** 2 * seconds
        is_open = ~graph.endings[targets] | ((end == course.length) & (reached > end - LAST))
        return Beam(targets, reached, steady + rest * fading, costs, arcs, routes.trail, played).picked(is_open)

    def resting(self, node: int, is_last: bool) -> list[int]:
        """Returns the arcs along which a take that has stopped stands on."""
        graph, found = self.graph, list[int]()
        while len(found) * graph.nodes.seconds < RESTS and self.starts[node] < self.starts[node + 1]:
            arc, node = self.starts[node], node + 1
            if graph.arcs.transitions[arc] >= 0 or not (graph.nodes.standing[node] and (is_last or graph.core[node])):
                break
            found.append(int(arc))
        return found
