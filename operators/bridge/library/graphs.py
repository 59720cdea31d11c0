"""The scene's motion graph. It is built when it is first needed, and again when a take or a setting has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....core.compare.poses import Metric
from ....core.errors import MotionError
from ....core.graph.diagram import Diagram
from ....core.graph.graph import Ban, Graph
from ....core.graph.matching import find_matches
from ....core.graph.nodes import Nodes
from ....core.library.library import Library
from ....core.work import Work, stage
from .. import cache
from ..properties.access import current_scene, scene_settings
from ..properties.graph import TransitionItem
from ..properties.library import name_of
from ..takes.takes import Take
from . import diagrams, library

MOST_LISTED = 200  # transitions; nobody looks through more
_built: dict[str, tuple] = cache.kept({})


@dataclass
class OpenGraph:
    """The graph with its library. It `was_rebuilt` if the takes are not those of the last build."""

    graph: Graph
    library: Library
    was_rebuilt: bool

    @property
    def left_out(self) -> list[tuple[str, str]]:
        """Lists the takes that are left out: names, each with the rest of a sentence about it."""
        unusable = [(name, f"cannot be used: {reason}") for name, reason in self.library.left_out]
        pruned = [(entry.name, self.graph.why_left_out(take)) for take, entry in enumerate(self.library)]
        return unusable + [pair for pair in pruned if pair[1]]

    @property
    def warnings(self) -> list[str]:
        """Names the takes that cannot be used, for a tool that had to build the graph again."""
        return [f'"{name}" cannot be used: {reason}' for name, reason in self.library.left_out if self.was_rebuilt]

    def remember(self) -> None:
        """Stores what the panels show of it."""
        graph, notes = self.graph, dict(self.left_out)
        library.refresh(self.library)
        for item in library.settings().takes:
            item.note = notes.get(name_of(item), "")
        used = len(np.unique(graph.nodes.takes[graph.core]))
        takes = f"{used} of {len(self.library) + len(self.library.left_out)} takes"
        frames = f"{graph.core.mean():.0%} of their frames"
        scene_settings().graph.summary = f"{len(graph.halves):,} transitions\n{takes}\n{frames}"
        entries = [(entry.uid, entry.name, entry.first, entry.step) for entry in self.library]
        diagrams.SHOWN[current_scene().name] = diagrams.DrawnGraph(Diagram(graph), entries)

    def list_transitions(self, transitions: Sequence[int], played_on: Sequence[float] | None = None) -> None:
        """Fills the panel's list of transitions, with the frames that a result plays them on, if given."""
        rows, matches = scene_settings().graph.transitions, self.graph.transitions
        rows.clear()
        for count, transition in enumerate(transitions[:MOST_LISTED]):
            row, frames = rows.add(), matches.frames[transition]
            first, second = (self.library[take] for take in self.graph.nodes.takes[matches.nodes[transition]])
            row.take, row.frame = first.uid, first.own_frame(frames[0])
            row.other_take, row.other_frame = second.uid, second.own_frame(frames[1])
            row.distance, row.is_played = matches.distances[transition], played_on is not None
            row.played_on = 0 if played_on is None else round(played_on[count])
        # Highlighting a row of a result would go to its frame.
        scene_settings().graph.active_transition = 0 if played_on is None else -1

    def picked_hubs(self) -> list[tuple[int, int, str]]:
        """Returns the take, frame and name of each stored hub."""
        places, rows = {entry.uid: take for take, entry in enumerate(self.library)}, scene_settings().graph.hubs
        if lost := [row.name for row in rows if row.take not in places]:
            advice = "Tick it in the Library, or remove the hub"
            raise MotionError(f'The take of the hub "{lost[0]}" is not in use. {advice}')
        if len({row.name for row in rows}) < len(rows):
            raise MotionError("Two hubs have one name. Rename one")
        return [(places[row.take], self.library[places[row.take]].frame_at(row.frame), row.name) for row in rows]

    def transition_of(self, row: TransitionItem) -> int:
        """Returns the transition that a row of the list stands for."""
        if (ends := _ends(row, self.library)) and (found := self.graph.find_transition(ends)) is not None:
            return found
        raise MotionError("The graph no longer has that transition. List its transitions again")


def open_graph(host: Take | None) -> Work[OpenGraph]:
    """Builds the graph, or takes it from the cache. It changes nothing in the file."""
    takes, stored = (yield from stage(library.open_library(host), 0, 0.5)), scene_settings().graph
    made_of = [(entry.key, entry.labels) for entry in takes], stored.metric, takes.left_out
    was_rebuilt = _built.get("matches", (None,))[0] != made_of
    if was_rebuilt:
        _built.clear()
        nodes = Nodes(takes)
        matches = yield from stage(find_matches(takes, nodes, Metric(stored.metric)), 0.5, 0.97)
        _built["matches"] = made_of, (nodes, matches)
    chosen = stored.quality, [ban for row in stored.bans if (ban := _ends(row, takes))]
    if _built.get("graph", (None,))[0] != chosen:
        nodes, matches = _built["matches"][1]
        _built["graph"] = chosen, Graph(nodes, matches, *chosen)
    _built["graph"][1].check()
    return OpenGraph(_built["graph"][1], takes, was_rebuilt)


def _ends(row: TransitionItem, takes: Library) -> Ban | None:
    places = {entry.uid: take for take, entry in enumerate(takes)}
    if row.take not in places or row.other_take not in places:
        return None
    first, second = places[row.take], places[row.other_take]
    return Ban(first, takes[first].frame_at(row.frame), second, takes[second].frame_at(row.other_frame))
