"""Dynamic time warping: which moment of one take belongs to each moment of another."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from ..errors import MotionError
from ..frames.smoothing import blurred, whittaker_smooth
from ..work import Work, stage
from .poses import CLOSE, Features, Poses

# Each step of a path, in rows and columns, with what it costs beyond the distances. They limit the slope.
STEPS = ((1, 1, 0.0), (1, 2, 0.3), (2, 1, 0.3), (1, 3, 1.0), (3, 1, 1.0))
STEEPEST = 3.5
REWARDS = (0.45, 1.2, 5.0)  # on a scale from the nearest cells to the usual one
BLOCK = 1200  # moments; longer takes are aligned a block at a time, so that the cost grows only with their length
TILE = 1 << 20  # cells of the grid that are held at once
LONG_OVERLAP, FAIR_OVERLAP = 0.7, 0.4  # of the shorter take: enough for any match, and for a close one


class Alignment(NamedTuple):
    """How the frames of two takes correspond.

    For each of the first take's `frames` that has a match: its time in the second, and how far apart they are.
    """

    frames: np.ndarray
    times: np.ndarray
    distances: np.ndarray


def align(
    first: Poses,
    second: Poses,
    pairs: Sequence[tuple[int, int]] = (),
    spans: tuple[tuple[int, int], tuple[int, int]] | None = None,
) -> Work[Alignment]:
    """Finds the increasing map of time, of limited slope, with the least summed pose distance.

    This is dynamic time warping (Sakoe and Chiba 1978), refined to a smooth curve.
    Through any `pairs` of frames, and within a span of each take. Whatever has no match at the ends is left out.
    """
    spans = spans or ((0, first.frames), (0, second.frames))
    pairs = sorted(set(pairs))
    if any(a >= c or b >= d for (a, b), (c, d) in itertools.pairwise(pairs)):
        raise MotionError("The matching frames cross. A later frame must match a later frame")
    if min(stop - start for start, stop in spans) < 3:
        raise MotionError("A take needs at least 3 frames of unbroken motion to be matched")
    rows, columns = (_moments(poses, *span) for poses, span in zip((first, second), spans, strict=True))
    ours, theirs = first.at(rows), second.at(columns)
    fixed = [(int(np.abs(rows - a).argmin()), int(np.abs(columns - b).argmin())) for a, b in pairs]
    cells = yield from stage(_through(ours, theirs, fixed), 0, 0.9)

    # Beyond the path, time goes on as it does at the path's end. What then falls outside the second take is cut.
    known, at = np.unique(cells[:, 0], return_index=True)
    lead = np.interp(rows, rows[known], columns[cells[at, 1]] - rows[known] * second.fps / first.fps)
    times = _refined(first, second, rows, lead + rows * second.fps / first.fps, spans[1])
    frames = np.arange(*spans[0])
    times = _steady(CubicSpline(rows, times)(frames), second.fps / first.fps)
    if pairs:  # stretched from pair to pair, to meet each exactly
        found = np.interp([pair[0] for pair in pairs], frames, times)
        times += np.interp(times, found, [pair[1] for pair in pairs] - found)
    slack = np.minimum(np.gradient(times) / 2, 0.5)
    inside = (times > spans[1][0] - slack) & (times < spans[1][1] - 1 + slack)
    if inside.sum() < 2:
        raise MotionError("The takes do not overlap at those matching frames. Choose frames further from their ends")
    frames, times = frames[inside], times[inside].clip(spans[1][0], spans[1][1] - 1)
    distances = ours.paired(second.at(np.interp(rows, frames, times)))
    return Alignment(frames, times, np.interp(frames, rows, distances))


def _moments(poses: Poses, start: int, stop: int) -> np.ndarray:
    spacing = poses.times[1] if len(poses.times) > 1 else 1
    return np.linspace(start, stop - 1, max(round((stop - start - 1) / spacing) + 1, 3))


def _through(ours: Features, theirs: Features, fixed: list[tuple[int, int]]) -> Work[np.ndarray]:
    """(cells, 2) from one edge of the grid to another, by way of the fixed cells."""
    if not fixed:
        # Takes with little in common meet best in a corner of the grid. They get the longest overlap instead.
        for reward in REWARDS:
            cells = yield from _long_path(ours, theirs, False, False, reward)
            share = np.ptp(cells, axis=0).min() / min(len(ours), len(theirs))
            if share > LONG_OVERLAP or (
                share > FAIR_OVERLAP and ours[cells[:, 0]].paired(theirs[cells[:, 1]]).mean() < CLOSE / 2
            ):
                break
        return cells
    (row, column), parts = fixed[0], []
    back = yield from _long_path(ours[row::-1], theirs[column::-1], True, False)
    parts.append(fixed[0] - back[::-1])
    for start, end in itertools.pairwise([*fixed, None]):
        assert start
        between = ours[start[0] : end and end[0] + 1], theirs[start[1] : end and end[1] + 1]
        parts.append(start + (yield from _long_path(*between, True, end is not None)))
    return np.vstack(parts)


def _long_path(
    ours: Features, theirs: Features, from_corner: bool, to_corner: bool, reward: float = REWARDS[0]
) -> Work[np.ndarray]:
    if len(ours) > len(theirs):  # rows are taken one by one, and columns all at once
        return (yield from _long_path(theirs, ours, from_corner, to_corner, reward))[:, ::-1]
    parts, start = list[np.ndarray](), np.zeros(2, int)
    while min(len(ours) - start[0], len(theirs) - start[1]) > BLOCK * (1 if parts else 2):
        reach = BLOCK * (1 if parts else 2)
        block = ours[start[0] : start[0] + reach], theirs[start[1] : start[1] + reach]
        work = _path(*block, from_corner or bool(parts), False, reward)
        cells = start + (yield from stage(work, start[0] / len(ours), (start[0] + reach / 2) / len(ours)))
        # The last part of a block has not seen what follows.
        parts.append(cells[: 3 * len(cells) // 4])
        start = cells[3 * len(cells) // 4]
    ours, theirs = ours[start[0] :], theirs[start[1] :]
    if (from_corner := from_corner or bool(parts)) and not to_corner:
        ours, theirs = ours[: 3 * len(theirs)], theirs[: 3 * len(ours)]
    work = _path(ours, theirs, from_corner, to_corner, reward)
    return np.vstack([*parts, start + (yield from stage(work, start[0] / (start[0] + len(ours)), 1))])


def _path(ours: Features, theirs: Features, from_corner: bool, to_corner: bool, reward: float) -> Work[np.ndarray]:
    """The cheapest path. Each cell pays back a `reward`, so that the best overlap is also a long one."""
    count, width = len(ours), len(theirs)
    sample = ours[:: count // 64 + 1].grid(theirs)
    best, usual = sample.min(axis=1).mean(), sample.mean()
    scale = 1 / max(usual - best, sample.std(), 0.01)
    came_by = np.full((count, width), -1, np.int8)
    # The last rows of each table, newest first, with three spare columns on the left.
    totals = [np.full(width + 3, np.inf, np.float32)] * 3
    costs = [np.zeros(width + 3, np.float32)] * 2
    options, last_column, tall = np.empty((len(STEPS), width), np.float32), np.empty(count), max(TILE // width, 1)
    for row in range(count):
        if not row % tall:
            tile = np.pad((ours[row : row + tall].grid(theirs) - best) * scale - reward, ((0, 0), (3, 0)))
            yield row / count
        costs = [tile[row % tall], *costs[:2]]
        for option, (down, across, extra) in zip(options, STEPS, strict=True):
            crossed = sum(costs[up][3 - left : width + 3 - left] for up in range(down) for left in range(across))
            option[:] = totals[down - 1][3 - across : width + 3 - across] + (
                crossed * ((down + across) / (down * across)) + extra
            )
        total = np.r_[np.inf, np.inf, np.inf, options.min(axis=0)]
        came_by[row] = options.argmin(axis=0)
        starts = slice(0, (1 if from_corner else width) if row == 0 else (0 if from_corner else 1))
        total[3:][starts], came_by[row, starts] = 0, -1
        totals, last_column[row] = [total.astype(np.float32), *totals[:2]], total[-1]
    last_row = totals[0][3:]
    if to_corner and not np.isfinite(last_row[-1]):  # the artist's frames are further apart than the slope allows
        return np.array([[0, 0], [count - 1, width - 1]])
    cell = (count - 1, width - 1 if to_corner else int(last_row.argmin()))
    if not to_corner and last_column.min() < last_row.min():
        cell = (int(last_column.argmin()), width - 1)
    cells = [cell]
    while (step := came_by[cells[-1]]) >= 0:
        cells.append((cells[-1][0] - STEPS[step][0], cells[-1][1] - STEPS[step][1]))
    return np.array(cells[::-1])


def _refined(first: Poses, second: Poses, rows: np.ndarray, times: np.ndarray, span: tuple[int, int]) -> np.ndarray:
    """A smooth curve along the valley of the distance, to a fraction of a moment. A poor match is smoothed more."""
    # A window would hold more of the faster take than of the slower, and so pull the curve aside.
    ours, probe = first.at(rows, is_instant=True), (rows[1] - rows[0]) / 2 * second.fps / first.fps
    times = whittaker_smooth(times, np.ones(len(times)), (0, 0, 2.0**4))
    for _ in range(7):
        early, late = (second.at(times + lag, is_instant=True) for lag in (-probe, probe))
        # Where the floor is taken to be depends a little on the timing, and must not pull at it.
        lift = blurred(((early.fixed + late.fixed) / 2 - ours.fixed).mean(axis=1), 4)[:, None] if ours.floor.size else 0
        before, after = (Features(ours.floor, ours.fixed + lift).paired(side) ** 2 for side in (early, late))
        inside = (times >= span[0] - probe) & (times <= span[1] - 1 + probe)
        firmness = early.paired(late).astype(float) ** 2 / 2 * inside
        here = np.maximum((before + after - firmness) / 2, 0)
        firmness += (0.003 * firmness.mean() + 1e-12) * np.where(inside, 1, 1e-3)
        step = (probe * (before - after) / (2 * firmness)).clip(-probe, probe) * inside
        moments = 1.5 + 50 * min(float(np.sqrt(np.median(here))), 0.1)
        times = whittaker_smooth(times + step, firmness / firmness.mean(), (0, 0, moments**4))
    return times


def _steady(times: np.ndarray, usual: float) -> np.ndarray:
    """With the slope kept within its limits."""
    kept = np.r_[0, np.cumsum(np.diff(times).clip(usual / STEEPEST, usual * STEEPEST))]
    return kept + np.median(times - kept)
