"""Fits one skeleton of fixed lengths to a whole take of points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from ..clip import Clip
from ..errors import MotionError
from ..frames.spans import ease
from ..geometry import rotations as rot
from ..geometry.vectors import length, unit
from ..limits import check_length, most_frames
from ..solve.constraint import Constraint, HuberLoss
from ..solve.constraints.angles import JointRanges
from ..solve.constraints.points import PointAt
from ..solve.solver import Level, solve
from ..work import Work, stage
from .figure import BONES, HIPS, INDEX, NAMES, USUAL, figure, freedoms
from .first_pose import Landmarks, first_pose
from .gaps import without_gaps
from .landmarks import SITES, Site
from .shape import Physique, best_shape, site_of

PULL, RANGE_PULL = 100.0, 40.0  # weights per metre on the usual figure, and per radian past a joint's range
GUESSED = 0.1  # the weight of a point in a gap, over that of one that is seen
OUTLIER = 0.04  # metres on the usual figure, past which a point pulls no harder
RARELY_SEEN = 0.1  # share of the frames; a point that is seen on fewer is left out
SAMPLES, ROUNDS = 80, 3  # frames from which the shape is learnt, and how often shape and poses are fitted in turn
STRICT = 0.1  # of a landmark's spread, until the bones are turned the right way
ROUGH_RATE = 20.0  # frames a second on which the poses are searched for; a faster take then gets one step on them all
BLOCK, OVERLAP = 200, 8  # frames that are solved at once, which bounds the memory, and that two blocks share
EASING = 0.02  # seconds
SEARCH, POLISH = Level(0.0, 1.0, 8, 0.03), Level(0.0, 1.0, 1, np.inf)
SIZES = (0.05, 20.0)  # times a person, between which a body is believed


class PointFit(NamedTuple):
    """Gives the fitted take, and how far it is from the points, in metres as a root mean square.

    `error` is over all points, and `errors` has each one's own. A point that was left out has NaN there.
    """

    clip: Clip
    error: float
    errors: np.ndarray


@dataclass(frozen=True, eq=False)
class _Targets:
    """Points (frames, sites, 3) with no gaps, and their weights (frames, sites)."""

    points: np.ndarray
    weights: np.ndarray
    sites: list[Site]
    size: float

    def on(self, frames: np.ndarray | slice) -> "_Targets":
        return replace(self, points=self.points[frames], weights=self.weights[frames])

    @property
    def bones(self) -> list[int]:
        """The bones whose turn moves a point."""
        return np.flatnonzero(USUAL.tree.below[:, [site.bone for site in self.sites]].any(axis=1))[1:].tolist()

    def shape(self, clip: Clip, slack: float = 1.0) -> Physique:
        return best_shape(clip.pose.rotations, self.points, self.weights, self.sites, self.size, slack)

    def misses(self, clip: Clip, shape: Physique) -> np.ndarray:
        """How far each point is from its site, on each frame."""
        places = zip(self.sites, shape.on_bones(self.sites), strict=True)
        return length(np.stack([clip.pose.point(site.bone, place) for site, place in places], axis=1) - self.points)

    def doubting(self, clip: Clip, shape: Physique) -> "_Targets":
        """With less weight on points that are far off, so that a swapped label does not stretch a bone."""
        return replace(self, weights=self.weights / np.hypot(1, self.misses(clip, shape) / (OUTLIER * self.size)))

    def constraints(self, shape: Physique) -> list[Constraint]:
        frames, weights = np.arange(len(self.points)), self.weights * PULL / self.size
        pulls = [
            HuberLoss(PointAt(site.bone, frames, weights[:, column], self.points[:, column], place), OUTLIER * PULL)
            for column, (site, place) in enumerate(zip(self.sites, shape.on_bones(self.sites), strict=True))
        ]
        bones = [bone for bone in self.bones if BONES[NAMES[bone]].least]
        ranges = np.radians(np.array([[BONES[NAMES[bone]].least, BONES[NAMES[bone]].most] for bone in bones]))
        least, most = (np.broadcast_to(ends, (len(frames), len(bones), 3)) for ends in ranges.swapaxes(0, 1))
        axes = np.broadcast_to(np.eye(3), (len(bones), 3, 3))
        return [*pulls, JointRanges(bones, frames, RANGE_PULL, rot.identity(len(bones)), axes, least, most)]


def usable_landmarks(points: np.ndarray, landmarks: Sequence[str | None]) -> dict[str, int]:
    """Picks the column for each landmark: of those that claim it and are seen often enough, the one seen most."""
    shares = np.isfinite(points).all(axis=-1).mean(axis=0)
    order = [column for column in np.argsort(shares, kind="stable").tolist() if shares[column] >= RARELY_SEEN]
    return {name: column for column in order if (name := landmarks[column])}


def fit_points(points: np.ndarray, landmarks: Sequence[str | None], fps: float) -> Work[PointFit]:
    """Fits a skeleton to points (frames, points, 3), in metres with Z up, which are NaN where they were not seen.

    `landmarks` names each point's place in `SITES`. One with None is put on whichever bone it follows.
    """
    check_length(len(points), most_frames(len(NAMES)))
    seen, columns = np.isfinite(points).all(axis=-1), usable_landmarks(points, landmarks)
    if missing := Landmarks({name: points[:, column] for name, column in columns.items()}).missing:
        raise MotionError(f"No points show {', '.join(missing)}, so a skeleton cannot be fitted")
    kept = seen.mean(axis=0) >= RARELY_SEEN
    whole = np.zeros(points.shape)
    whole[:, kept] = without_gaps(points[:, kept])
    marks, weights = Landmarks({name: whole[:, column] for name, column in columns.items()}), np.where(seen, 1, GUESSED)
    if not SIZES[0] < marks.size < SIZES[1]:
        raise MotionError("The points are not of a person's size. Check the file's unit of length")
    turns, hips = first_pose(marks, fps)
    start = replace(Clip.at_rest(USUAL, len(points), fps), rotations=turns)
    start.offsets[:, HIPS] = hips
    yield 0.05

    used = list(columns.values())
    targets = _Targets(whole[:, used], weights[:, used], [SITES[name] for name in columns], marks.size)
    sample = np.unique(np.linspace(0, len(points) - 1, SAMPLES).round().astype(int))
    shape = _standing_shape(start.poses(sample), targets.on(sample))
    posed = yield from stage(_posed(start.poses(sample), targets.on(sample), shape, SEARCH, 0), 0.05, 0.1)

    sites = list(targets.sites)
    for column in np.setdiff1d(np.flatnonzero(kept), used).tolist():
        shown = seen[sample, column]
        pose, track = posed.pose.at(shown), whole[sample[shown], column]
        if shown.any() and (site := site_of(track, pose, posed.skeleton, targets.bones, marks.size)):
            used.append(column)
            sites.append(site)
    targets = _Targets(whole[:, used], weights[:, used], sites, marks.size)
    shape = yield from stage(_refined_shape(start.poses(sample), posed, targets.on(sample)), 0.1, 0.2)
    clip = yield from stage(_followed(start, targets, shape), 0.2, 1)

    squares, counts = (targets.misses(clip, shape) ** 2 * seen[:, used]).sum(axis=0), seen[:, used].sum(axis=0)
    errors = np.full(len(kept), np.nan)
    errors[used] = np.sqrt(squares / counts)
    return PointFit(clip, float(np.sqrt(squares.sum() / counts.sum())), errors)


def _refined_shape(start: Clip, posed: Clip, targets: _Targets) -> Work[Physique]:
    """Fits the shape to the poses and the poses to the shape, in turn. The poses always set out from `start`."""
    shape = targets.shape(posed)
    for number in range(ROUNDS):
        posed = yield from stage(_posed(start, targets, shape, SEARCH, 0), number / ROUNDS, (number + 1) / ROUNDS)
        shape = targets.doubting(posed, shape).shape(posed)
    return shape


def _standing_shape(start: Clip, targets: _Targets) -> Physique:
    """The shape on the frames where the body is most stretched out, whose curve of the back becomes the rest pose."""
    places = start.pose.positions
    heights = sum(length(places[:, INDEX["neck"]] - places[:, INDEX[foot]]) for foot in ("foot.L", "foot.R"))
    tall = np.flatnonzero(heights >= np.median(heights))
    return targets.on(tall).shape(start.poses(tall), STRICT)


def _followed(start: Clip, targets: _Targets, shape: Physique) -> Work[Clip]:
    """The poses on every frame."""
    stride = int(start.fps / ROUGH_RATE)
    if stride < 2 or len(start) <= stride:
        return (yield from _posed(start, targets, shape, SEARCH, EASING))
    frames = np.linspace(0, len(start) - 1, len(start) // stride + 1).round().astype(int)
    rough = replace(start.poses(frames), fps=start.fps / stride)
    rough = yield from stage(_posed(rough, targets.on(frames), shape, SEARCH, EASING), 0, 0.5)
    every = np.arange(len(start))
    turns, offsets = (CubicSpline(frames, values)(every) for values in (rot.continuous(rough.rotations), rough.offsets))
    between = replace(start, rotations=unit(turns), offsets=offsets)
    return (yield from stage(_posed(between, targets, shape, POLISH, EASING), 0.5, 1))


def _posed(start: Clip, targets: _Targets, shape: Physique, level: Level, easing: float) -> Work[Clip]:
    """The figure of this shape, moved from the poses of `start` to the points, a block of frames at a time."""
    result = Clip.at_rest(figure(shape.offsets), len(start), start.fps)
    offsets = result.offsets.copy()
    offsets[:, HIPS] = start.offsets[:, HIPS]
    start, dofs = replace(result, rotations=start.rotations, offsets=offsets), freedoms(easing)
    for first in range(0, max(len(start) - OVERLAP, 1), BLOCK - OVERLAP):
        span = slice(first, min(first + BLOCK, len(start)))
        work = solve(start.poses(span), dofs, targets.on(span).constraints(shape), [level])
        block = (yield from stage(work, first / len(start), span.stop / len(start))).clip
        share = ease(np.arange(1, len(block) + 1) / (OVERLAP + 1))[:, None] if first else np.ones((len(block), 1))
        result.rotations[span] = rot.slerp(result.rotations[span], block.rotations, share)
        result.offsets[span] += share[..., None] * (block.offsets - result.offsets[span])
        yield span.stop / len(start)
    return result
