"""Finds the motions that are like a range of one take: those that the web ties to it, then those tied to them.

Matches become queries in their turn, tier by tier, as in Kovar and Gleicher (2004).
"""

from typing import NamedTuple

import numpy as np

from ..compare.poses import RATE
from ..errors import MotionError
from .moments import Moments
from .shapes import OTHER_GAIT, compare, gait_gap
from .web import MatchWeb

SHORTEST, LONGEST = 0.25, 12.0  # seconds that a query may last
SAMPLES = 14  # moments of the query that are followed through the web
MOST, TIERS, QUERIES, TRIED = 200, 6, 48, 240  # matches; rounds; and new queries and candidates in a round
COVERED, WHOLE = 0.66, 0.88  # the share of the query that a match must have where its take ends, and that counts as all
UNLIKE = 2.5  # the score at which likeness is 0
OVERLAP = 0.35  # of two matches that share more than this, the better stays
SAME_MOVEMENT = 0.4  # a difference in shape so small that it excuses any difference in pose
BUILD, STYLE = 0.15, 0.35  # how far apart two performers' poses may be: in metres, and as a share of their movement
SLOWEST, FASTEST = 2.2, 0.45  # times as long as the query that a match may last
CHAINED, UNCHAINED = 0.8 * COVERED, 0.1  # the share of a query that a chain must span, and the cost of all the rest


class Dissimilarity(NamedTuple):
    """How two motions differ: their poses and their movement, each against what is usual, and the feet that stand."""

    distance: np.ndarray | float
    shape: np.ndarray | float
    support: np.ndarray | float

    def is_within(self, limit: "Dissimilarity", reach: float) -> np.ndarray:
        """Tells where all three differences are under a limit, scaled by `reach`."""
        return np.all([np.less(own, most * reach) for own, most in zip(self, limit, strict=True)], axis=0)


# From a match to the one that it was found by, and to the query. Without the second, a walk leads on to a run.
STEP, DRIFT = Dissimilarity(1.0, 0.72, OTHER_GAIT), Dissimilarity(1.4, 0.95, OTHER_GAIT)


class Match(NamedTuple):
    """Frames of a take, `stop` one past the last. The query has a `likeness` of 1, and a direct match `tier` 1."""

    take: int
    start: int
    stop: int
    likeness: float
    tier: int


def find(web: MatchWeb, take: int, start: int, stop: int, reach: float = 1.0) -> list[Match]:
    """Finds the motions like some frames of a take: best first, beginning with the query itself.

    With a `reach` above 1, motions that are less alike count too.
    """
    moments = web.moments
    first, last = moments.at(take, start), moments.at(take, stop - 1)
    if not SHORTEST <= (last - first) / RATE <= LONGEST:
        raise MotionError(
            f"The range has {(last - first) / RATE:.1f} s of motion. Mark one action, of {SHORTEST} to {LONGEST:.0f} s"
        )
    search = _Search(web, np.linspace(first, last, SAMPLES), reach)
    for tier in range(1, TIERS + 1):
        search.widen(tier)
    return search.matches()


