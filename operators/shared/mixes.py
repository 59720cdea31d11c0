"""What the tools that combine takes share: opening them side by side, and finishing the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.blend.blending import Blend
from ...core.blend.layers import Layer
from ...core.blend.looped import one_cycle, planted_whole, repeats_of
from ...core.blend.loops import NoCycleError, close_loop, find_cycle
from ...core.blend.registration import Registration, register, side_by_side
from ...core.blend.source import Source
from ...core.clip import Clip
from ...core.compare.poses import Metric
from ...core.edit.scope import Scope, frame_of
from ...core.edit.travel import in_place, is_in_place, with_travel
from ...core.errors import MotionError
from ...core.feet.detection import with_contacts
from ...core.stack.reports import Report, planting_report
from ...core.work import Work, stage
from ..bridge.takes import edits, other_takes
from ..bridge.takes.takes import Take

Matches = Sequence[tuple[int, int]]


class Mixer:
    """A rig's take, and any others on its body. Walks in place get their travel while they are combined."""

    def __init__(self, take: Take, metric: str = "POINTS") -> None:
        self.take, self.body, self.metric = take, take.known_body, Metric[metric]
        self.is_in_place: bool | None = None  # as the first take that is opened

    def own(self) -> Source:
        return self._source(self.take.clip)

    def other(self, action: Any) -> Work[Source]:
        try:
            return self._source((yield from other_takes.clip_for(self.take, action)))
        except MotionError as error:
            raise MotionError(str(error) if action.name in str(error) else f'"{action.name}": {error}') from None

    def _source(self, clip: Clip) -> Source:
        clip = with_contacts(clip, self.body)
        if self.is_in_place is None:
            self.is_in_place = is_in_place(clip)
        return Source(with_travel(clip, self.body) if is_in_place(clip) else clip, self.body, self.metric)

    def placed(self, clip: Clip) -> Clip:
        return in_place(clip, self.body) if self.is_in_place else clip

    def planted(self, clip: Clip) -> Work[tuple[Clip, Report]]:
        clip = yield from planted_whole(clip, self.body)
        return self.placed(clip), planting_report(clip, self.body)

    def commit(self, clip: Clip, times: np.ndarray) -> Work[None]:
        """`times` are those of the rig's own take on each new frame; controls that move no joint follow them."""
        return self.take.commit(clip, np.round(times).astype(int).clip(0, len(self.take.clip) - 1))

    def frame_pairs(self, action: Any, other: Source, matches: Matches) -> list[tuple[int, int]]:
        own = self.take.clip
        return [(frame_of(own, ours), other_takes.frame_of(action, other.clip, theirs)) for ours, theirs in matches]


@dataclass
class Mix:
    """Takes that are ready to be blended by any weights."""

    mixer: Mixer
    registration: Registration
    bones: np.ndarray | None
    is_repeated: bool
    period: int = 0

    @classmethod
    def open(
        cls, take: Take, others: Sequence[tuple[Any, Matches]], options: Any, is_steady: bool = False
    ) -> Work["Mix"]:
        """With weights that are steady, a loop is matched in the middle of its repeats, whose `period` is then set."""
        mixer = Mixer(take, options.metric)
        sources, pairs = [mixer.own()], {}
        bones = edits.selected_bones(take.rig) if options.only_selected else None
        for number, (action, matches) in enumerate(others, start=1):
            source = yield from stage(mixer.other(action), 0.7 * (number - 1) / len(others), 0.7 * number / len(others))
            pairs[number] = mixer.frame_pairs(action, source, matches)
            sources.append(
                _repeated(source, len(sources[0]), action.name) if options.repeat and not matches else source
            )
        is_layer = bones is not None and not bones[mixer.body.anatomy.hips]
        has_steps = all(np.ptp(source.places, axis=0).max() > 0.8 * mixer.body.size for source in sources)
        if options.timing == "AS_IS" or (
            options.timing == "AUTO" and is_layer and not (has_steps or any(pairs.values()))
        ):
            return cls(mixer, side_by_side(sources, max(options.start - take.clip.start, 0)), bones, options.repeat)
        if is_steady and take.clip.cycle and not any(pairs.values()):
            period = len(take.clip) - 1
            registration = yield from stage(register(repeats_of(sources)), 0.7, 0.9)
            if np.ptp(registration.times[0]) >= period:
                return cls(mixer, registration, bones, options.repeat, period)
        return cls(mixer, (yield from stage(register(sources, pairs), 0.7, 1)), bones, options.repeat)

    def result(self, weights: np.ndarray) -> Work[tuple[Clip, np.ndarray, Report]]:
        """Plants the blend. Returns it with the time in the rig's own take of each frame, and a report."""
        blend, take = self.blend(weights), self.mixer.take
        clip, times = blend.clip(), blend.times[0]
        if self.period:
            clip, times = one_cycle(Source(clip, self.mixer.body), times, self.period)
            clip = replace(clip, start=take.clip.start)
        elif self.is_layer:
            clip = clip.closed_like(self.registration.sources[0].clip)
        clip, report = yield from self.mixer.planted(clip)
        return clip, times, report

    @property
    def is_layer(self) -> bool:
        return self.bones is not None and not self.bones[self.mixer.body.anatomy.hips]

    def blend(self, weights: np.ndarray) -> Blend | Layer:
        """From the other takes' weights, (others, 1) or (others, frames of the rig's take). The rest is its own."""
        frames = self.registration.times[0].astype(int)
        if weights.shape[1] > 1:
            # Keys that ask for the rig's take alone before the overlap, or after it, get it.
            own, is_alone = self.registration.sources[0].clip, np.abs(weights).sum(axis=0) == 0
            start, stop = frames[0] * is_alone[0], frames[-1] + 1 if is_alone[-1] else len(own)
            fade = Scope(int(start and start + 1), int(stop - (stop < len(own))), easing=0.3).weights(own)
            weights = (weights * fade)[:, frames]
        weights = np.vstack([1 - weights.sum(axis=0), weights])
        if self.bones is not None and self.is_layer:
            return Layer(self.registration, weights, self.bones)
        bones = (
            None
            if self.bones is None
            else self.bones | self.mixer.body.skeleton.tree.below[:, self.mixer.body.anatomy.hips]
        )
        return Blend(
            self.registration,
            weights,
            bones,
            np.r_[np.inf, np.full(len(weights) - 1, 0 if self.is_repeated else np.inf)],
        )


def _repeated(source: Source, frames: int, name: str) -> Source:
    """Twice as long as needed, since its steps may be slower."""
    if len(source) >= 2 * frames:
        return source
    try:
        loop = close_loop(source, *find_cycle(source))
    except NoCycleError:
        raise MotionError(f'"{name}" has no cycle to repeat. Switch Repeat to Fit off') from None
    clip = replace(loop.repeated(2 * frames // (len(loop.clip) - 1) + 2), markers=())
    return Source(clip, source.body, source.metric)
