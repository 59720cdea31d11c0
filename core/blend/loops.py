"""Cycles: finding the best one in a take, closing it, and repeating it. A loop's last frame repeats its first."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..body import Body
from ..clip import Channel, Clip
from ..contacts import Contact, Kind, contact_mask
from ..cycles import WIDEST_SEAM
from ..edit.placing import Placing, PlanarTransform
from ..edit.scope import mixed
from ..edit.seams import PoseAndVelocity, inertialize
from ..edit.splicing import concatenated
from ..edit.travel import on_moving_floor, path_of
from ..edit.warping import displaced
from ..errors import MotionError
from ..feet.footprints import Footing
from ..feet.planting import plant
from ..feet.tracks import hips_track
from ..frames.spans import ease, fill_gaps, runs, without_short
from ..geometry import rotations as rot
from ..geometry.vectors import UP, length
from ..work import Work
from .blending import SHORTEST_CONTACT
from .pose_alignment import SAME, align_poses
from .source import Source

SHORTEST, LONGEST = 0.3, 8.0  # seconds
# A cycle must come back this near, in metres on a person, and to this share of the furthest that it got.
NEAR, RETURNS = 0.15, 0.5
IDLE = 0.08  # a take that never gets further from itself than this can loop anywhere
STRAIGHT = np.radians(20)  # a cycle that turns less is meant to be straight
ON_THE_SPOT = 0.15  # and one that gets less far, to stay
MARGIN = 1.5  # seconds of repeats: further than any tool looks ahead
ROWS = 256
NOISE, PER_SECOND = 0.01, 0.03  # in a cycle's score: metres that count as no distance, and the cost of length
STAIR = 0.08  # metres on a person; a cycle that ends so much higher or lower goes on climbing


class NoCycleError(MotionError):
    """A take never comes back to a pose."""


def _is_one_cycle(source: Source) -> bool:
    """Such a take has nothing around its ends to compare. Its last frame is its first, or the one before that."""
    first, second, last = (source.clip.cut(f, f + 1) for f in (source.span[0], source.span[0] + 1, source.span[1] - 1))
    gap, step = (align_poses(first, other, source.body)[0] for other in (last, second))
    return len(source.spans) == 1 and gap < max(1.3 * step, 10 * SAME)


def find_cycle(source: Source) -> tuple[int, int]:
    """Finds the first and last frame of the stretch that goes furthest and comes back nearest. Shorter is better."""
    poses, fps = source.poses, source.clip.fps
    best, furthest = (np.inf, 0.0, 0.0, 0.0, 0.0), 0.0
    for start, stop in source.spans:
        times = poses.times[(poses.times >= start) & (poses.times < stop)]
        samples, seconds = poses.at(times), (times - times[:1]) / fps
        lags = np.flatnonzero(seconds <= LONGEST)
        for first in range(0, len(times), ROWS):
            grid = samples[first : first + ROWS].grid(samples[first : first + ROWS + len(lags)])
            columns = np.arange(len(grid))[:, None] + lags
            apart = np.take_along_axis(grid, columns.clip(max=grid.shape[1] - 1), axis=1)
            away = np.maximum.accumulate(apart, axis=1)
            scores = (apart + NOISE) / (away + NOISE) + PER_SECOND * seconds[lags]
            scores[(columns >= grid.shape[1]) | (seconds[lags] < SHORTEST)] = np.inf
            row, lag = divmod(int(scores.argmin()), len(lags))
            ends = float(times[first + row]), float(times[min(first + row + lag, len(times) - 1)])
            best = min(best, (float(scores[row, lag]), float(apart[row, lag]), float(away[row, lag]), *ends))
            furthest = max(furthest, away.max())
    score, gap, swing, begin, end = best
    if not np.isfinite(score) or (furthest > IDLE and gap > min(NEAR, RETURNS * swing)):
        if _is_one_cycle(source):
            return source.span[0], source.span[1] - 1
        raise NoCycleError(
            "The take has no cycle: it never comes back to a pose. Give a range to make one of it anyway"
        )
    reach = np.arange(-int(fps / 30), int(fps / 30) + 1)
    rows, columns = ((round(time) + reach).clip(source.span[0], source.span[1] - 1) for time in (begin, end))
    grid = poses.at(rows + 0.0).grid(poses.at(columns + 0.0))
    row, column = divmod(int(grid.argmin()), len(reach))
    return int(rows[row]), int(columns[column])


@dataclass(frozen=True, eq=False)
class Loop:
    """A closed cycle that can be repeated.

    `move` takes the first frame of `clip` to its last, by way of `bone`. `distance` is the gap that was closed.
    """

    clip: Clip
    body: Body
    bone: int
    move: PlanarTransform
    distance: float

    def repeated(self, times: int) -> Clip:
        """Plays the cycle some times, each going on from where the last one ended."""
        parts, move = [], PlanarTransform.none()
        for count in range(times):
            parts.append(
                move.applied(self.clip if count == times - 1 else self.clip.cut(0, len(self.clip) - 1), self.bone)
            )
            move = move.then(self.move)
        return concatenated(parts)

    def in_place(self) -> "Loop":
        """Takes out the travel. The floor moves at a steady rate instead."""
        share, start = np.linspace(0, 1, len(self.clip)), hips_track(self.clip.poses(slice(1)), self.body)[0]
        # The places that a steady turn about one spot goes through, or a straight line.
        angle, way = float(self.move.angle), self.move.of(start) - start
        along = np.expm1(1j * angle * share) / np.expm1(1j * angle) if angle else share
        floor = complex(*way[:2]) * along
        path = start + np.column_stack([floor.real, floor.imag, way[2] * share])
        clip = PlanarTransform.between(path, start, -angle * share).applied(self.clip, self.bone)
        return replace(self, clip=on_moving_floor(clip) if angle or way.any() else clip, move=PlanarTransform.none())

    def edited(self, tool: Callable[[Clip], Work[Clip]], body: Body | None = None) -> Work["Loop"]:
        """Has a tool work on the loop with its own repeats on both sides, and keeps the middle cycle of the result.

        The tool's clip keeps the timeline's frame numbers. Its result may travel otherwise, or be on another `body`.
        """
        period, body = len(self.clip) - 1, body or self.body
        many, margin = self._surrounded()
        many = yield from tool(many)
        cycle, bone = many.cut(margin, margin + period + 1), Placing(many, body).bone
        move = self._travel_like(cycle, body)
        # Both ends stand in the same footprints, so fading from one to the other moves no foot.
        fade = min(margin // 3, period) + 1
        onward = move.inverse.applied(many.cut(margin + period, margin + period + fade), bone)
        cycle = cycle.patched([mixed(onward, cycle.cut(0, fade), ease(np.linspace(0, 1, fade)))])
        channels = self.clip.channels if body is self.body else cycle.channels
        return Loop(replace(cycle, markers=self.clip.markers, channels=channels), body, bone, move, self.distance)

    def _surrounded(self) -> tuple[Clip, int]:
        """With a margin of its own repeats on both sides; and that margin."""
        period = len(self.clip) - 1
        spare = int(np.ceil(self.clip.fps / period))
        margin, many = min(round(MARGIN * self.clip.fps), spare * period), self.repeated(2 * spare + 1)
        many = _without_slivers(many.cut(spare * period - margin, (spare + 1) * period + margin + 1))
        back = PlanarTransform.none()
        for _ in range(spare):
            back = back.then(self.move.inverse)
        return replace(back.applied(many, self.bone), start=self.clip.start - margin), margin

    def _travel_like(self, cycle: Clip, body: Body) -> PlanarTransform:
        """The travel of an edit of this loop. What a tool adds by the way must not add up from cycle to cycle."""
        start, end = hips_track(cycle.poses(np.array([0, -1])), body)
        for move in (self.move, PlanarTransform.between(start, start, self.move.angle)):
            if length(move.of(start) - end) < WIDEST_SEAM * body.size:
                return move
        if not self.move.shift[2]:
            end[2] = start[2]
        return PlanarTransform.between(start, end, self.move.angle)

    def planted(self) -> Work["Loop"]:
        """Plants the feet, so that a step across the seam holds too."""
        return self.edited(lambda many: plant(many, self.body))


def travel_of(clip: Clip, body: Body) -> PlanarTransform:
    """Finds what takes the first frame of a closed loop to its last."""
    if not (clip.cycle and clip.cycle.travellers):
        return PlanarTransform.none()
    ends = clip.poses(np.array([0, -1]))
    turn = rot.twist_angle(rot.change(*ends.pose_of([body.anatomy.hips]).rotations[:, 0]), UP)
    start, end = hips_track(ends, body)
    if not clip.cycle.climbs:
        end[2] = start[2]
    return PlanarTransform.between(start, end, turn if clip.cycle.turns else 0.0)


def close_loop(source: Source, first: int, last: int, straight: bool | None = None) -> Loop:
    """Makes a loop of the frames from `first` to `last`.

    Both ends go half way to meet, in pose and in pace. Unless told, it straightens a cycle that barely turns.
    """
    if last - first < 3:
        raise MotionError("A loop needs at least 4 frames")
    body, bone, fps = source.body, source.placing.bone, source.clip.fps
    start, stop = next(((a, b) for a, b in source.spans if a <= first and last < b), (0, 0))
    if not stop:
        raise MotionError("The range holds a jump, such as a cut or an opening T-pose. Choose one without")
    ends = np.array([first, last], float)
    apart = source.clouds.at(ends[:1], True).paired(source.clouds.at(ends[1:], True))[0]
    start, stop = max(start, first - round(fps / 10)), min(stop, last + 1 + round(fps / 10))
    clip = source.clip.cut(start, stop)
    places, headings = path_of(clip, body)
    # The clouds tell the turn exactly, and the headings how many times round it goes.
    turn = float(source.clouds.at(ends[:1], True).turns(source.clouds.at(ends[1:], True))[0])
    turn += 2 * np.pi * round((headings[last - start] - headings[first - start] - turn) / (2 * np.pi))
    rest = float(np.angle(np.exp(1j * turn)))
    if abs(rest) < STRAIGHT if straight is None else straight:
        angles = -rest * (np.arange(start, stop) - first) / (last - first)
        steps = PlanarTransform((angles[1:] + angles[:-1]) / 2, np.zeros(3)).of(np.diff(places, axis=0))
        path = np.vstack([np.zeros(3), np.cumsum(steps, axis=0)])
        path = path + places[first - start] - path[first - start]
        clip = PlanarTransform.between(places, path, angles).applied(clip, bone)
        rest = 0.0
    hips = hips_track(clip.poses(np.array([first, last]) - start), body)
    hips[:, 2] = source.places[[first, last], 2]
    if abs(hips[1, 2] - hips[0, 2]) <= STAIR * body.size:
        hips[1, 2] = hips[0, 2]
    stands = any(Footing.of(clip, foot).down[first - start : last + 1 - start].all() for foot in body.feet)
    stays = not rest and (stands or length(hips[1] - hips[0]) < ON_THE_SPOT * body.size)
    move = PlanarTransform.none() if stays else PlanarTransform.between(hips[0], hips[1], rest)
    result = _closed(clip, first - start, last - start, move, bone)
    return Loop(replace(result, start=source.clip.start), body, bone, move, float(apart))


def _closed(clip: Clip, first: int, last: int, move: PlanarTransform, bone: int) -> Clip:
    period, frames = last - first, np.arange(last + 1 - first)
    opening = inertialize(
        PoseAndVelocity.of(clip, first), PoseAndVelocity.of(move.inverse.applied(clip, bone), last), frames, period
    )
    closing = inertialize(
        PoseAndVelocity.of(clip, last), PoseAndVelocity.of(move.applied(clip, bone), first), frames - period, period
    )
    cycle = clip.cut(first, last + 1)
    channels = {
        key: Channel(values if stepped else values - (values[-1] - values[0]) * (frames / period - 0.5), stepped)
        for key, (values, stepped) in cycle.channels.items()
    }
    return replace(displaced(cycle, (opening + closing) / 2), channels=channels)


def _without_slivers(clip: Clip) -> Clip:
    """The two ends of a cycle seldom agree to the frame on when a foot lands."""
    found, least = list[Contact](), max(SHORTEST_CONTACT * clip.fps, 2)
    for part in dict.fromkeys(contact.part for contact in clip.contacts):
        left = without_short(fill_gaps(contact_mask(clip.contacts, len(clip), part), least), least)
        for kind in (*(kind for kind in Kind if kind is not Kind.PLANTED), Kind.PLANTED):
            mask = left if kind is Kind.PLANTED else left & contact_mask(clip.contacts, len(clip), part, kind)
            found, left = found + [Contact(start, stop, part, kind) for start, stop in runs(mask)], left & ~mask
    return replace(clip, contacts=tuple(sorted(found, key=lambda contact: (contact.start, contact.part))))