class _Search:
    """A candidate is a row of moments, one for each of the query's. Some may lie beyond the end of its take."""

    def __init__(self, web: MatchWeb, query: np.ndarray, reach: float) -> None:
        self.web, self.moments, self.query, self.reach = web, web.moments, query, reach
        self.found, self.scores, self.tiers, self.waiting = [query], [0.0], [0], [0]
        self.is_taken = np.zeros(len(self.moments), bool)
        self.is_taken[round(query[0]) : round(query[-1]) + 1] = True
        self.refused = np.zeros(len(self.moments), np.int8)

    def widen(self, tier: int) -> None:
        """Asks the best matches that have not been asked, and some of the worst, which lead to other performers."""
        self.waiting.sort(key=self.scores.__getitem__)
        asked = self.waiting[: QUERIES // 2] + self.waiting[QUERIES // 2 :][-QUERIES // 2 :]
        self.waiting = self.waiting[QUERIES // 2 : -QUERIES // 2]
        if not asked or len(self.found) > 2 * MOST:
            return
        parents, times = self._candidates(np.array([self.found[index] for index in asked]))
        whole = _gap(self.moments, self.query[None], times)
        fits = whole.is_within(DRIFT, self.reach)
        # Poses differ with the build, so movement that is very alike excuses them.
        far = np.flatnonzero(fits & ~whole.is_within(STEP, self.reach) & (whole.shape > SAME_MOVEMENT))
        fits[far] = _gap(self.moments, parents[far], times[far]).is_within(STEP, self.reach)
        self.refused[_middles(times[~fits])] += 1
        inside = _inside(self.moments, times).mean(axis=1)
        scores = whole.shape / DRIFT.shape + whole.distance / DRIFT.distance + 1 - inside
        spans = (self._ends(times).round().astype(int) + np.arange(2)).tolist()
        for index in np.flatnonzero(fits)[np.argsort(scores[fits])].tolist():
            start, stop = spans[index]
            if np.count_nonzero(self.is_taken[start:stop]) <= OVERLAP * (stop - start):
                self.is_taken[start:stop] = True
                self.waiting.append(len(self.found))
                self.found.append(times[index])
                self.scores.append(float(scores[index]))
                self.tiers.append(tier)

    def _candidates(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The most promising, each with the query that leads to it."""
        web, middles = self.web, _middles(queries)
        which, chains = web.crossing(middles)
        there = web.across(chains, middles[which, None])[0][:, 0].round().astype(int)
        covered = np.minimum(web.lasts[chains], queries[which, -1]) - np.maximum(web.firsts[chains], queries[which, 0])
        covered /= np.ptp(queries, axis=1)[which]
        fresh = ~self.is_taken[there] & (self.refused[there] < 2) & (covered > CHAINED)
        parents, there = queries[which[fresh]], there[fresh]
        times, distances = web.across(chains[fresh], parents)
        order = np.argsort(distances.mean(axis=1) + UNCHAINED * (1 - covered[fresh]))
        lengths = np.ptp(times, axis=1) / np.ptp(self.query)
        is_covered = _inside(self.moments, times).mean(axis=1) >= COVERED
        order = order[(is_covered & (lengths > FASTEST) & (lengths < SLOWEST))[order]]
        order = order[np.sort(np.unique(there[order] // 2, return_index=True)[1])][:TRIED]
        return parents[order], times[order]

    def _ends(self, times: np.ndarray) -> np.ndarray:
        """(rows, 2): the first and last moment of each, within its take."""
        first, last = _bounds(self.moments, times)
        return times[:, [0, -1]].clip(first[:, None], last[:, None])

    def matches(self) -> list[Match]:
        """Lists what was found, best first."""
        found, listed, moments, times = [], set[int](), self.moments, np.array(self.found)
        ends = self._ends(times)
        takes = moments.takes[ends[:, 0].astype(int)].tolist()
        is_whole = np.ptp(ends, axis=1) > WHOLE * np.ptp(times, axis=1)
        frames = np.interp(ends, np.arange(len(moments)), moments.frames).round().astype(int).tolist()
        for index in np.argsort(self.scores, kind="stable").tolist():
            # What a take's end cuts off is worth listing only if that take has nothing better.
            if is_whole[index] or takes[index] not in listed:
                (start, end), likeness = frames[index], max(1 - self.scores[index] / UNLIKE, 0)
                found.append(Match(takes[index], start, end + 1, likeness, self.tiers[index]))
                listed.add(takes[index])
        return found[:MOST]


def _middles(times: np.ndarray) -> np.ndarray:
    return ((times[:, SAMPLES // 2 - 1] + times[:, SAMPLES // 2]) / 2).round().astype(int)


def _bounds(moments: Moments, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last moment of each row's take."""
    takes = moments.takes[_middles(times).clip(0, len(moments) - 1)]
    return moments.starts[takes], moments.starts[takes + 1] - 1


def _inside(moments: Moments, times: np.ndarray) -> np.ndarray:
    first, last = _bounds(moments, times)
    return (times > first[:, None] - 1) & (times < last[:, None] + 1)


def _gap(moments: Moments, ours: np.ndarray, theirs: np.ndarray) -> Dissimilarity:
    shares = (_inside(moments, ours) & _inside(moments, theirs)).astype(np.float32)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    a, b = (times.round().astype(int).clip(0, len(moments) - 1) for times in (ours, theirs))
    distance, size, shape = compare(moments.shapes[a], moments.shapes[b], shares)
    ends = np.column_stack([shares.argmax(axis=1), SAMPLES - 1 - shares[:, ::-1].argmax(axis=1)])
    stances = [moments.mean_support(*np.take_along_axis(np.broadcast_to(own, b.shape), ends, 1).T) for own in (a, b)]
    return Dissimilarity(distance / (BUILD + STYLE * size), shape, gait_gap(*stances))
