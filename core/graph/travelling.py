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
from ..wording import millimetres
from ..work import Work, stage
from .commands import FEWEST_FRAMES
from .course import Part, PathGoal
from .dubins import FloorPose, approaches
from .graph import Graph
from .path_fitting import MOST_HASTE, Trip, fit_to_path
from .path_search import FoundRoute, can_stand, search
from .planting import planted
from .routes import draft_route

STOP_TIME, LEAST_TIME, FASTEST = 0.5, 0.3, 8  # seconds that a start or a stop adds, and of any travel; m/s on a person
PER_METRE, LATENESS = 0.4, 20  # the cost of a longer approach, and of the log of a wrong duration
TIGHT = np.radians(55)  # a second; a bend beyond it shows
FAR, OFF_PACE = 0.15, 0.15  # metres on a person from the path, and a share of the speed, that are worth a warning


class Planner(Protocol):
    """Whatever can make motion that roughly keeps to a course."""

    def trip(self, course: PathGoal) -> Work[Trip]:
        """Makes unplanted motion for a path."""


class GraphPlanner:
    """Plans trips through a motion graph.

    A trip's marks are the middles of the `transitions` that it goes through. `unmet` labels found no room.
    """

    def __init__(self, graph: Graph, library: Library) -> None:
        self.graph, self.library, self.transitions, self.unmet = graph, library, list[int](), list[str]()

    def trip(self, course: PathGoal) -> Work[Trip]:
        """Searches the graph for a route along a path, and makes its motion."""
        found = yield from stage(search(self.graph, course), 0, 0.5)
        return (yield from stage(self.along(found, course), 0.5, 1))

    def along(self, found: FoundRoute, course: PathGoal) -> Work[Trip]:
        """Makes the motion of a route that was found, as far as the path's end."""
        draft = yield from draft_route(self.graph, self.library, found.route)
        distances = np.interp(np.arange(len(draft.clip)), draft.frames, found.distances)
        stop = len(distances) if course.length in course.stops else int(np.searchsorted(distances, course.length)) + 1
        stop = min(max(stop, FEWEST_FRAMES), len(distances))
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
    """The largest of some amount, with its frame and how far along the path that is."""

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

    def warnings(self, size: float, start: int, parts: Sequence[Part] = ()) -> list[str]:
        """Says where the takes could not keep to the path, or to its parts' speeds. It begins on frame `start`."""
        found, bend, miss = [], self.bend, self.miss
        if abs(bend.amount) > TIGHT or miss.amount > FAR * size:
            worst = bend if abs(bend.amount) > TIGHT else miss
            found.append(
                f"The path turns tighter than the takes do, {worst.distance:.1f} m along it (frame "
                f"{start + worst.frame}). The motion is bent by {abs(np.degrees(bend.amount)):.0f}° a second, and is "
                f"up to {millimetres(miss.amount)} off. Widen that corner, or add a sharper "
                f"{'left' if bend.amount > 0 else 'right'} turn to the library"
            )
        return found + [
            f"A speed of {part.speed * size:.3g} was asked for, and the takes give {got:.3g}. Add a take at that speed"
            for part, got in zip(parts, self.speeds, strict=False)
            if part.speed and got and abs(got / (part.speed * size) - 1) > OFF_PACE
        ]


def follow(planner: Planner, body: Body, course: PathGoal) -> Work[Journey]:
    """Makes planted motion along a path."""
    trip = yield from stage(planner.trip(course), 0, 0.6)
    return (yield from stage(_finished(trip.paced(course), body, course), 0.6, 1))


def _finished(trip: Trip, body: Body, course: PathGoal, facings: tuple[float, float] | None = None) -> Work[Journey]:
    clip, misses, bends = fit_to_path(trip, body, course, facings)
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
    planner: GraphPlanner,
    body: Body,
    start: FloorPose,
    goal: FloorPose,
    label: str = "",
    frames: int = 0,
    stops: bool = True,
) -> Work[Journey]:
    """Makes planted motion from one spot to another, along the approach that suits the takes best.

    It sets off from standing and ends so, if it `stops` and the takes can. It tries to last a number of `frames`.
    """
    graph, fps = planner.graph, planner.library.fps
    graph.check()
    before, after = ([Part("stop")] if stops and can_stand(graph, at_start) else [] for at_start in (True, False))
    lines, options, errors = approaches(start, goal, body.size), [], []
    for number, points in enumerate(lines):
        length = PathGoal(points, body.size).length * body.size
        speed = length / max(frames / fps - STOP_TIME * len(before + after), LEAST_TIME) if frames else 0.0
        course = PathGoal(points, body.size, [*before, Part(label, min(speed, FASTEST * body.size)), *after])
        try:
            work = search(graph, course)
            found = yield from stage(work, 0.5 * number / len(lines), 0.5 * (number + 1) / len(lines))
        except MotionError as error:
            errors.append(error)
            continue
        late = abs(np.log(found.route.seconds.sum() * fps / frames)) if frames else 0
        options.append((found.cost + PER_METRE * course.length + LATENESS * late, number, found, course))
    if not options:
        raise errors[0]
    *_, found, course = min(options)
    trip = yield from stage(planner.along(found, course), 0.5, 0.7)
    if frames:
        most = MOST_HASTE**2
        count = int(np.clip(frames + 1, len(trip.clip) / most, len(trip.clip) * most))
        trip = trip.retimed(TimeMap(np.linspace(0, len(trip.clip) - 1, count)))
    return (yield from stage(_finished(trip, body, course, (start.facing, goal.facing)), 0.7, 1))
