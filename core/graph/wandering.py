"""Random walks, which prefer good transitions and what they have not yet played.

Each arc is drawn with a probability that falls exponentially with its cost, what lies ahead, and earlier visits.
"""

from collections.abc import Sequence

import numpy as np

from ..clip import Clip
from ..library.library import Library
from ..work import Work, stage
from .commands import FEWEST_FRAMES
from .dubins import FloorPose
from .graph import Arcs, Graph
from .planting import planted
from .routes import Join, draft_route, start_at

FORESIGHT = 2.0  # seconds
CHANCE = 0.2  # the difference in cost that a walk hardly minds
STAYING = 4.0  # seconds, about, that it plays a take on for
BOREDOM, FORGETTING = 0.25, 60.0  # the cost of each earlier visit, and the seconds that it is remembered for
SPARE_SHARE, SPARE = 1.05, 1  # and seconds more, since transitions may come out shorter than the graph has them
TRAIL, PLAYED, JUMPED = 3, 0.25, 0.5  # the nodes behind that a step visits, and by how much for each kind of step
BATCH = 64  # steps between two fadings of the visits


def random_walk(
    graph: Graph, library: Library, seconds: float, seed: Sequence[int], label: str, spot: FloorPose
) -> Work[tuple[Clip, list[Join]]]:
    """Makes planted random motion that sets off from a spot, and returns it with its transitions."""
    frames, body = max(round(seconds * library.fps) + 1, FEWEST_FRAMES), library.known_performer.body
    route = yield from stage(wander(graph, SPARE_SHARE * seconds + SPARE, seed, label), 0, 0.05)
    draft = yield from stage(draft_route(graph, library, route), 0.05, 0.5)
    clip = start_at(draft.clip.cut(0, min(frames, len(draft.clip))), body, spot)
    return (yield from stage(planted(clip, body), 0.5, 1)), [join for join in draft.joins if join.frame < frames]


def wander(graph: Graph, seconds: float, seed: Sequence[int] | int, label: str = "") -> Work[Arcs]:
    """Picks a random route that lasts at least so long, and keeps within a label if one is given."""
    graph.check()
    count, allowed = len(graph.nodes), graph.labelled(label, must_last=True)
    arcs, random = graph.arcs.within(allowed), np.random.default_rng(seed)
    starts, is_jump = arcs.starts(count), arcs.transitions >= 0
    # What lies ahead counts too, or a walk would play on until only a poor way out is left.
    values, fading = np.zeros(count), np.exp(-arcs.seconds / FORESIGHT)
    for _ in range(round(2 * FORESIGHT / graph.nodes.seconds)):
        values[allowed] = np.minimum.reduceat(arcs.costs + fading * values[arcs.targets], starts[:-1][allowed])
    crowding = np.log(np.maximum(np.diff(starts), 1)[arcs.sources] * STAYING / graph.nodes.seconds)
    prices = arcs.costs + values[arcs.targets] + CHANCE * (crowding - 2) * is_jump
    node = random.choice(np.flatnonzero(allowed & (values <= np.median(values[allowed]))))
    visits, route, time = np.zeros(count), [], 0.0
    while time < seconds:
        own = slice(starts[node], starts[node + 1])
        noise = CHANCE * random.gumbel(size=own.stop - own.start)
        arc = own.start + int((prices[own] + BOREDOM * visits[arcs.targets[own]] - noise).argmin())
        visits[max(node - TRAIL, 0) : node + 1] += JUMPED if is_jump[arc] else PLAYED
        route.append(arc)
        node, time = arcs.targets[arc], time + arcs.seconds[arc]
        if len(route) % BATCH == 0:
            visits *= np.exp(-BATCH * graph.nodes.seconds / FORGETTING)
            yield time / seconds
    return arcs.picked(np.array(route))
