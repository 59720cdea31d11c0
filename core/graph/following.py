"""Finds the route that needs the least bending to lie on a path.

A beam of routes advances along the path together, and none is chosen before the end, so every turn is seen coming.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..errors import MotionError
from ..work import Work, stage
from .course import Course
from .graph import Arcs, Graph
from .nodes import wrapped

BEAM, MARGIN = 120, 6.0  # how many routes go on, and how much dearer than the best they may be
STRETCH, CELL = 0.3, 0.1  # metres; routes within the first compete, and within the second count as one
MEMORY = 0.5  # seconds in which a bend to the left makes up for one to the right
# Costs for a second: of a bend in radians squared, a missing label, a wrong speed squared, and going sideways.
BENDING, UNLABELLED, OFF_PACE, SIDEWAYS, DAWDLING = 25.0, 4.0, 8.0, 2.0, 1.0
BRAKING, NEAR, MISSING = 1.2, 0.7, 12.0  # m/s² before a stop; metres from it; the cost of a metre squared
LAST = 3.5  # metres from an end of the path, in which a route may be outside the graph's core
RESTS = 0.6  # seconds that a body goes on standing after a stop, if its take does


class Routes(NamedTuple):
    """The ends of many routes. `bends` are the angles lately added to each, and `trail` rows of the search's log."""

    nodes: np.ndarray
    distances: np.ndarray
    bends: np.ndarray
    costs: np.ndarray
    arcs: np.ndarray
    trail: np.ndarray

    def picked(self, rows: np.ndarray) -> "Routes":
        return Routes(*(column[rows] for column in self))


class Found(NamedTuple):
    """`distances` along the path are for the start of each arc, and the end of the last."""

    route: Arcs
    distances: np.ndarray
    cost: float


def can_stand(graph: Graph, at_start: bool) -> bool:
    return bool((graph.nodes.standing & (graph.core | (graph.openings if at_start else graph.endings))).any())


def search(graph: Graph, course: Course) -> Work[Found]:
    """One leg at a time, from stop to stop."""
    graph.check()
    nodes, finder = graph.nodes, _Finder(graph, course)
    from_rest = 0 in course.stops
    starts = (graph.core | graph.openings) & nodes.standing if from_rest else graph.core
    if not starts.any():
        raise MotionError("No take of the graph sets off from standing. Add one, or do not ask for a start")
    beginning, at, arcs, distances, cost = np.flatnonzero(starts), 0.0, [], [np.zeros(1)], 0.0
    for end in sorted({*course.stops, course.length} - {0}):
        work = finder.leg(beginning, at, end, end in course.stops)
        leg, along, price = yield from stage(work, at / course.length, end / course.length)
        rest = finder.resting(graph.arcs.targets[leg[-1]], end == course.length) if end in course.stops else []
        if end in course.stops:  # every stride takes a share of what the stop misses by
            along = at + (along - at) * (end - at) / max(along[-1] - at, 1e-6)
        arcs, distances = [*arcs, *leg, *rest], [*distances, along, np.full(len(rest), along[-1])]
        beginning, at, cost = graph.arcs.targets[arcs[-1:]], end, cost + price
    return Found(graph.arcs.picked(np.array(arcs)), np.concatenate(distances), cost)


