"""Finds the pairs of moments between which a transition can go. The work grows little faster than the library.

As in Kovar, Gleicher and Pighin (2002), a transition is a local minimum of the distance between two windows of poses. A
k-d tree over their principal components proposes pairs, in place of the whole distance grid.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..compare.poses import Features, Metric
from ..library.library import Library
from ..search.shapes import principal_components, shapes_of
from ..work import Work, stage
from .nodes import Nodes

LOOSEST = 0.36  # no quality accepts a greater distance
DIMENSIONS, CHUNK = 12, 8192  # principal components that a tree is quick with; queries at once, to bound memory
NEAREST_LOOP, FURTHEST_LOOP = 0.45, 4.0  # seconds within one take
MERGED = 0.2  # seconds; of the pairs that lie this close together in both takes, the best stands for all
SURE = 0.05  # seconds inside a contact, or outside one
FLYING = 0.1  # seconds off the ground, from where a leap must go on as it began
STEP_UP = 0.05  # metres on a person, between the grounds that two moments stand on
PARTS, MOST_LABELS, SHORTEST_PART = 24, 16, 0.7  # groups to find a match in, by time and by label; seconds
LEAD_IN, SLACK = 0.2, 1.2  # seconds from a transition's middle to its end; times further that a rough match may be


class Matches(NamedTuple):
    """Pairs of like moments.

    `nodes` (pairs, 2) are nearest to the `frames` (pairs, 2) that match. `turns` lay the second on the first.
    """

    nodes: np.ndarray
    frames: np.ndarray
    distances: np.ndarray
    turns: np.ndarray

    def picked(self, rows: np.ndarray) -> "Matches":
        """Returns some of the pairs."""
        return Matches(*(column[rows] for column in self))


def features_of(library: Library, nodes: Nodes, metric: Metric) -> Work[Features]:
    """Gathers the pose features of every node."""
    parts = []
    for take, entry in enumerate(library):
        parts.append((yield from library.poses(entry, metric)).at(nodes.frames[nodes.of_take(take)] + 0.0))
        yield take / len(library)
    return Features(np.vstack([part.floor for part in parts]), np.vstack([part.fixed for part in parts]))


def find_matches(library: Library, nodes: Nodes, metric: Metric) -> Work[Matches]:
    """Finds the pairs of like moments in a library. Each pair comes both ways round."""
    clouds = yield from stage(features_of(library, nodes, Metric.POINTS), 0, 0.03)
    features = clouds if metric is Metric.POINTS else (yield from stage(features_of(library, nodes, metric), 0.03, 0.1))
    points = principal_components(shapes_of(features, nodes.facings), DIMENSIONS)
    asking = np.flatnonzero(nodes.ages % 2 == 0)
    groups, found = list(_groups(nodes)), [_loops(points, asking, nodes) @ [len(nodes), 1]]
    for number, group in enumerate(groups):
        tree = KDTree(points[group])
        for start in range(0, len(asking), CHUNK):
            some = asking[start : start + CHUNK]
            gaps, nearest = tree.query(points[some], eps=0.5, distance_upper_bound=SLACK * LOOSEST)
            found.append((some * len(nodes) + group[nearest % len(group)])[np.isfinite(gaps)])
            yield 0.1 + 0.4 * (number + start / len(asking)) / len(groups)
    pairs, parts = np.unique(np.concatenate(found)), []
    for start in range(0, len(pairs) + 1, CHUNK):
        candidates = np.column_stack(np.divmod(pairs[start : start + CHUNK], len(nodes)))
        matches = _refined(candidates, features, clouds, nodes)
        parts.append(matches.picked(_are_compatible(matches, nodes)))
        yield 0.5 + 0.45 * start / (len(pairs) + 1)
    del features, clouds, pairs, found
    parts += [Matches(own.nodes[:, ::-1], own.frames[:, ::-1], own.distances, -own.turns) for own in parts]
    return _merged(Matches(*map(np.concatenate, zip(*parts, strict=True))), nodes)


def _groups(nodes: Nodes) -> Iterator[np.ndarray]:
    """Every moment looks for a match in each. Its nearest in the whole library would all be more of the same."""
    everything = np.arange(len(nodes))
    yield from np.array_split(everything, int(np.clip(len(nodes) * nodes.seconds / SHORTEST_PART, 1, PARTS)))
    for mask in sorted(nodes.labels.values(), key=np.sum)[-MOST_LABELS:]:
        # A transition ends later than its middle, so what leads up to a label is the way in.
        if (ahead := mask[np.minimum(everything + round(LEAD_IN / nodes.seconds), nodes.last)]).any():
            yield everything[ahead]
    # The last moment of standing is the quickest way to set off.
    if (leaving := nodes.standing & ~nodes.standing[np.minimum(everything + 1, nodes.last)]).any():
        yield everything[leaving]


def _loops(points: np.ndarray, asking: np.ndarray, nodes: Nodes) -> np.ndarray:
    """The best match that soon follows in the same take, since a tree would only find the moment itself."""
    lags = np.arange(int(np.ceil(NEAREST_LOOP / nodes.seconds)), int(FURTHEST_LOOP / nodes.seconds))
    later = np.minimum(asking[:, None] + lags, len(nodes) - 1)
    gaps = np.array([((points[column] - points[asking]) ** 2).sum(axis=1) for column in later.T]).T
    gaps[asking[:, None] + lags > nodes.last[asking, None]] = np.inf
    rows = np.arange(len(asking))
    halves = [gaps[:, part].argmin(axis=1) + part[0] for part in np.array_split(np.arange(len(lags)), 3)]
    return np.vstack([np.column_stack([asking, later[rows, best]])[np.isfinite(gaps[rows, best])] for best in halves])


def _refined(pairs: np.ndarray, features: Features, clouds: Features, nodes: Nodes) -> Matches:
    """The second of each pair slides down to where the exact distance is least, between nodes too."""
    ours, theirs, squares = pairs[:, 0], pairs[:, 1].copy(), np.zeros((3, len(pairs)))
    first, last, moving = nodes.first[theirs], nodes.last[theirs], np.arange(len(pairs))
    # Between bodies that stand, the distance is level, and any moment is as good as the least.
    are_still = nodes.standing[pairs].all(axis=1)
    for _ in range(3):
        own = features[ours[moving]]
        for row, side in enumerate((-1, 0, 1)):
            squares[row, moving] = own.paired(features[(theirs + side).clip(first, last)[moving]]) ** 2
        steps = np.array([0, -1, 1])[squares[[1, 0, 2]][:, moving].argmin(axis=0)]
        steps[are_still[moving]] = 0
        theirs[moving] += steps
        moving = moving[steps != 0]
    before, here, after = squares
    before, after = np.where(are_still, here, [before, after])
    is_found = (here <= np.minimum(before, after)) & (theirs > first) & (theirs < last)
    lag, distances = parabola_minimum(before, here, after)
    is_apart = (first != nodes.first[ours]) | (np.abs(ours - theirs) * nodes.seconds >= NEAREST_LOOP)
    kept = is_found & is_apart & (distances < LOOSEST)
    frames = np.column_stack([nodes.frames[ours], nodes.frames[theirs] + (lag * nodes.step).round().astype(int)])
    turns = clouds[theirs[kept]].turns(clouds[ours[kept]])
    return Matches(np.column_stack([ours, theirs])[kept], frames[kept], distances[kept], turns)


def parabola_minimum(before: np.ndarray, here: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fits a parabola to the squared distances at three nodes in a row.

    Returns how far past the middle the least lies, and its distance.
    """
    lags = ((before - after) / np.maximum(2 * (before + after - 2 * here), 1e-12)).clip(-0.5, 0.5)
    return lags, np.sqrt(np.maximum(here - (before - after) * lags / 4, 0))


def contacts_agree(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Tells where no foot plainly stands in one table of `Profile.depths` and is in the air in the other."""
    return ~((np.minimum(ours, theirs) < -SURE) & (np.maximum(ours, theirs) > SURE)).any(axis=-1)


def _are_compatible(matches: Matches, nodes: Nodes) -> np.ndarray:
    """Both stand on the same feet, and as high above their floors, so that no chain can climb away."""
    depths, heights = (nodes.at(name, matches.nodes.T, matches.frames.T) for name in ("depths", "heights"))
    is_flying = depths.max(axis=2).min(axis=0) < -FLYING
    return contacts_agree(*depths) & ~is_flying & (np.abs(heights[0] - heights[1]) < STEP_UP)


def _merged(matches: Matches, nodes: Nodes) -> Matches:
    order = np.argsort(matches.distances, kind="stable")
    cells = (matches.nodes // max(round(MERGED / nodes.seconds), 1)) @ [len(nodes), 1]
    return matches.picked(order[np.unique(cells[order], return_index=True)[1]])
