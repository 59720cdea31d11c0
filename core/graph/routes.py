"""A way through the graph, and the motion along it. Only here does a search touch any bones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..blend.blending import Blend
from ..blend.registration import Registration
from ..blend.source import Source
from ..blend.transitions import Bridge, bridge, chained
from ..body import Body
from ..clip import Clip
from ..compare.alignment import Alignment
from ..edit.placing import PlanarTransform
from ..edit.travel import path_of
from ..feet.detection import continuous_spans
from ..feet.tracks import hips_track
from ..frames.spans import ease
from ..library.library import Library
from ..work import Work, stage
from .dubins import FloorPose
from .graph import Arcs, Graph
from .nodes import wrapped

IN_STEP = 0.04  # moments nearer than this stay in step for the length of a transition
HEADING_TIME = 2  # seconds at a clip's start that tell which way it sets off
AROUND = 1.0  # seconds that a preview shows before and after a transition


class Join(NamedTuple):
    """One of the graph's transitions, and the frame of a result in its middle."""

    transition: int
    frame: int


@dataclass(frozen=True, eq=False)
class Draft:
    """Motion that is yet to be planted. `frames` tell where each arc of its route begins, and the last one ends."""

    clip: Clip
    joins: Sequence[Join]
    frames: np.ndarray


def even_blend(first: Source, second: Source, middle: Sequence[int], half: int) -> Blend:
    """Blends from one take to another, with both at their own speed. It saves aligning them."""
    lags = np.arange(-half, half + 1)
    alignment, share = Alignment(middle[0] + lags, middle[1] + lags + 0.0, 0.0 * lags), ease((lags / half + 1) / 2)
    return Blend(Registration.of([first, second], [alignment]), np.array([1 - share, share]), overhang=0)


def draft_route(graph: Graph, library: Library, route: Arcs, ends: tuple[int, int] | None = None) -> Work[Draft]:
    """Makes the motion along a route.

    `ends` are frames of the first and the last take, in place of the route's own nodes.
    """
    nodes, matches = graph.nodes, graph.transitions
    used = route.transitions[route.transitions >= 0].tolist()
    takes = nodes.takes[[route.sources[0], *matches.nodes[used, 1]]].tolist()
    start, end = ends or (int(nodes.frames[route.sources[0]]), int(nodes.frames[route.targets[-1]]))
    sources, built = dict[int, Source](), dict[tuple[int, int], Bridge]()
    for count, take in enumerate(distinct := list(dict.fromkeys(takes))):
        work = library.source(library[take])
        sources[take] = yield from stage(work, 0.6 * count / len(distinct), 0.6 * (count + 1) / len(distinct))
    bridges, joins, earliest, length = [], [], start, 0
    for count, transition in enumerate(used):
        middle, half = matches.frames[transition], int(graph.halves[transition])
        # The transition before may have gone on for longer than the graph could know.
        late = max(earliest + max(half * 2 // 3, 2) - middle[0], 0)
        key = transition, max(earliest, middle[0] - half)
        if key not in built:
            pair = sources[takes[count]], sources[takes[count + 1]]
            room = min(nodes.frames[nodes.last[matches.nodes[transition]]] - middle) - 2
            ours, theirs = (middle + min(late, max(room, 0))).tolist()
            if matches.distances[transition] < IN_STEP and earliest <= middle[0] - half:
                way = even_bridge(*pair, middle.tolist(), half)
            else:
                way = bridge(*pair, (ours, theirs), 2 * half / library.fps, min(earliest, ours - 2))
            # The next take stays at its own height, so that no number of transitions can add up to a climb.
            built[key] = led_to(way, way.move._replace(shift=way.move.shift * [1, 1, 0]), pair[0].body)
        bridges.append(way := built[key])
        length += way.leave - earliest + len(way.clip)
        joins.append(Join(transition, length - len(way.clip) // 2))
        earliest = way.enter + 1
        yield 0.6 + 0.4 * count / len(used)
    clip = chained([sources[take] for take in takes], bridges, start, max(end + 1, 1))
    clip = clip.cut(0, max(length + end + 1 - earliest, 2))
    clock = np.r_[0, np.cumsum(route.seconds)] * library.fps
    jumps = np.flatnonzero(route.transitions >= 0)
    knots = np.r_[0, (clock[jumps] + clock[jumps + 1]) / 2, clock[-1]]
    frames = np.interp(clock, knots, [0, *(join.frame for join in joins), len(clip) - 1])
    return Draft(replace(clip, markers=()), joins, np.maximum.accumulate(frames))


def transition_preview(graph: Graph, library: Library, transition: int) -> Work[Draft]:
    """Plays one transition, with a little of its takes before and after."""
    nodes, reach = graph.nodes, round(AROUND * library.fps)
    (leave, enter), middle = graph.transitions.nodes[transition], graph.transitions.frames[transition]
    first = max(middle[0] - reach, nodes.frames[nodes.first[leave]])
    last = min(middle[1] + reach, nodes.frames[nodes.last[enter]])
    return draft_route(graph, library, graph.arcs.picked(graph.arcs.transitions == transition), (int(first), int(last)))


def nearest_turn(move: PlanarTransform, angle: np.ndarray) -> PlanarTransform:
    """Returns the same move, by as many whole turns as bring it nearest to an angle."""
    return move._replace(angle=angle + wrapped(move.angle - angle))


def led_to(way: Bridge, move: PlanarTransform, body: Body) -> Bridge:
    """Eases a transition over, so that the next take stands where another move puts it."""
    change, places = nearest_turn(way.move.inverse.then(move), np.zeros(())), hips_track(way.clip, body)
    shares = ease(np.linspace(0, 1, len(places)))
    goals = places + shares[:, None] * (change.of(places) - places)
    clip = PlanarTransform.between(places, goals, shares * change.angle).applied(way.clip, body.root_bone)
    return replace(way, clip=clip, move=move)


def even_bridge(first: Source, second: Source, middle: Sequence[int], half: int) -> Bridge:
    """Makes a transition of `even_blend`."""
    blend = even_blend(first, second, middle, half)
    return Bridge(middle[0] - half, middle[1] + half, blend.clip(), blend.moves[1].at(-1), 0.0)


def spot_at(clip: Clip, body: Body, frame: int) -> FloorPose:
    """Returns where a body stands on a frame of the timeline, and which way it faces."""
    spans = continuous_spans(clip, body)[1] or [(0, len(clip))]
    at = int(np.clip(frame - clip.start, spans[0][0], spans[-1][1] - 1))
    return FloorPose(complex(*hips_track(clip, body)[at, :2]), float(path_of(clip, body)[1][at] - np.pi / 2))


def start_at(clip: Clip, body: Body, spot: FloorPose) -> Clip:
    """Moves a clip so that it begins on a spot."""
    places, headings = path_of(clip.cut(0, min(len(clip), round(HEADING_TIME * clip.fps))), body)
    move = PlanarTransform.between(places[0], spot.point, spot.facing + np.pi / 2 - headings[0])
    return move.applied(clip, body.root_bone)
