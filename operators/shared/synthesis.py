"""What the tools that make motion from the graph have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.clip import Clip
from ...core.graph.course import PathGoal
from ...core.graph.travelling import Journey
from ...core.stack.reports import planting_report
from ...core.wording import counted, millimetres
from ...core.work import Work, stage
from ..bridge.library import graphs, results
from ..bridge.takes import new_takes
from ..bridge.takes.takes import Take

TIGHT = np.radians(55)  # a second; a bend beyond it shows
FAR, OFF_PACE = 0.15, 0.15  # metres on a person; a share of the speed


def opened(obj: Any) -> Work[tuple[Take, graphs.OpenGraph]]:
    host = yield from stage(new_takes.open_host(obj), 0, 0.1)
    return host, (yield from stage(graphs.open_graph(host), 0.1, 1))


def deliver(operator: Any, host: Take, graph: graphs.OpenGraph | None, clip: Clip, start: int, name: str) -> Work[str]:
    """Keys a result, and returns what can be said of any. One that comes from a family has no graph."""
    write = yield from results.keying(host, clip, start)
    action, report = write(name), planting_report(replace(clip, start=start), host.known_body)
    if graph:
        graph.remember()
        operator.warn(*graph.warnings)
    operator.warn(*report.warnings)
    return f'"{action.name}", {frames_of(start, clip)}: {report.summary}'


def frames_of(start: int, clip: Clip) -> str:
    last, end = start + len(clip) - 1, bpy.context.scene.frame_end
    return f"frames {start} to {last}" + f" (the scene ends on {end})" * (last > end)


def journey_summary(journey: Journey, transitions: Sequence[int] | None = None) -> str:
    joins = "" if transitions is None else f"{counted(len(transitions), 'transition')}, "
    return f"{joins}{millimetres(journey.mean_miss)} off the path on average"


def journey_warnings(journey: Journey, size: float, start: int, course: PathGoal | None = None) -> list[str]:
    found, bend, miss = [], journey.bend, journey.miss
    if abs(bend.amount) > TIGHT or miss.amount > FAR * size:
        worst = bend if abs(bend.amount) > TIGHT else miss
        found.append(
            f"The path turns tighter than the takes do, {worst.distance:.1f} m along it (frame {start + worst.frame}). "
            f"The motion is bent by {abs(np.degrees(bend.amount)):.0f}° a second, and is up to "
            f"{millimetres(miss.amount)} off. Widen that corner, or add a sharper "
            f"{'left' if bend.amount > 0 else 'right'} turn to the library"
        )
    for part, speed in zip(course.parts, journey.speeds, strict=True) if course else ():
        if part.speed and speed and abs(speed / (part.speed * size) - 1) > OFF_PACE:
            found.append(
                f"A speed of {part.speed * size:.3g} was asked for, and the takes give {speed:.3g}. "
                "Add a take at that speed"
            )
    return found
