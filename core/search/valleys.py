"""Long, locally best alignments of one take with those before it: the valleys of their distance grid.

The grid has a row for every other moment of the take, and a column for each moment of all takes, laid end to end.
A coarse pass picks the columns that are worth a look, so that a tile has a bounded size however many there are.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..compare.poses import Features
from ..work import Work

STRIDE = 2  # moments from row to row
STEPS, BENDS = (1, 2, 3, 4), (0.004, 0.0, 0.002, 0.004)  # columns a row, so half to twice the speed; and their costs
MEMORY = 0.8  # how much of a path's cost is left a row later. Forgetting makes it best locally
SEED_GAP, SEEDS, REACH = 6, 5, 30  # rows between seeds, seeds in a tile, and rows that a valley is followed either way
PARTNERS = 14  # valleys through each seed
COARSE, APART = 4, 9  # columns between those of the coarse pass, and the least between two valleys
FURTHEST, WALL = 0.3, 9.0  # the distance at which a valley ends, and that of a cell which no path may cross
EDGE = 0.16  # what a path is taken to have cost beyond a wall
SHORTEST = 4  # rows


class Chain(NamedTuple):
    """A column and a distance for each row from `row` on."""

    row: int
    columns: np.ndarray
    distances: np.ndarray


def valleys(moments: Features, sketches: Features, starts: np.ndarray) -> Work[list[Chain]]:
    """For the last take among `moments`. `sketches` are rough, short features; `starts` each take's first moment."""
    first = int(starts[-1])
    ours, coarse = moments[first::STRIDE], sketches[np.arange(0, len(moments), COARSE)]
    seeds = np.arange(min(SEED_GAP // 2, len(ours) - 1), len(ours), SEED_GAP)
    chains, open_ends = list[Chain](), dict[int, int]()
    for group in np.split(seeds, np.arange(SEEDS, len(seeds), SEEDS)):
        rows = np.arange(max(group[0] - REACH, 0), min(group[-1] + REACH + 1, len(ours)))
        own = first + STRIDE * group
        columns = _shortlist(sketches[own].grid(coarse), own, len(moments))
        columns, walls = _walled(columns, starts)
        grid = ours[rows].grid(moments[columns])
        # What lies above the diagonal is found from the other side.
        grid[walls | (columns > first + STRIDE * rows[:, None] - APART)] = WALL
        tile = _Tile(grid)
        for seed in group.tolist():
            found = [Chain(rows[0] + row, columns[path], costs) for row, path, costs in tile.through(seed - rows[0])]
            open_ends = _join(chains, open_ends, found, seed)
        yield float(group[-1] / len(ours))
    return chains


def _dips(values: np.ndarray, apart: int) -> np.ndarray:
    """The places of the best few local minima."""
    found = np.flatnonzero((values == ndimage.minimum_filter1d(values, 2 * apart + 1)) & (values < FURTHEST))
    return found[np.argsort(values[found], kind="stable")[:PARTNERS]]


def _shortlist(coarse: np.ndarray, own: np.ndarray, count: int) -> np.ndarray:
    wanted, reach = np.zeros(count, bool), STRIDE * REACH + 2 * COARSE
    wanted[0] = True
    for distances, moment in zip(coarse, own, strict=True):
        for column in COARSE * _dips(distances[: max(moment - APART, 0) // COARSE + 1], APART // COARSE):
            wanted[max(column - reach, 0) : column + reach] = True
    return np.flatnonzero(wanted)


def _walled(columns: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a wall, too wide to step over, wherever one column does not follow from the last; and a mask of those."""
    breaks = np.flatnonzero(
        (np.diff(columns, prepend=-9) > 1) | (starts.take(np.searchsorted(starts, columns), mode="clip") == columns)
    )
    columns = np.insert(columns, np.repeat(np.r_[breaks, len(columns)], max(STEPS)), -1)
    return columns.clip(0), columns < 0


class _Tile:
    """The cheapest way to each cell from the rows before it, and from those after."""

    def __init__(self, grid: np.ndarray) -> None:
        self.grid, self.before, self.after = grid, _swept(grid), _swept(grid[::-1, ::-1])[::-1, ::-1]

    def through(self, seed: int) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """The best valleys that cross a row: the first row, the columns and the distances of each."""
        cells = _dips(np.where(self.grid[seed] < WALL, (self.before[seed] + self.after[seed]) / 2, WALL), APART)
        back, on = self._followed(self.before, seed, cells, -1), self._followed(self.after, seed, cells, 1)
        paths, top = np.array([*back[::-1], cells, *on]), seed - len(back)
        distances = self.grid[top + np.arange(len(paths))[:, None], paths]
        rows, outside = np.arange(len(paths))[:, None], distances > 1.5 * FURTHEST
        starts = np.where(outside & (rows <= len(back)), rows + 1, 0).max(axis=0)
        stops = np.where(outside & (rows >= len(back)), rows, len(paths)).min(axis=0)
        return [
            (top + start, path[start:stop], costs[start:stop])
            for start, stop, path, costs in zip(starts.tolist(), stops.tolist(), paths.T, distances.T, strict=True)
            if stop - start >= SHORTEST
        ]

    def _followed(self, costs: np.ndarray, row: int, cells: np.ndarray, way: int) -> list[np.ndarray]:
        found, steps, bends = [], way * np.array(STEPS), np.array(BENDS)
        for near in range(row + way, min(max(row + way * (REACH + 1), -1), len(costs)), way):
            options = costs[near].take(cells[:, None] + steps, mode="clip") + bends
            cells = (cells + steps[options.argmin(axis=1)]).clip(0, costs.shape[1] - 1)
            found.append(cells)
        return found


def _swept(grid: np.ndarray) -> np.ndarray:
    """The running mean distance of the best path to each cell."""
    costs, margin = np.empty_like(grid), max(STEPS)
    walls, last = grid >= WALL, np.full(grid.shape[1] + margin, EDGE, grid.dtype)
    options = np.empty((len(STEPS), grid.shape[1]), grid.dtype)
    for row, distances in enumerate(grid):
        for option, step, bend in zip(options, STEPS, BENDS, strict=True):
            np.add(last[margin - step : -step], bend, out=option)
        costs[row] = last[margin:] = np.where(walls[row], EDGE, MEMORY * options.min(axis=0) + (1 - MEMORY) * distances)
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
            chains[index] = Chain(old.row, *(np.r_[a[:kept], b[at:]] for a, b in zip(old[1:], chain[1:], strict=True)))
        else:
            chains.append(chain)
        if at + SEED_GAP < len(chain.columns):
            ends[int(chain.columns[at + SEED_GAP])] = index
    return ends
