"""The moments of a library at which a graph can make a choice."""

from functools import cached_property

import numpy as np

from ..library.library import Library
from ..library.profiles import Profile

RATE = 15.0  # nodes a second
CRAWL, MOVING = 0.15, 0.2  # m/s on a person: a slower body heads the way that it faces; a faster one is on its way


def wrapped(angles: np.ndarray | float) -> np.ndarray:
    """Wraps angles to the range from -pi to pi."""
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi


class Nodes:
    """The graph's nodes: one every `step` frames of unbroken motion.

    Arrays have a row for each, and lengths are on a person. `first` and `last` are the nodes at the ends of each one's
    span, and `ages` count from the first. `facings` are angles from X, and `drifts` lie between them and the way that
    the body goes. It keeps no take's motion, so it can outlast its library.
    """

    def __init__(self, library: Library) -> None:
        self.fps, self.step = library.fps, max(round(library.fps / RATE), 1)
        self.profiles: list[Profile] = [entry.profile for entry in library]
        spans = [
            (take, np.arange(start, stop, self.step))
            for take, profile in enumerate(self.profiles)
            for start, stop in profile.spans
        ]
        counts = np.array([len(frames) for _, frames in spans])
        self.takes = np.repeat([take for take, _ in spans], counts)
        self.frames = np.concatenate([frames for _, frames in spans])
        self.last = np.repeat(np.cumsum(counts) - 1, counts)
        self.first = self.last + 1 - np.repeat(counts, counts)
        self.ages, self.has_next = np.arange(len(self)) - self.first, np.arange(len(self)) < self.last
        self._starts, self._tables = np.cumsum([0, *map(len, self.profiles)]), dict[str, np.ndarray]()
        self.places, self.facings = self.at("places"), self.at("headings") - np.pi / 2
        pace = self.at("velocities") * np.exp(-1j * self.facings)
        self.speeds, self.drifts = np.abs(pace), np.angle(pace + CRAWL * np.exp(-((np.abs(pace) / CRAWL / 3) ** 2)))
        rows = self._starts[self.takes] + self.frames
        names = sorted({label.name for entry in library for label in entry.labels})
        self.labels = {name: np.concatenate([entry.mask(name) for entry in library])[rows] for name in names}

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def seconds(self) -> float:
        """Returns the time from one node to the next."""
        return self.step / self.fps

    @cached_property
    def standing(self) -> np.ndarray:
        """Masks the nodes at which the body is still, with all its feet down."""
        return (self.speeds < CRAWL) & (self.at("depths").min(axis=1) > 0)

    @cached_property
    def footing(self) -> np.ndarray:
        """Returns the seconds that the firmest foot is inside its contact, which are above 0 while any is down."""
        return self.at("depths").max(axis=1)

    def at(self, name: str, nodes: np.ndarray | slice = slice(None), frames: np.ndarray | None = None) -> np.ndarray:
        """Returns one of the profiles' arrays, at some nodes or on other frames of their takes."""
        if name not in self._tables:
            self._tables[name] = np.concatenate([getattr(profile, name) for profile in self.profiles])
        return self._tables[name][self._starts[self.takes[nodes]] + (self.frames[nodes] if frames is None else frames)]

    def of_take(self, take: int) -> slice:
        """Returns the nodes of a take."""
        return slice(*np.searchsorted(self.takes, [take, take + 1]))

    def nearest(self, take: int, frame: float) -> int:
        """Returns the node that is nearest to a frame of a take."""
        own = self.of_take(take)
        return own.start + int(np.abs(self.frames[own] - frame).argmin())
