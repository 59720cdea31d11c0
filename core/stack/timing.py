"""Edits that change when things happen, or which frames there are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..edit.cutting import remove_span
from ..edit.scope import Scope, with_bones_of
from ..errors import MotionError
from ..limits import MOST_FRAMES, check_length
from ..timing.resampling import delayed, retime_keeping_loop, reverse
from ..timing.time_map import TimeMap
from ..wording import counted
from ..work import Work
from .edit import Edited, Planting, ScopedEdit


@dataclass(frozen=True, kw_only=True)
class TimeEdit(ScopedEdit):
    """Plays a take by a time map. The whole body gets new frames; some bones alone stay within the take's own."""

    most_frames: int = MOST_FRAMES

    def time_map(self, clip: Clip, scope: Scope) -> TimeMap:
        """Builds the map from new frames to old."""
        raise NotImplementedError

    def apply(self, clip: Clip, body: Body | None) -> Work[Edited]:
        yield 0
        scope = self.scope(clip)
        time = self.time_map(clip, scope)
        check_length(len(time), self.most_frames)
        result, time = retime_keeping_loop(clip, time)
        if scope.bones is not None:
            held = result.poses(np.minimum(np.arange(len(clip)), len(result) - 1))
            summary = f"Retimed {counted(int(scope.bones.sum()), 'bone')}"
            return Edited(with_bones_of(clip, held, scope.bones), summary, self.planting)
        edited = Edited(result, f"{len(clip):,} frames to {len(result):,}", frames=time.old.round().astype(int))
        # Between frames, joint angles do not keep a foot quite still.
        if len(changed := np.flatnonzero(np.abs(time.speeds - 1) > 1e-6)):
            return replace(edited, planting=self.planting, scope=Scope(int(changed[0]), int(changed[-1]) + 1))
        return edited


@dataclass(frozen=True)
class ChangeSpeed(TimeEdit):
    """Plays the take `speed` times as fast."""

    speed: float

    def time_map(self, clip: Clip, scope: Scope) -> TimeMap:
        return TimeMap.in_part(scope.weights(clip), self.speed)


@dataclass(frozen=True)
class Stretch(TimeEdit):
    """Makes the range last `length` frames."""

    length: int

    def time_map(self, clip: Clip, scope: Scope) -> TimeMap:
        if self.length < 2:
            raise MotionError("The length must be at least 2 frames")
        return TimeMap.stretched(scope.weights(clip), len(clip) - scope.frames + self.length)


@dataclass(frozen=True)
class SpeedCurve(TimeEdit):
    """Varies the speed by evenly spaced `heights`: 1 is `fastest` times as fast, and 0 as many times slower."""

    heights: Sequence[float]
    fastest: float

    def time_map(self, clip: Clip, scope: Scope) -> TimeMap:
        shares = (np.arange(len(clip)) - scope.start) / max(scope.frames - 1, 1)
        heights = np.interp(shares, np.linspace(0, 1, len(self.heights)), self.heights)
        return TimeMap.from_speeds(self.fastest ** ((2 * heights - 1) * scope.weights(clip)))


@dataclass(frozen=True)
class WarpTime(TimeEdit):
    """Moves the first frame of each pair to the second, on the timeline. The ends of a range stay where they are."""

    pairs: Sequence[tuple[int, int]]
    smooth: bool = True

    def time_map(self, clip: Clip, scope: Scope) -> TimeMap:
        pairs = list(self.pairs)
        if pairs and not scope.covers(clip):
            pairs += [(clip.start + frame,) * 2 for frame in (scope.start, scope.stop - 1)]
        return TimeMap.through(len(clip), pairs, self.smooth, clip.start)


@dataclass(frozen=True)
class ChangeFrameRate(TimeEdit):
    """Gives a take that was captured at `old_fps` another number of frames a second, at the same speed."""

    old_fps: float
    fps: float

    def time_map(self, clip: Clip, scope: Scope) -> TimeMap:
        return TimeMap.steady(len(clip), self.old_fps / self.fps)

    def apply(self, clip: Clip, body: Body | None) -> Work[Edited]:
        edited = yield from super().apply(clip, body)
        summary = f"{self.old_fps:.5g} fps to {self.fps:.5g}: {edited.summary}"
        return replace(edited, clip=replace(edited.clip, fps=self.fps), summary=summary)


@dataclass(frozen=True)
class Shift(ScopedEdit):
    """Moves the take some `frames` later. Some bones, or a range, lag within the take's own frames."""

    frames: int

    def apply(self, clip: Clip, body: Body | None) -> Work[Edited]:
        yield 0
        scope, summary = self.scope(clip), f"Shifted by {counted(self.frames, 'frame')}"
        if scope.bones is None and scope.covers(clip):
            return Edited(replace(clip, start=clip.start + self.frames), summary, is_shift=True)
        late = with_bones_of(clip, delayed(clip, self.frames), scope.bones)
        return Edited(scope.applied(clip, late), summary, self.planting, scope)


class Reverse(ScopedEdit):
    """Plays the range backward."""

    def apply(self, clip: Clip, body: Body | None) -> Work[Edited]:
        yield 0
        scope = self.scope(clip)
        result, summary = reverse(clip, scope.start, scope.stop), f"Reversed {counted(scope.frames, 'frame')}"
        if scope.bones is not None:
            return Edited(scope.applied(clip, with_bones_of(clip, result, scope.bones)), summary, self.planting, scope)
        frames = np.r_[: scope.start, scope.stop - 1 : scope.start - 1 : -1, scope.stop : len(clip)]
        planting = Planting.LEAVE if scope.covers(clip) else self.planting
        return Edited(scope.applied(clip, result), summary, planting, scope, frames)


class Trim(ScopedEdit):
    """Keeps the range, and drops the rest."""

    def apply(self, clip: Clip, body: Body | None) -> Work[Edited]:
        yield 0
        scope = self.scope(clip)
        summary = f"Kept {scope.frames:,} of {len(clip):,} frames"
        return Edited(clip.cut(scope.start, scope.stop), summary, frames=np.arange(scope.start, scope.stop))


@dataclass(frozen=True)
class RemoveSpan(ScopedEdit):
    """Takes the range out. The two sides meet over `blend` seconds."""

    blend: float = 0.3

    def apply(self, clip: Clip, body: Body | None) -> Work[Edited]:
        yield 0
        scope = self.scope(clip)
        result, joined = remove_span(clip, body, scope.start, scope.stop, self.blend)
        summary, frames = f"Removed {counted(scope.frames, 'frame')}", np.r_[: scope.start, scope.stop : len(clip)]
        return Edited(result, summary, self.planting, frames=frames, undisturbed=joined)