class _Finder:
    def __init__(self, graph: Graph, course: Course) -> None:
        self.graph, self.course, nodes, arcs = graph, course, graph.nodes, graph.arcs
        self.starts = arcs.starts(len(nodes))
        ends = np.array([arcs.sources, arcs.targets])
        self.veers = arcs.turns + wrapped(np.diff(nodes.drifts[ends], axis=0)[0]) * (nodes.speeds[ends].min(0) > 0.2)
        self.lengths = np.abs(arcs.shifts) / np.sinc(self.veers.clip(-2, 2) / (2 * np.pi))
        self.paces = self.lengths / arcs.seconds
        sideways, prices = 1 - np.cos(nodes.drifts[ends]).mean(axis=0), []
        for label, speed, _ in course.parts:
            unlabelled, off_pace = graph.unlike(label or "walk" * (not speed and "walk" in graph.lasting), speed, arcs)
            rate = UNLABELLED * unlabelled + OFF_PACE * off_pace
            rate += SIDEWAYS * sideways * (label in ("", "walk", "run")) + DAWDLING * (self.paces < 0.3)
            # Were all costs for a second, it would pay to run past whatever is asked.
            prices.append(arcs.costs + rate * np.maximum(arcs.seconds, self.lengths / 1.2))
        self.prices = np.array(prices)

    def leg(
        self, nodes: np.ndarray, start: float, end: float, stops: bool
    ) -> Work[tuple[list[int], np.ndarray, float]]:
        """The arcs, how far along each ends, and the cost."""
        zeros, none = np.zeros(len(nodes)), np.full(len(nodes), -1)
        waiting = defaultdict[int, list[Routes]](list, {0: [Routes(nodes, zeros + start, zeros, zeros, none, none)]})
        log, logged, best = list[Routes](), 0, (np.inf, -1)
        while waiting:
            stretch, cheapest, seen = min(waiting), np.inf, np.zeros(0, int)
            yield min(stretch * STRETCH / (end - start), 1)
            while stretch in waiting:
                routes = Routes(*map(np.concatenate, zip(*waiting.pop(stretch), strict=True)))
                cheapest = min(cheapest, routes.costs.min())
                routes, seen = self._beam(routes, seen, min(cheapest + MARGIN, best[0]), not log)
                log.append(routes)
                rows, logged = logged + np.arange(len(routes.nodes)), logged + len(routes.nodes)
                totals = routes.costs + self._arrival(routes, end, stops)
                best = min(best, (totals.min(), rows[totals.argmin()])) if len(rows) else best
                going = routes.distances < end + NEAR * stops
                ahead = self._advanced(routes._replace(trail=rows).picked(going), end, stops)
                places = ((ahead.distances - start) / STRETCH).astype(int)
                for place in np.unique(places).tolist():
                    waiting[place].append(ahead.picked(places == place))
        if not np.isfinite(best[0]):
            raise MotionError(
                "No take of the graph comes to a stand there. Add one that stops, or do not ask for a stop"
                if stops
                else "The takes of the graph do not get anywhere. Add a walk or a run"
            )
        history, row, rows_back = Routes(*map(np.concatenate, zip(*log, strict=True))), best[1], []
        while history.arcs[row] >= 0:
            rows_back.append(row)
            row = history.trail[row]
        return history.arcs[rows_back[::-1]].tolist(), history.distances[rows_back[::-1]], float(best[0])

    def _beam(self, routes: Routes, seen: np.ndarray, most: float, is_first: bool) -> tuple[Routes, np.ndarray]:
        """The cheapest that are somewhere new. Some of every pace go on, or none would ever change gait."""
        routes = routes.picked(np.flatnonzero(routes.costs < most))
        order = np.argsort(routes.costs, kind="stable")
        keys = ((routes.distances / CELL).astype(int) * len(self.graph.nodes) + routes.nodes)[order]
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        firsts = firsts[~np.isin(keys[firsts], seen)]
        kept = np.arange(len(firsts)) < (np.inf if is_first else BEAM)
        paces = np.searchsorted([0.2, 0.7, 2.0], self.graph.nodes.speeds[routes.nodes[order[firsts]]])
        for pace in range(4):
            kept[np.flatnonzero(paces == pace)[: BEAM // 6]] = True
        return routes.picked(order[firsts[kept]]), np.r_[seen, keys[firsts[kept]]]

    def _arrival(self, routes: Routes, end: float, stops: bool) -> np.ndarray:
        miss = routes.distances - end
        if not stops:
            return np.where(miss >= 0, 0, np.inf)
        is_there = self.graph.nodes.standing[routes.nodes] & (np.abs(miss) < NEAR) & (routes.arcs >= 0)
        return np.where(is_there, MISSING * miss**2, np.inf)

    def _advanced(self, routes: Routes, end: float, stops: bool) -> Routes:
        graph, course = self.graph, self.course
        counts = self.starts[routes.nodes + 1] - self.starts[routes.nodes]
        routes = routes.picked(np.repeat(np.arange(len(counts)), counts))
        arcs = self.starts[routes.nodes] + np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        targets, seconds, distances = graph.arcs.targets[arcs], graph.arcs.seconds[arcs], routes.distances
        reached = distances + self.lengths[arcs]
        # The bend that an arc needs is taken to come at a steady rate, and is forgotten slowly.
        steady = (course.headings_at(reached) - course.headings_at(distances) - self.veers[arcs]) * MEMORY / seconds
        rest, fading = routes.bends - steady, np.exp(-seconds / MEMORY)
        squares = steady**2 * seconds + MEMORY * rest * (2 * steady * (1 - fading) + rest * (1 - fading**2) / 2)
        costs = routes.costs + BENDING * squares + self.prices[course.part_at((distances + reached) / 2), arcs]
        if stops:
            safe = np.sqrt(2 * BRAKING * np.maximum(end - reached, 0)) + 0.5
            costs += OFF_PACE / 2 * np.maximum(graph.nodes.speeds[targets] - safe, 0) ** 2 * seconds
        is_open = ~graph.endings[targets] | ((end == course.length) & (reached > end - LAST))
        return Routes(targets, reached, steady + rest * fading, costs, arcs, routes.trail).picked(is_open)

    def resting(self, node: int, is_last: bool) -> list[int]:
        """The arcs along which a take that has stopped stands on."""
        graph, found = self.graph, list[int]()
        while len(found) * graph.nodes.seconds < RESTS and self.starts[node] < self.starts[node + 1]:
            arc, node = self.starts[node], node + 1
            if graph.arcs.transitions[arc] >= 0 or not (graph.nodes.standing[node] and (is_last or graph.core[node])):
                break
            found.append(int(arc))
        return found
