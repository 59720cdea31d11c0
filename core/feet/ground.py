"""The height of what each contact rests on. Capture drift is levelled; steps and slopes stay."""

from bisect import bisect, insort
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..body import Body
from ..clip import Clip
from ..contacts import contact_mask
from ..spans import runs
from .footprints import sole_heights
from .tracks import joint_parts, part_tracks

DRIFT = 0.05  # metres on a person
TIPTOE = (-0.02, 0.08)  # a foot that never gets its heel down, as a dancer's, may read this much further off still
SAME_SPOT, LOWEST_RUNG = 0.14, 0.15  # no spot has two heights, unless they are as far apart as a stool's rungs


@dataclass(frozen=True, eq=False)
class Ground:
    """`heights` has a value a frame for each foot (under its ball's name), hand and knee.

    Between two contacts it is the lower of them. `level` is the height of the floor itself.
    """

    heights: Mapping[str, np.ndarray]
    level: float

    def cut(self, start: int, stop: int) -> "Ground":
        return Ground({part: heights[start:stop] for part, heights in self.heights.items()}, self.level)

    def mapped(self, level: float, scale: np.ndarray | float) -> "Ground":
        return Ground({part: level + scale * (heights - self.level) for part, heights in self.heights.items()}, level)

    def under(self, part: str) -> np.ndarray:
        return self.heights.get(part, self.lowest)

    @property
    def lowest(self) -> np.ndarray:
        return np.min(list(self.heights.values()), axis=0)


class _Stance(NamedTuple):
    start: int
    stop: int
    part: str
    place: np.ndarray
    on_toes: bool


def survey(clip: Clip, body: Body, gentlest_slope: float = 0.0) -> Ground:
    """A floor that slopes by less than `gentlest_slope` radians is taken for a badly levelled capture."""
    tracks, drift = part_tracks(clip, body), DRIFT * body.size
    stances = _stances(clip, body, tracks)
    heights, levels = np.zeros(len(stances)), []
    for members in _platforms(stances, body.size):
        places = np.array([stances[index].place for index in members])
        seconds = np.array([stances[index].stop - stances[index].start for index in members]) / clip.fps
        heights[members] = _surface(places, drift, gentlest_slope)
        levels.append((float(heights[members].min()), np.minimum(seconds, 1).sum()))
    total = sum(weight for _, weight in levels)
    feet = [foot.ball_part for foot in body.feet]
    fallback = float(np.percentile(np.min([track[:, 2] for track in tracks.values()], axis=0), 5))
    level = min(
        (height for height, weight in levels if weight >= min(0.08 * total, 0.999 * total / len(levels))),
        default=fallback,
    )
    if not stances and abs(level - body.floor) > drift:
        level = min(level, body.floor)
    if body.skin is not None and abs(level - body.floor) < drift:
        heights[np.abs(heights - level) < 1e-9], level = body.floor, body.floor

    def track(part: str) -> np.ndarray:
        mine = [(s.start, s.stop, float(height)) for s, height in zip(stances, heights, strict=True) if s.part == part]
        return _held(mine, len(clip), level)

    result = {part: track(part) for part in feet}
    floor = np.minimum(np.min(list(result.values()), axis=0), max(level, heights.max(initial=level)))
    for part in joint_parts(body):
        result[part] = np.minimum(floor, level)
        for start, stop in runs(contact_mask(clip.contacts, len(clip), part)):
            own, below = np.median(tracks[part][start:stop, 2]), np.median(floor[start:stop])
            result[part][start:stop] = below if own - below < 2.5 * drift else own
    return Ground(result, level)


