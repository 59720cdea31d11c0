"""Long, locally best alignments of one take with those before it: the valleys of their distance grid.

The grid has a row for every other moment of the take, and a column for each moment of all takes, laid end to end. A
coarse pass picks the columns that are worth a look, so that a tile has a bounded size however many there are.

Dynamic time warping finds the paths of least running mean distance. They are the chains of the match web (Kovar and
Gleicher 2004).
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..work import Work
from .shapes import principal_components

FINE, ROUGH = 32, 14  # numbers for each moment
STRIDE = 2  # moments from row to row
STEPS, BENDS = (1, 2, 3, 4), (0.004, 0.0, 0.002, 0.004)  # columns a row, so half to twice the speed; and their costs
MEMORY = 0.8  # how much of a path's cost is left a row later. Forgetting makes it best locally
SEED_GAP, SEEDS, REACH = 6, 5, 30  # rows between seeds, seeds in a tile, and rows that a valley is followed either way
PARTNERS = 14  # valleys through each seed
COARSE, APART = 4, 9  # columns between those of the coarse pass, and the least between two valleys
FURTHEST, WALL = 0.3, 9.0  # the distance at which a valley ends, and that of a cell which no path may cross
EDGE = 0.16  # what a path is taken to have cost beyond a wall
SHORTEST = 4  # rows
OUTSIDE = 1.5 * FURTHEST  # the distance of a single cell that ends a valley


class Chain(NamedTuple):
    """A column and a distance for each row from `row` on."""

    row: int
    columns: np.ndarray
    distances: np.ndarray


class Embedding(NamedTuple):
    """Moments as a few numbers each, then the sum of their squares and a 1, so that one product gives a whole grid.

    `rough` ones have fewer numbers, and `coarse` are those of the coarse pass.
    """

    fine: np.ndarray
    rough: np.ndarray
    coarse: np.ndarray

    @classmethod
    def of(cls, shapes: np.ndarray) -> "Embedding":
        """Projects shapes onto their principal components."""
        points, ones = principal_components(shapes, FINE), np.ones(len(shapes), np.float32)
        fine, rough = (np.column_stack([own, (own**2).sum(axis=1), ones]) for own in (points, points[:, -ROUGH:]))
        return cls(fine, rough, rough[::COARSE].copy())


def valleys(embedding: Embedding, starts: np.ndarray) -> Work[list[Chain]]:
    """Finds the chains of one take.

    `starts` has each take's first moment, up to the take that is matched, and then the end of that one.
    """
    (first, count), starts = starts[-2:].tolist(), starts[:-1]
    ours, coarse = embedding.fine[first:count:STRIDE], embedding.coarse[: count // COARSE + 1]
    seeds = np.arange(min(SEED_GAP // 2, len(ours) - 1), len(ours), SEED_GAP)
    chains, open_ends = list[Chain](), dict[int, int]()
    for group in np.split(seeds, np.arange(SEEDS, len(seeds), SEEDS)):
        rows = np.arange(max(group[0] - REACH, 0), min(group[-1] + REACH + 1, len(ours)))
        own = first + STRIDE * group
        columns = _shortlist(_squares(embedding.rough[own], coarse), own, count)
        columns, walls = _walled(columns, starts)
        grid = np.sqrt(np.abs(_squares(ours[rows], embedding.fine[columns])))
        # What lies above the diagonal is found from the other side.
        grid[walls | (columns > first + STRIDE * rows[:, None] - APART)] = WALL
        for seed, paths in zip(group.tolist(), _Tile(grid).through(group - rows[0]), strict=True):
            found = [Chain(rows[0] + row, columns[path], costs) for row, path, costs in paths]
            open_ends = _join(chains, open_ends, found, seed)
        yield float(group[-1] / len(ours))
    return chains


def _squares(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.hstack([-2 * rows[:, :-2], rows[:, [-1, -2]]]) @ columns.T


def _best(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    places = places[np.argpartition(values[places], PARTNERS)[:PARTNERS]] if len(places) > PARTNERS else places
    return places[np.argsort(values[places], kind="stable")]


def _shortlist(squares: np.ndarray, own: np.ndarray, count: int) -> np.ndarray:
    """The columns around each seed's best few local minima."""
    wanted, reach = np.zeros(count, bool), STRIDE * REACH + 2 * COARSE
    wanted[0] = True
    for row, moment in zip(squares, own, strict=True):
        row = row[: max(moment - APART, 0) // COARSE + 1]
        is_dip = row < FURTHEST**2
        is_dip[1:] &= row[1:] < row[:-1]
        is_dip[:-1] &= row[:-1] <= row[1:]
        for column in (COARSE * _best(row, np.flatnonzero(is_dip))).tolist():
            wanted[max(column - reach, 0) : column + reach] = True
    return np.flatnonzero(wanted)


def _walled(columns: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a wall, too wide to step over, wherever one column does not follow from the last; and a mask of those."""
    begins_take = starts.take(np.searchsorted(starts, columns), mode="clip") == columns
    breaks = np.flatnonzero((np.diff(columns, prepend=-2) > 1) | begins_take)
    columns = np.insert(columns, np.repeat(np.r_[breaks, len(columns)], max(STEPS)), -1)
    return columns.clip(0), columns < 0


class _Tile:
    """The cheapest way to each cell from the rows before it, and from those after."""

    def __init__(self, grid: np.ndarray) -> None:
        self.grid, self.before, self.after = grid, _swept(grid), _swept(grid[::-1, ::-1].copy())[::-1, ::-1].copy()

    def through(self, seeds: np.ndarray) -> list[list[tuple[int, np.ndarray, np.ndarray]]]:
        """Finds the best valleys that cross each of some rows: their first rows, columns and distances."""
        means = np.where(self.grid[seeds] < WALL, (self.before[seeds] + self.after[seeds]) / 2, WALL)
        are_dips = (means == ndimage.minimum_filter1d(means, 2 * APART + 1)) & (means < FURTHEST)
        best = [_best(row, np.flatnonzero(is_dip)) for row, is_dip in zip(means, are_dips, strict=True)]
        owners, cells = np.repeat(np.arange(len(seeds)), list(map(len, best))), np.concatenate(best)
        lags = np.arange(-REACH, REACH + 1)[:, None]
        rows = (seeds[owners] + lags).clip(0, len(self.grid) - 1)
        back = _followed(self.before, rows[:REACH][::-1], cells, -1)
        on = _followed(self.after, rows[REACH + 1 :], cells, 1)
        paths = np.array([*back[::-1], cells, *on])
        distances = self.grid[rows, paths]
        outside = (distances > OUTSIDE) | (rows != seeds[owners] + lags)
        starts = np.where(outside & (lags <= 0), lags + REACH + 1, 0).max(axis=0)
        stops = np.where(outside & (lags >= 0), lags + REACH, len(lags)).min(axis=0)
        found: list[list] = [[] for _ in seeds]
        for own in np.flatnonzero(stops - starts >= SHORTEST).tolist():
            span = slice(starts[own], stops[own])
            found[owners[own]].append((int(rows[span.start, own]), paths[span, own], distances[span, own]))
        return found


def _followed(costs: np.ndarray, rows: np.ndarray, cells: np.ndarray, way: int) -> list[np.ndarray]:
    """The columns that the cheapest ways from some cells take, on each of their next `rows` (steps, cells)."""
    found, steps, bends, width = [], way * np.array(STEPS), np.array(BENDS), costs.shape[1]
    for row in rows * width:
        options = costs.take((row + cells)[:, None] + steps, mode="clip") + bends
        cells = np.minimum(np.maximum(cells + steps[options.argmin(axis=1)], 0), width - 1)
        found.append(cells)
    return found


def _swept(grid: np.ndarray) -> np.ndarray:
    """The running mean distance of the best path to each cell."""
    margin, own, walls = max(STEPS), (1 - MEMORY) * grid, grid >= WALL
    costs, last = np.empty(grid.shape, grid.dtype), np.full(grid.shape[1] + margin, EDGE, grid.dtype)
    for row, best in enumerate(costs):
        best[:] = WALL
        for step, bend in zip(STEPS, BENDS, strict=True):
            np.minimum(best, last[margin - step : -step] + bend, out=best)
        best *= MEMORY
        best += own[row]
        best[walls[row]] = EDGE
        last[margin:] = best
    return costs


def _join(chains: list[Chain], open_ends: dict[int, int], found: list[Chain], seed: int) -> dict[int, int]:
    """Adds a seed's chains. One that an earlier chain leads into becomes part of that one.

    `open_ends` has the earlier seed's chains, under their columns on this seed's row. The next's are returned.
    """
    ends = {}
    for chain in found:
        at, index = seed - chain.row, open_ends.pop(int(chain.columns[seed - chain.row]), len(chains))
        if index < len(chains):
            old, kept = chains[index], seed - chains[index].row
            joined = (np.concatenate([a[:kept], b[at:]]) for a, b in zip(old[1:], chain[1:], strict=True))
            chains[index] = Chain(old.row, *joined)
        else:
            chains.append(chain)
        if at + SEED_GAP < len(chain.columns):
            ends[int(chain.columns[at + SEED_GAP])] = index
    return ends
