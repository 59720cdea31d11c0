"""Edits that lay other takes beside a take: blending with them, and keeping time with one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blend.blending import Blend
from ..blend.layers import Layer
from ..blend.looped import one_cycle, repeats_of
from ..blend.loops import NoCycleError, close_loop, find_cycle
from ..blend.registration import Registration, register, side_by_side
from ..blend.source import Source
from ..body import Body
from ..clip import Clip
from ..compare.alignment import align
from ..edit.scope import Scope
from ..errors import MotionError
from ..timing.resampling import retime
from ..timing.time_map import TimeMap
from ..wording import counted
from ..work import Work
from .edit import BodyEdit, Edited, bone_mask
from .inputs import Mixer, OtherTake
from .reports import match_note, match_warning

LEAST_TRAVEL = 0.8  # metres on a person; a take that gets less far has no steps to match
FADE = 0.3  # seconds over which keyed weights come in where the overlap begins


@dataclass(frozen=True)
class Mix:
    """Takes that are ready to be blended by any weights. It has a `period` if the first is a loop, and repeated."""

    mixer: Mixer
    registration: Registration
    bones: np.ndarray | None
    is_repeated: bool
    period: int = 0

    @property
    def is_layer(self) -> bool:
        """Tells whether the hips are left out, so that the first take keeps its timing and travel."""
        return self.bones is not None and not self.bones[self.mixer.body.anatomy.hips]

    def blend(self, weights: np.ndarray) -> Blend | Layer:
        """Blends by the others' weights, (others, 1) or (others, frames of the first). The rest is the first's."""
        frames, body = self.registration.times[0].astype(int), self.mixer.body
        if weights.shape[1] > 1:
            # Keys that ask for the first take alone before the overlap, or after it, get it.
            own, is_alone = self.registration.sources[0].clip, np.abs(weights).sum(axis=0) == 0
            start = frames[0] + 1 if is_alone[0] and frames[0] > 0 else 0
            stop = frames[-1] if is_alone[-1] and frames[-1] + 1 < len(own) else len(own)
            weights = (weights * Scope(int(start), int(stop), easing=FADE).weights(own))[:, frames]
        weights = np.vstack([1 - weights.sum(axis=0), weights])
        if self.bones is not None and self.is_layer:
            return Layer(self.registration, weights, self.bones)
        bones = None if self.bones is None else self.bones | body.skeleton.tree.below[:, body.anatomy.hips]
        overhang = np.r_[np.inf, np.full(len(weights) - 1, 0 if self.is_repeated else np.inf)]
        return Blend(self.registration, weights, bones, overhang)


@dataclass(frozen=True)
class BlendTakes(BodyEdit):
    """Blends with `others` by `weights`, as `Mix.blend` takes them.

    The `timing` is IN_STEP, AS_IS from the frame `start`, or AUTO. To `repeat`, shorter takes are looped.
    """

    others: Sequence[OtherTake]
    weights: np.ndarray
    bones: frozenset[str] | None = None
    metric: str = "POINTS"
    timing: str = "AUTO"
    start: int = 1
    repeat: bool = False

    def mix(self, clip: Clip, body: Body, is_steady: bool = False) -> Work[Mix]:
        """Registers the takes. With weights that are steady, a loop is matched in the middle of its repeats."""
        mixer, bones = Mixer(clip, self.others, body, self.metric), bone_mask(clip, self.bones)
        sources, pairs = list(mixer.sources), {}
        for number, other in enumerate(self.others, start=1):
            if other.matches:
                pairs[number] = other.frame_pairs(clip)
            elif self.repeat:
                sources[number] = _repeated(sources[number], len(clip), other.name)
        is_layer = bones is not None and not bones[body.anatomy.hips]
        has_steps = all(np.ptp(source.places, axis=0).max() > LEAST_TRAVEL * body.size for source in sources)
        if self.timing == "AS_IS" or (self.timing == "AUTO" and is_layer and not (has_steps or pairs)):
            return Mix(mixer, side_by_side(sources, max(self.start - clip.start, 0)), bones, self.repeat)
        if is_steady and clip.cycle and not pairs:
            registration, period = (yield from register(repeats_of(sources))), len(clip) - 1
            if np.ptp(registration.times[0]) >= period:
                return Mix(mixer, registration, bones, self.repeat, period)
        return Mix(mixer, (yield from register(sources, pairs)), bones, self.repeat)

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        mix = yield from self.mix(clip, body, is_steady=self.weights.shape[1] == 1)
        blend, distance = mix.blend(self.weights), mix.registration.mismatch
        result, times = blend.clip(), blend.times[0]
        if mix.period:
            result, times = one_cycle(Source(result, body), times, mix.period)
            result = replace(result, start=clip.start)
        elif mix.is_layer:
            result = result.closed_like(mix.registration.sources[0].clip)
        first, last = (0, mix.period) if mix.period else mix.registration.times[0, [0, -1]].astype(int)
        summary = f"Blended frames {clip.start + first} to {clip.start + last} into {counted(len(result), 'frame')}"
        if mix.is_layer:
            return mix.mixer.edited(result, times, summary)
        return mix.mixer.edited(result, times, f"{summary}, {match_note(distance)}", match_warning(distance))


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


@dataclass(frozen=True)
class MatchTiming(BodyEdit):
    """Retimes the take so that its moments fall on the same frames as another's."""

    other: OtherTake
    metric: str = "POINTS"

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        mixer = Mixer(clip, [self.other], body, self.metric)
        (own, other), pairs = mixer.sources, [pair[::-1] for pair in self.other.frame_pairs(clip)]
        frames, times, distances = yield from align(other.poses, own.poses, pairs, (other.span, own.span))
        # What has no match keeps its own speed.
        lead, tail = np.arange(-int(times[0]), 0), np.arange(1, int(len(own) - 1 - times[-1]) + 1)
        times = np.r_[times[0] + lead, times, times[-1] + tail]
        if own.clip.cycle:  # which must begin and end on its own ends
            times = (times - times[0]) * (len(own) - 1) / np.ptp(times)
        result = replace(retime(own.clip, TimeMap(times)), start=other.clip.start + int(frames[0]) - len(lead))
        distance = float(distances.mean())
        summary = f'{counted(len(frames), "frame")} in step with "{self.other.name}", {match_note(distance)}'
        return mixer.edited(result, times, summary, match_warning(distance))
