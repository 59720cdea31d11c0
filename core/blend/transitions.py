"""Goes from one take into another, and chains many."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..clip import Clip
from ..compare.alignment import align
from ..edit.placing import PlanarTransform
from ..edit.splicing import concatenated
from ..errors import MotionError
from ..frames.spans import ease
from ..work import finish
from .blending import Blend
from .looped import unrolled
from .pose_alignment import SAME, align_poses
from .registration import Registration
from .source import Source

SEARCHED = 12.0  # seconds at the end of one take and at the start of the next
SHORTEST, LONGEST, ROOM = 0.3, 1.0, 2.0  # seconds
# What it costs, as a distance, to lose a second of a take, and to lose all of it.
PER_SECOND, PER_TAKE = 0.025, 0.3
LEAST_TIME, PER_METRE = 0.25, 3.5  # seconds that any transition needs, and more for each metre between the poses
MOST_OF_TAKE = 0.45  # a short take must not go by wholly within its two transitions
CALM = 0.1  # m/s on a person; so small a change of pace needs no blend


@dataclass(frozen=True, eq=False)
class Bridge:
    """A transition between two takes.

    `clip` runs from frame `leave` of one take, where that take stands, to frame `enter` of the next.
    `move` puts the next take in its place. `distance` is how far apart the two are, on average.
    """

    leave: int
    enter: int
    clip: Clip
    move: PlanarTransform
    distance: float


def length_for(distance: float) -> float:
    """Chooses a transition's seconds. The less alike two moments are, the longer it takes."""
    return float(np.clip(LEAST_TIME + PER_METRE * distance, SHORTEST, LONGEST))


def bridge(first: Source, second: Source, middle: tuple[int, int], seconds: float, earliest: int = 0) -> Bridge:
    """Blends from one take into another along their registration curve (Kovar and Gleicher 2003).

    Centred on a frame of each take, and as long as both allow. It leaves the first no sooner than `earliest`.
    """
    half = max(round(seconds * first.clip.fps / 2), 2)
    (start, stop), (begin, end) = (
        _span_at(source, frame) for source, frame in zip((first, second), middle, strict=True)
    )
    ours = max(middle[0] - half, start, earliest), min(middle[0] + half + 1, stop)
    theirs = max(middle[1] - 2 * half, begin), min(middle[1] + 2 * half + 1, end)
    alignment = finish(align(first.poses, second.poses, [middle], (ours, theirs)))
    if len(alignment.frames) < 4:
        raise MotionError("There is no room for a transition there. Choose frames further from the ends of the takes")
    registration = Registration.of([first, second], [alignment])
    share = ease(np.linspace(0, 1, len(registration) - 1))
    share = np.r_[share, 1]
    blend = Blend(registration, np.array([1 - share, share]), overhang=0)
    enter = min(round(blend.times[1, -1]), len(second) - 1)
    return Bridge(round(blend.times[0, 0]), enter, blend.clip(), blend.moves[1].at(-1), registration.mismatch)


def _span_at(source: Source, frame: int) -> tuple[int, int]:
    if found := [(start, stop) for start, stop in source.spans if start <= frame < stop]:
        return found[0]
    first, last = (source.clip.start + end for end in source.span)
    raise MotionError(
        f"Frame {source.clip.start + frame} is not in the take's motion, which runs from {first} to {last - 1}"
    )


