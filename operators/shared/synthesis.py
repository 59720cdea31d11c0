"""What the tools that make motion from the graph, or from a turning family, have in common."""

from dataclasses import replace

from bpy.types import Object

from ...core.clip import Clip
from ...core.family.gaits import Gait
from ...core.stack.reports import planting_report
from ...core.work import Work, stage
from ..base.runner import MotionOperator
from ..bridge.library import families, graphs, target_rigs
from ..bridge.properties.access import current_scene
from ..bridge.takes import new_takes
from ..bridge.takes.takes import Take


def open_graph(obj: Object) -> Work[tuple[Take, graphs.OpenGraph]]:
    """Reads a rig's take, and opens the graph with the rig as its performer."""
    host = yield from stage(new_takes.open_host(obj), 0, 0.1)
    return host, (yield from stage(graphs.open_graph(host), 0.1, 1))


def open_gait(obj: Object, name: str) -> Work[tuple[Take, Gait]]:
    """Reads a rig's take, and makes a gait on it of the named turning family."""
    host, item = (yield from stage(families.TargetRig.open(obj), 0, 0.1)), families.find_item(name)
    found = yield from stage(families.open_family(host, item, item.examples, families.MARGIN), 0.1, 0.7)
    return host.take, (yield from stage(Gait.of(found.family), 0.7, 1))


def deliver(
    operator: MotionOperator, host: Take, graph: graphs.OpenGraph | None, clip: Clip, start: int, name: str
) -> Work[str]:
    """Keys a result, and returns what can be said of any. One that comes from a family has no graph."""
    write = yield from target_rigs.keying(host, clip, start)
    action, report = write(name), planting_report(replace(clip, start=start), host.known_body)
    if graph:
        graph.remember()
        operator.warn(*graph.warnings)
    operator.warn(*report.warnings)
    return f'"{action.name}", {frames_of(start, clip)}: {report.summary}'


def frames_of(start: int, clip: Clip) -> str:
    """Says which frames a result covers."""
    last, end = start + len(clip) - 1, current_scene().frame_end
    return f"frames {start} to {last}" + (f" (the scene ends on {end})" if last > end else "")
