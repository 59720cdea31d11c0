"""Follow Path and Go To, from the search to planted motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..body import Body
from ..clip import Clip
from ..errors import MotionError
from ..feet.tracks import hips_track
from ..library.library import Library
from ..timing.time_map import TimeMap
from ..work import Work, stage
from .approaches import Spot, approaches
from .course import Part, PathGoal
from .following import Found, can_stand, search
from .graph import Graph
from .landing import MOST_HASTE, Trip, landed
from .planting import planted
from .routes import drafted


class Planner(Protocol):
    """Whatever can make motion that roughly keeps to a course."""

    def trip(self, course: PathGoal) -> Work[Trip]: ...


class GraphPlanner:
    """A trip's marks are the middles of the `transitions` that it goes through. `unmet` labels found no room."""

    def __init__(self, graph: Graph, library: Library) -> None:
        self.graph, self.library, self.transitions, self.unmet = graph, library, list[int](), list[str]()

    def trip(self, course: PathGoal) -> Work[Trip]:
        found = yield from stage(search(self.graph, course), 0, 0.5)
        return (yield from stage(self.along(found, course), 0.5, 1))

    def along(self, found: Found, course: PathGoal) -> Work[Trip]:
        draft = yield from drafted(self.graph, self.library, found.route)
        distances = np.interp(np.arange(len(draft.clip)), draft.frames, found.distances)
        stop = len(distances) if course.length in course.stops else int(np.searchsorted(distances, course.length)) + 1
        stop = min(max(stop, 4), len(distances))
        joins = [join for join in draft.joins if join.frame < stop]
        parts, labels = course.part_at(found.distances[1:]), self.graph.nodes.labels
        self.unmet = [
            part.label
            for number, part in enumerate(course.parts)
            if part.label and not labels[part.label][found.route.targets[parts == number]].any()
        ]
        self.transitions = [join.transition for join in joins]
        return Trip(draft.clip.cut(0, stop), distances[:stop], np.array([join.frame for join in joins], float))


class Worst(NamedTuple):
    amount: float
    frame: int
    distance: float


@dataclass(frozen=True, eq=False)
class Journey:
    """Planted motion. Lengths are in the world; `bend` is in radians a second, and `speeds` are one for each part."""

    clip: Clip
    marks: np.ndarray
    mean_miss: float
    last_miss: float
    miss: Worst
    bend: Worst
    speeds: Sequence[float]


def follow(planner: Planner, body: Body, course: PathGoal) -> Work[Journey]:
    trip = yield from stage(planner.trip(course), 0, 0.6)
    return (yield from stage(_finished(trip.paced(course), body, course), 0.6, 1))


def _finished(trip: Trip, body: Body, course: PathGoal, facings: tuple[float, float] | None = None) -> Work[Journey]:
    clip, misses, bends = landed(trip, body, course, facings)
    clip = yield from planted(clip, body)

    def worst(values: np.ndarray) -> Worst:
        frame = int(np.abs(values).argmax())
        return Worst(float(values[frame]), frame, float(trip.distances[frame] * body.size))

    paces, parts = np.gradient(trip.distances) * clip.fps * body.size, course.part_at(trip.distances)
    speeds = [float(np.median(paces[parts == n])) if (parts == n).any() else 0.0 for n in range(len(course.parts))]
    last = hips_track(clip.poses(slice(-1, None)), body)[0] @ [1, 1j, 0] - course.line.points[-1] * body.size
    misses = misses * body.size
    return Journey(clip, trip.marks, float(misses.mean()), float(abs(last)), worst(misses), worst(bends), speeds)


def go_to(
    planner: GraphPlanner, body: Body, start: Spot, goal: Spot, label: str = "", frames: int = 0, stops: bool = True
) -> Work[Journey]:
    """It sets off from standing and ends so, if it `stops` and the takes can. It tries to last a number of `frames`."""
    graph, fps = planner.graph, planner.library.fps
    graph.check()
    before, after = ([Part("stop")] * (stops and can_stand(graph, at_start)) for at_start in (True, False))
    lines, options, errors = approaches(start, goal, body.size), [], []
    for number, points in enumerate(lines):
        length = PathGoal(points, body.size).length * body.size
        # Setting off and stopping each take about as long as half a second's travel more.
        speed = length / max(frames / fps - 0.5 * len(before + after), 0.3) if frames else 0.0
        course = PathGoal(points, body.size, [*before, Part(label, min(speed, 8 * body.size)), *after])
        try:
            work = search(graph, course)
            found = yield from stage(work, 0.5 * number / len(lines), 0.5 * (number + 1) / len(lines))
        except MotionError as error:
            errors.append(error)
            continue
        late = abs(np.log(found.route.seconds.sum() * fps / frames)) if frames else 0
        options.append((found.cost + 0.4 * course.length + 20 * late, number, found, course))
    if not options:
        raise errors[0]
    *_, found, course = min(options)
    trip = yield from stage(planner.along(found, course), 0.5, 0.7)
    if frames:
        most = MOST_HASTE**2
        count = int(np.clip(frames + 1, len(trip.clip) / most, len(trip.clip) * most))
        trip = trip.retimed(TimeMap(np.linspace(0, len(trip.clip) - 1, count)))
    return (yield from stage(_finished(trip, body, course, (start.facing, goal.facing)), 0.7, 1))