def best_bridge(
    first: Source,
    second: Source,
    leave: int | None = None,
    enter: int | None = None,
    seconds: float | None = None,
    earliest: int = 0,
) -> Bridge:
    """Builds the transition with the least pose distance plus cost of the motion that it skips.

    Whatever the artist has not given is chosen for a close match that loses little of either take.
    """
    if leave is None and enter is None and not seconds and (way := _butt_joint(first, second)):
        return way
    longest = max(MOST_OF_TAKE * min(len(first), len(second)) / first.clip.fps, SHORTEST / 2)
    length = seconds or min(SHORTEST, longest)
    for _ in range(2):  # the place tells the length, which needs room
        rows = _candidates(first, leave, length, True, earliest)
        columns = _candidates(second, enter, length, False)
        distances = first.poses.at(rows[0]).grid(second.poses.at(columns[0]))
        row, column = np.unravel_index((distances + rows[1][:, None] + columns[1]).argmin(), distances.shape)
        length = seconds or min(max(length, length_for(float(distances[row, column]))), longest)
    return bridge(first, second, (int(rows[0][row]), int(columns[0][column])), length, earliest)


def with_room(sources: Sequence[Source], forced: Sequence[bool]) -> list[Source]:
    """Repeats each short loop that a blend leads into or out of. `forced` marks the joins that must be blends."""
    joins = zip(pairwise(sources), forced, strict=True)
    blended = [False, *(must or _butt_joint(*pair) is None for pair, must in joins), False]
    clips = [
        unrolled(source.clip, source.body, ROOM) if any(sides) else source.clip
        for source, sides in zip(sources, pairwise(blended), strict=True)
    ]
    return [
        own if clip is own.clip else Source(clip, own.body, own.metric)
        for own, clip in zip(sources, clips, strict=True)
    ]


def _butt_joint(first: Source, second: Source) -> Bridge | None:
    """Clips that were made to meet need no blend: one ends on the pose that the next starts on, at much its pace."""
    leave, enter = first.span[1] - 1, second.span[0]
    last = first.clip.cut(leave, leave + 1)
    distance, move = align_poses(second.clip.cut(enter, enter + 1), last, first.body)
    if distance > SAME:
        return None
    steps = [
        np.diff(clip.pose.positions[:, first.body.root_bone :], axis=0)[0]
        for clip in (first.clip.cut(leave - 1, leave + 1), move.applied(second.clip.cut(enter, enter + 2), 0))
    ]
    kink, pace = (np.linalg.norm(step, axis=-1).mean() for step in (steps[1] - steps[0], steps[0]))
    return Bridge(leave, enter, last, move, distance) if kink < pace + CALM * first.body.size / last.fps else None


def _candidates(
    source: Source, given: int | None, seconds: float, at_end: bool, earliest: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Frames for the middle of a transition, and what each costs in lost motion."""
    if given is not None:
        _span_at(source, given)
        if given < (earliest + 2 if earliest else 0):
            raise MotionError(f"Frame {source.clip.start + given} comes before the transition into that take has ended")
        return np.array([given], float), np.zeros(1)
    fps, (start, stop) = source.clip.fps, source.spans[-1 if at_end else 0]
    start = min(max(start, earliest), stop - 1)
    margin = min(0.6 * seconds * fps + 1, (stop - 1 - start) / (2 if earliest else 3))
    lost = np.arange(0, min(stop - 1 - start - 2 * margin, SEARCHED * fps) + 1e-6, max(fps / 60, 1))
    frames = np.round(stop - 1 - margin - lost if at_end else start + margin + lost)
    return frames, PER_SECOND * lost / fps + PER_TAKE * (lost / (stop - start)) ** 2


def chained(sources: Sequence[Source], bridges: Sequence[Bridge], start: int = 0, stop: int | None = None) -> Clip:
    """Joins takes by their bridges, from a frame of the first to one of the last. It is yet to be planted."""
    bone, move, parts = min(source.placing.bone for source in sources), PlanarTransform.none(), []
    for source, way in zip(sources, bridges, strict=False):
        if way.leave > start:
            parts.append(move.applied(source.clip.cut(start, way.leave), bone))
        parts.append(move.applied(way.clip.cut(max(start - way.leave, 0), len(way.clip)), bone))
        move, start = way.move.then(move), way.enter + 1
    if start < (stop := stop or len(sources[-1])):
        parts.append(move.applied(sources[-1].clip.cut(start, stop), bone))
    return concatenated(parts)