def _stances(clip: Clip, body: Body, tracks: Mapping[str, np.ndarray]) -> list[_Stance]:
    found = []
    for foot in body.feet:
        heel, ball = (contact_mask(clip.contacts, len(clip), part) for part in (foot.heel_part, foot.ball_part))
        balls = tracks[foot.ball_part]
        if foot.is_paw and body.skin is not None:  # a paw may stand on any part of its skin
            balls = np.column_stack([balls[:, :2], sole_heights(clip, foot)])
        heels = tracks.get(foot.heel_part, balls)
        for start, stop in runs(heel | ball):
            span = slice(start, stop)
            flat = (heel & ball)[span]
            places = np.where(ball[span, None], balls[span], heels[span])
            place = np.median(((balls + heels)[span] / 2)[flat] if flat.any() else places, axis=0)
            found.append(_Stance(start, stop, foot.ball_part, place, not (foot.is_paw or heel[span].any())))
    return sorted(found, key=lambda stance: stance.start)


def _platforms(stances: list[_Stance], size: float) -> list[list[int]]:
    """Groups stances by what they stand on."""
    places = np.array([stance.place for stance in stances]).reshape(-1, 3) / size
    merged: list[list[int]] = []
    below = -np.inf
    for height, group in sorted((np.median(places[group, 2]), group) for group in _followed(stances, places[:, 2])):
        if height - below < DRIFT:
            merged[-1] += group
        elif height - below < LOWEST_RUNG and _is_one_floor(places[merged[-1]], places[group], height - below):
            merged[-1] += group
            below = np.median(places[merged[-1], 2])
        else:
            merged, below = [*merged, group], height
    return merged


def _followed(stances: list[_Stance], heights: np.ndarray) -> list[list[int]]:
    """Drift adds up, so a stance is held against those of a platform that are nearest in time. Flat feet go first."""
    groups: list[list[int]] = []
    levels = heights.copy()
    for index in sorted(range(len(stances)), key=lambda index: stances[index].on_toes):
        height, on_toes, neighbours = heights[index], stances[index].on_toes, []
        for group in groups:
            place = bisect(group, index)
            neighbours.append(sorted(group[max(place - 8, 0) : place + 8], key=lambda other: abs(other - index))[:8])
        gaps = height - np.array([[levels[near[0]], median(heights[near])] for near in neighbours]).reshape(-1, 2)
        misfit = np.abs(gaps - np.clip(gaps, *TIPTOE) * on_toes).min(axis=1)
        if groups and misfit.min() < DRIFT:
            nearest = int(misfit.argmin())
            insort(groups[nearest], index)
            levels[index] -= gaps[nearest, 0] * (0.8 if on_toes else 0.3)
        else:
            groups.append([index])
    return groups


def _is_one_floor(lower: np.ndarray, upper: np.ndarray, rise: float) -> bool:
    """Whether stances at two heights share a good few spots, or the lower is a hole the size of one foot."""
    fewer, more = sorted((lower[:, :2], upper[:, :2]), key=len)
    is_hole = len(lower) == 1 and len(upper) > 2 and rise < 2 * DRIFT
    return is_hole or bool(np.mean(KDTree(more).query(fewer)[0] < SAME_SPOT) >= 0.2)


def _surface(places: np.ndarray, drift: float, gentlest_slope: float) -> np.ndarray:
    """The heights of one platform's stances: level, unless a slope plainly explains them."""
    if len(places) >= 4:
        centred = places - places.mean(axis=0)
        slope = np.linalg.lstsq(centred[:, :2], centred[:, 2], rcond=0.15)[0]
        fitted = centred[:, :2] @ slope
        explains = np.ptp(fitted) > 1.2 * drift and np.std(centred[:, 2] - fitted) < 0.3 * np.std(fitted)
        if explains and np.hypot(*slope) > np.tan(gentlest_slope):
            return places[:, 2].mean() + fitted
    return np.full(len(places), np.median(places[:, 2]))


def _held(stances: list[tuple[int, int, float]], frames: int, level: float) -> np.ndarray:
    heights, before, end = np.empty(frames), level, 0
    for start, stop, height in stances:
        heights[end:start], heights[start:stop] = min(before, height), height
        before, end = height, stop
    heights[end:] = min(before, level)
    return heights
