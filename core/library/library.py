"""Many takes at one frame rate: each ready to search, and on demand ready to blend with any other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..blend.source import Source
from ..clip import Clip
from ..compare.poses import Metric, Poses
from ..errors import MotionError
from ..work import Work, finish, stage
from .labels import Label, suggested
from .memory import ClipCache
from .performer import Performer
from .profiles import Motion, Profile

MOST_FRAMES, MOST_BYTES = 1_200_000, 300e6  # of all takes in use; of the clips that are kept at hand
LONG, CONTEXT = 30.0, 1.5  # seconds: of a take that is not retargeted whole; around an excerpt of it


@dataclass(frozen=True, eq=False)
class Entry:
    """A take. Its frames count from 0 at the library's rate; `key` changes whenever its motion does.

    In the take's own numbering, frame 0 is `first`, and each frame is `step` later. `read` gives it as it was made.
    `uid` is how whoever keeps the library knows it.
    """

    key: str
    name: str
    profile: Profile
    read: Callable[[], Work[Motion]]
    labels: Sequence[Label] = ()
    is_mirrored: bool = False
    first: int = 1
    step: float = 1.0
    uid: int = 0

    def __len__(self) -> int:
        return len(self.profile)

    @property
    def seconds(self) -> float:
        """Returns how long it lasts."""
        return len(self) / self.profile.fps

    @property
    def poses(self) -> Poses:
        """Returns its features by joint places, on a person of standard build. `Library.poses` has either metric."""
        return self.profile.poses[Metric.POINTS]

    def own_frame(self, frame: float) -> int:
        """Converts a frame to the take's own numbering."""
        return round(self.first + frame * self.step)

    def frame_at(self, own_frame: float) -> int:
        """Converts a frame from the take's own numbering, to the nearest that it has."""
        return min(max(round((own_frame - self.first) / self.step), 0), len(self) - 1)

    def mask(self, label: str) -> np.ndarray:
        """Masks the frames that have a label."""
        mask = np.zeros(len(self), bool)
        for name, start, stop in self.labels:
            mask[start:stop] |= name == label
        return mask


@dataclass(frozen=True, eq=False)
class Library:
    """The takes that are in use.

    `left_out` has the name of each take that cannot be used, with the reason.
    """

    entries: Sequence[Entry]
    fps: float
    performer: Performer | None = None
    left_out: Sequence[tuple[str, str]] = ()
    memory: ClipCache = field(default_factory=lambda: ClipCache(MOST_BYTES))

    @classmethod
    def of(cls, takes: Mapping[str, Motion], fps: float, performer: Performer | None = None) -> "Library":
        """Makes a library of takes in memory, with the labels that they suggest."""

        def entry(name: str, motion: Motion) -> Entry:
            def read() -> Work[Motion]:
                yield 0
                return motion

            profile = Profile.of(ready := finish(motion.prepare(fps)))
            return Entry(name, name, profile, read, suggested(profile), False, ready.clip.start, motion.clip.fps / fps)

        return cls([entry(*pair) for pair in takes.items()], fps, performer)

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __getitem__(self, index: int) -> Entry:
        return self.entries[index]

    @property
    def known_performer(self) -> Performer:
        """Returns the performer, and refuses to go on without one."""
        if self.performer is None:
            raise MotionError("Select the rig that is to get the motion")
        return self.performer

    def motion(self, entry: Entry) -> Work[Motion]:
        """Returns a take on its own performer, with the entry's frames."""
        if (known := self.memory.get(entry.key)) is None:
            made = yield from stage(entry.read(), 0, 0.3)
            motion = yield from stage(made.prepare(self.fps, entry.is_mirrored), 0.3, 1)
            known = self.memory.keep(entry.key, motion, motion.clip)
        return known

    def poses(self, entry: Entry, metric: Metric) -> Work[Poses]:
        """Returns a take's pose features by a metric."""
        if metric not in entry.profile.poses:
            entry.profile.poses[metric] = Source(*(yield from self.motion(entry)), metric).poses
        return entry.profile.poses[metric]

    def source(self, entry: Entry, metric: Metric = Metric.POINTS) -> Work[Source]:
        """Returns a take on the library's performer and its floor, with the entry's frames."""
        performer = self.known_performer
        known = self.memory.get(key := (entry.key, performer.shape))
        if known is None:
            motion = yield from stage(self.motion(entry), 0, 0.2)
            clip = yield from stage(performer.perform(motion), 0.2, 1)
        elif not performer.is_home(known.clip):
            lift = np.array([0, 0, performer.body.floor - known.body.floor])
            clip = performer.housed(known.clip).moved(performer.body.root_bone, lift)
        elif known.metric is metric:
            return known
        else:
            clip = known.clip
        return self.memory.keep(key, Source(clip, performer.body, metric), clip)

    def excerpt(self, entry: Entry, start: int, stop: int) -> Work[Clip]:
        """Returns some frames of `source`. Of a long take, only those and a little more are put on the performer."""
        if len(entry) < LONG * self.fps:
            return (yield from self.source(entry)).clip.cut(start, stop)
        (clip, body), first = (yield from stage(self.motion(entry), 0, 0.2)), max(start - round(CONTEXT * self.fps), 0)
        part = Motion(clip.cut(first, min(stop + round(CONTEXT * self.fps), len(clip))), body)
        return (yield from stage(self.known_performer.perform(part), 0.2, 1)).cut(start - first, stop - first)
