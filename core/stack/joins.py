"""Edits of how a take begins and ends: transitions, sequences, loops and shared poses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..blend.end_poses import with_end_pose
from ..blend.loops import close_loop, find_cycle
from ..blend.transitions import Bridge, best_bridge, chained, with_room
from ..body import Body
from ..clip import Clip, Marker
from ..compare.poses import likeness
from ..edit.scope import frame_of
from ..edit.travel import in_place
from ..errors import MotionError
from ..feet.planting import plant
from ..limits import MOST_FRAMES, check_length
from ..wording import counted
from ..work import Work, stage
from .edit import BodyEdit, Edited, Planting, ScopedEdit
from .inputs import Mixer, OtherTake, naming
from .reports import match_note, match_warning, planting_report

SPARE = 1.1  # times the time that it has to reach its poses, which a take must last so that some of it is left


@dataclass(frozen=True)
class Transition(BodyEdit):
    """Goes on into another take. Where to `leave` and `enter`, and the `length` in seconds, are found if not given."""

    other: OtherTake
    leave: int | None = None
    enter: int | None = None
    length: float = 0.0
    metric: str = "POINTS"

    @property
    def is_forced(self) -> bool:
        """Tells whether the artist has asked for a blend, even between takes that meet without one."""
        return self.leave is not None or self.enter is not None or self.length > 0

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        mixer = Mixer(clip, [self.other], body, self.metric)
        yield 0.5
        leave = None if self.leave is None else frame_of(clip, self.leave)
        enter = None if self.enter is None else self.other.frame_of(self.enter)
        own, other = with_room(mixer.sources, [self.is_forced])
        way = best_bridge(own, other, leave, enter, self.length or None)
        result = chained([own, other], [way])
        first, times = result.start + way.leave, np.arange(len(result)).clip(max=way.leave + len(way.clip))
        summary = f'Into "{self.other.name}" over frames {first} to {first + len(way.clip) - 1}'
        return mixer.edited(result, times, f"{summary}, {match_note(way.distance)}", match_warning(way.distance))


@dataclass(frozen=True)
class ChainTakes(BodyEdit):
    """Replaces the take by `first` and those that its `transitions` lead into, with a marker at each."""

    first: OtherTake
    transitions: Sequence[Transition]
    metric: str = "POINTS"
    most_frames: int = MOST_FRAMES

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        takes = [self.first, *(step.other for step in self.transitions)]
        with naming(self.first.name):
            mixer = Mixer(self.first.clip, takes[1:], body, self.metric)
        sources = with_room(mixer.sources, [step.is_forced for step in self.transitions])
        ways, warnings = list[Bridge](), []
        markers, frames = [Marker(0, self.first.name)], 0
        for before, step, pair in zip(takes, self.transitions, pairwise(sources), strict=False):
            names, earliest = f'"{before.name}" and "{step.other.name}"', ways[-1].enter + 1 if ways else 0
            try:
                leave = None if step.leave is None else before.frame_of(step.leave)
                enter = None if step.enter is None else step.other.frame_of(step.enter)
                ways.append(way := best_bridge(*pair, leave, enter, step.length or None, earliest))
            except MotionError as error:
                raise MotionError(f"Between {names}: {error}") from None
            frames += way.leave - earliest + len(way.clip)
            markers.append(Marker(frames - len(way.clip) // 2, step.other.name))
            warnings.append(match_warning(way.distance, names))
            yield len(ways) / len(takes)
        check_length(frames + len(sources[-1]) - ways[-1].enter, self.most_frames)
        result, worst = chained(sources, ways), match_note(max(way.distance for way in ways))
        result = replace(result, markers=tuple(sorted({*result.markers, *markers})))
        summary = f"{counted(len(takes), 'take')} in {counted(len(result), 'frame')}, at worst {worst}"
        return mixer.edited(result, np.zeros(len(result)), summary, *warnings)


@dataclass(frozen=True)
class MakeLoop(BodyEdit, ScopedEdit):
    """Closes the range, or else the best cycle. The `travel` is AUTO, STRAIGHT or IN_PLACE."""

    travel: str = "AUTO"
    repeats: int = 1
    is_cyclic: bool = False  # its curves are to repeat for ever, which they can with an offset but not with a turn
    most_frames: int = MOST_FRAMES

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        mixer = Mixer(clip, [], body)
        source, scope = mixer.sources[0], self.scope(clip)
        first, last = max(scope.start, source.span[0]), min(scope.stop, source.span[1]) - 1
        if self.frame_start == self.frame_end:
            first, last = find_cycle(source)
        stays = self.travel == "IN_PLACE" or (self.travel == "AUTO" and mixer.is_in_place)
        is_straight = self.travel == "STRAIGHT" or (self.is_cyclic and not stays)
        loop = close_loop(source, first, last, is_straight or None)
        check_length(self.repeats * (last - first) + 1, self.most_frames)
        # It is planted here, so that all its repeats are the same.
        loop = yield from loop.planted()
        figures, gap = planting_report(loop.repeated(2), body).figures, f"{100 * loop.distance:.0f} cm"
        result = (loop.in_place() if stays else loop).repeated(self.repeats)
        summary = f"Looped frames {clip.start + first} to {clip.start + last}, {counted(self.repeats, 'time')}"
        if loop.move.angle and not stays:
            summary += f", turning {np.degrees(float(loop.move.angle)):.0f}° each"
        summary += f"; a gap of {gap} closed"
        if figures["steps"]:
            summary += f", slide {figures['mean_slide_mm']:.1f} mm"
        warning = f"The ends of the range were {gap} apart, so the whole cycle had to change"
        warnings = () if likeness(loop.distance) == "close" else (warning,)
        return Edited(result, summary, frames=first + np.arange(len(result)) % (last - first), warnings=warnings)


@dataclass(frozen=True)
class MatchPose(BodyEdit):
    """Reaches the pose of another take's `frame` within `length` seconds, `at` the START, the END or BOTH."""

    other: OtherTake
    frame: int = 1
    at: str = "BOTH"
    length: float = 0.8

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        mixer = Mixer(clip, [self.other], body)
        own, other = mixer.sources
        frame, furthest = max(self.other.frame_of(self.frame), other.span[0]), 0.0
        # Planting comes first, since it would take the ends off the pose.
        clip = yield from stage(plant(own.clip.cut(*own.span), body), 0, 0.8)
        ends = ("START", "END") if self.at == "BOTH" else (self.at,)
        for end in ends:
            seconds = min(self.length, len(clip) / clip.fps / (SPARE * len(ends)))
            work = with_end_pose(clip, body, other.clip, frame, seconds, end == "START")
            clip, distance = yield from stage(work, 0.8, 1)
            furthest = max(furthest, distance)
        report, times = planting_report(clip, body), np.linspace(own.span[0], own.span[1] - 1, len(clip))
        summary = f"Met the pose from {100 * furthest:.0f} cm away, in {counted(len(clip), 'frame')}; {report.summary}"
        warnings = match_warning(furthest, "The take and the pose"), *report.warnings
        edited = mixer.edited(in_place(clip, body) if mixer.is_in_place else clip, times, summary, *warnings)
        return replace(edited, planting=Planting.LEAVE)
