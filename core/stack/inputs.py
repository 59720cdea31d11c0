"""Other takes as the inputs of an edit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..blend.source import Source
from ..body import Body
from ..clip import Clip
from ..compare.poses import Metric
from ..edit.scope import frame_of
from ..edit.travel import is_in_place, with_travel
from ..errors import MotionError, check_frame
from ..feet.detection import with_contacts
from .edit import Edited, Planting


@dataclass(frozen=True)
class OtherTake:
    """A take on the edited one's skeleton and at its rate. `frames` are its own, which may be at another rate.

    `matches` pairs frames of the timeline with those of its own that they must meet.
    """

    name: str
    clip: Clip
    frames: range
    matches: Sequence[tuple[int, int]] = ()

    def frame_of(self, frame: int) -> int:
        """Converts one of its own frames to one of the clip's."""
        if len(self.frames) < 2:
            return 0
        check_frame(frame, self.frames, f'"{self.name}"')
        return round((frame - self.frames.start) * (len(self.clip) - 1) / (len(self.frames) - 1))

    def frame_pairs(self, own: Clip) -> list[tuple[int, int]]:
        """Converts the matches to frames of the two clips."""
        return [(frame_of(own, ours), self.frame_of(theirs)) for ours, theirs in self.matches]


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Sees to it that an error in the block says which take it is about."""
    try:
        yield
    except MotionError as error:
        raise MotionError(str(error) if name in str(error) else f'"{name}": {error}') from None


class Mixer:
    """Takes that are ready to combine. Walks in place get their travel meanwhile; the result is as the first was."""

    def __init__(self, first: Clip, others: Sequence[OtherTake], body: Body, metric: str = "POINTS") -> None:
        self.body, self.metric = body, Metric[metric]
        first = with_contacts(first, body)
        self.is_in_place = is_in_place(first)
        self.sources = [self._source(first)]
        for other in others:
            with naming(other.name):
                self.sources.append(self._source(with_contacts(other.clip, body)))

    def _source(self, clip: Clip) -> Source:
        return Source(with_travel(clip, self.body) if is_in_place(clip) else clip, self.body, self.metric)

    def edited(self, clip: Clip, times: np.ndarray, summary: str, *warnings: str) -> Edited:
        """Wraps new motion that is yet to be planted. `times` are those of the first take on each of its frames."""
        frames = np.round(times).astype(int).clip(0, len(self.sources[0]) - 1)
        warnings = tuple(filter(None, warnings))
        return Edited(clip, summary, Planting.ALL, frames=frames, warnings=warnings, in_place=self.is_in_place)
