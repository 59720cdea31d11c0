"""A turning family as a gait that goes on for ever, at any rate of turn: for Follow Path and for steering.

It is a parametric graph (Heck and Gleicher 2007) of one node.
The stride at the middle of each of some members leads back into itself, and the transition from one stride to the next
is mixed just as the strides are.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..blend.loops import close_loop
from ..blend.mixing import mean_clip
from ..blend.source import Source
from ..clip import Clip
from ..contacts import Contact
from ..edit.placing import PlanarTransform
from ..edit.splicing import concatenated
from ..errors import MotionError
from ..feet.tracks import hips_track
from ..frames.spans import runs
from ..graph.commands import FEWEST_FRAMES, SteeringCommand, check_recorded
from ..graph.course import PathGoal
from ..graph.dubins import FloorPose
from ..graph.path_fitting import Trip
from ..graph.planting import planted
from ..timing.sampling import clip_at
from ..work import Work, stage
from .family import Family
from .parameters import Turn

MEMBERS = 9  # strides, from the sharpest turn to one side to that to the other
STRIDE = (0.45, 1.8)  # seconds, at least and at most
RETURNS, SLOWEST = 0.15, 0.3  # the distance within which a stride comes back to its pose; m/s on a person
EAGERNESS = 2.0  # the rate of turn for each radian astray
LAGS = np.array([0.06, 0.06, 0.15])  # seconds in a row: two before the body turns, and one before its pose does
BEYOND = np.radians(25)  # a second, by which the body is turned beyond what the family does
LOOK = 0.2  # seconds of travel either way, over which a path's turn is read
PERIODS, PER_SECOND = (0.8, 1.25), 0.03  # of the straight stride; the cost that prefers one stride to two


class Stride(NamedTuple):
    """A cycle on the spot, heading forward from the origin, whose last frame repeats its first.

    `rate` is in radians a second. `depths` (frames, parts) are as a source's.
    """

    rate: float
    speed: float
    clip: Clip
    depths: np.ndarray


class Gait:
    """Strides at several rates of turn, in the order of those."""

    def __init__(self, family: Family, strides: list[Stride]) -> None:
        self.body, self.strides, self.fps = family.body, sorted(strides, key=lambda own: own.rate), strides[0].clip.fps
        self.rates = np.array([stride.rate for stride in self.strides])

    @classmethod
    def of(cls, family: Family) -> Work["Gait"]:
        """Cuts a looping stride out of each of some members of a turning family."""
        if not isinstance(family.parameter, Turn):
            raise MotionError("That family is not controlled by its Turn. Build one from walks or runs that turn")
        values, strides, period = family.mixer.values, list[Stride](), 0
        # The straightest goes first, and tells how long a stride is.
        for turn in sorted(np.linspace(values.min(), values.max(), MEMBERS), key=abs):
            member = family.solve(np.array([turn]))
            source = Source(family.rough(member, member.value), family.body)
            first, last = _cycle(source, member.apex, period)
            period = period or last - first
            strides.append((yield from stage(_stride(source, first, last), *(len(strides) + np.arange(2)) / MEMBERS)))
        if strides[0].speed < SLOWEST * family.body.size:
            raise MotionError("The family does not travel. Build one from walks or runs that turn")
        return cls(family, strides)

    def trip(self, course: PathGoal) -> Work[Trip]:
        """Makes motion that turns as a path does. Fitting it to the path takes up what is left."""
        if course.stops or any(part.label for part in course.parts):
            raise MotionError("A family has one gait, and no labels. Clear the labels, or the family")
        walker, distances = Walker(self, FloorPose(0j, float(course.headings_at(np.zeros(1))[0]))), [0.0]
        while distances[-1] < course.length or len(distances) <= FEWEST_FRAMES:
            speed = walker.speed / course.size
            ahead = distances[-1] + speed * (LAGS[:2].sum() + np.array([-LOOK, LOOK]))
            walker.step(float(np.diff(course.headings_at(ahead))[0]) / (2 * LOOK))
            distances.append(distances[-1] + speed / self.fps)
            yield min(distances[-1] / course.length, 1)
        return Trip(walker.draft(), np.array(distances[:-1]), np.zeros(0))


def _cycle(source: Source, apex: int, period: int) -> tuple[int, int]:
    """About the apex, as far as the take has room; and about `period` frames long, if that is known."""
    fps = source.clip.fps
    least, most = np.multiply(PERIODS, period) if period else np.multiply(STRIDE, fps)
    lengths = np.arange(int(least), min(int(most), len(source) - 2) + 1)
    if len(lengths):
        firsts = apex - (period or lengths) // 2
        firsts = np.clip(firsts, 0, len(source) - 1 - lengths)
        apart = source.poses.at(firsts + 0.0).paired(source.poses.at(firsts + lengths + 0.0))
        best = int((apart if period else apart + PER_SECOND * lengths / fps).argmin())
        if period or apart[best] < RETURNS:
            return int(firsts[best]), int(firsts[best] + lengths[best])
    raise MotionError("The family's examples hold no whole stride. Build it from longer walks or runs")


def _stride(source: Source, first: int, last: int) -> Work[Stride]:
    body, seconds = source.body, (last - first) / source.clip.fps
    loop = yield from close_loop(source, first, last, straight=False).planted()
    start, angle = hips_track(loop.clip.poses(slice(1)), body)[0] * [1, 1, 0], float(loop.move.angle)
    chord = complex(*(loop.move.of(start) - start)[:2])
    forward = PlanarTransform.between(start, np.zeros(3), angle / 2 - np.angle(1j * chord))
    depths = np.array(list(Source(loop.repeated(3), body).depths.values())).T[last - first :][: last - first + 1]
    speed = abs(chord) / np.sinc(angle / (2 * np.pi)) / seconds
    return Stride(angle / seconds, speed, forward.applied(loop.in_place().clip, loop.bone), depths)


class Walker:
    """Plays a gait a frame at a time."""

    def __init__(self, gait: Gait, spot: FloorPose) -> None:
        self.gait, self.spot, self.rates, self.phase = gait, spot, np.zeros(len(LAGS)), 0.0
        self.speed = float(np.interp(0, gait.rates, [stride.speed for stride in gait.strides]))
        self.labels = [""]
        self._poses, self._depths = list[Clip](), list[np.ndarray]()

    def advance(self, command: SteeringCommand) -> Clip:
        """Plays one more frame towards a command's heading, and returns its pose."""
        if command.label:
            raise MotionError(
                f'A family has one gait, and cannot steer "{command.label}". Clear the label, or the family'
            )
        astray = command.heading_error(self.spot.facing)
        return self.step(float(np.clip(EAGERNESS * astray, self.gait.rates[0] - BEYOND, self.gait.rates[-1] + BEYOND)))

    def step(self, rate: float) -> Clip:
        """Plays the next frame, on the way to a rate of turn."""
        gait, (place, facing) = self.gait, self.spot
        for index, share in enumerate(-np.expm1(-1 / (LAGS * gait.fps))):
            rate = self.rates[index] = self.rates[index] + (rate - self.rates[index]) * share
        at = float(np.interp(self.rates[2], gait.rates, np.arange(len(gait.rates))))
        below = min(int(at), len(gait.rates) - 2)
        pair, shares = gait.strides[below : below + 2], np.array([below + 1 - at, at - below])
        periods = np.array([len(stride.clip) - 1 for stride in pair])
        times = self.phase * periods
        poses = [clip_at(own.clip, time[None]) for own, time in zip(pair, times, strict=True)]
        move = PlanarTransform(np.array(facing + np.pi / 2), self.spot.point)
        self._poses.append(move.applied(mean_clip(poses, shares[:, None, None]), gait.body.root_bone))
        self._depths.append(shares @ [own.depths[round(time)] for own, time in zip(pair, times, strict=True)])
        self.speed, turn = float(shares @ [stride.speed for stride in pair]), self.rates[1] / gait.fps
        self.spot = FloorPose(place + self.speed / gait.fps * np.exp(1j * (facing + turn / 2)), facing + turn)
        self.phase = (self.phase + 1 / (shares @ periods)) % 1
        return self._poses[-1]

    def draft(self) -> Clip:
        """Returns all that was played, with its contacts, but not planted."""
        parts = zip(self.gait.body.parts, np.transpose(self._depths) > 0, strict=True)
        contacts = sorted((start, stop, part) for part, down in parts for start, stop in runs(down))
        return replace(concatenated(self._poses), contacts=tuple(Contact(*own) for own in contacts))

    def recording(self) -> Work[Clip]:
        """Returns all that was played, planted."""
        check_recorded(len(self._poses))
        return planted(self.draft(), self.gait.body)
