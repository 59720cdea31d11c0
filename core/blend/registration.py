"""Registration curves (Kovar and Gleicher 2003): how two or more takes correspond, in time and on the floor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..compare.alignment import Alignment, align
from ..compare.poses import RATE
from ..errors import MotionError
from ..frames.smoothing import blurred
from ..work import Work, stage
from .source import Source

TURN_BLUR = 0.15  # seconds


@dataclass(frozen=True, eq=False)
class Registration:
    """How some takes correspond.

    Each table is (takes, moments), with a moment for each frame of the first take that all the others match.
    `times` are frames of each take, `turns` lay the first take on each, and `distances` say how well it then fits.
    """

    sources: Sequence[Source]
    times: np.ndarray
    turns: np.ndarray
    distances: np.ndarray

    def __len__(self) -> int:
        return self.times.shape[1]

    @property
    def mismatch(self) -> float:
        """Gives the mean distance of the take that fits worst."""
        return float(self.distances.mean(axis=1).max())

    @classmethod
    def of(cls, sources: Sequence[Source], alignments: Sequence[Alignment]) -> "Registration":
        """Builds one from an alignment of the first take with each of the others."""
        frames = np.arange(max(a.frames[0] for a in alignments), min(a.frames[-1] for a in alignments) + 1)
        if len(frames) < 4:
            raise MotionError("The takes match different parts of the first one. Trim it, or add matching frames")
        times = np.array([frames, *(np.interp(frames, a.frames, a.times) for a in alignments)])
        distances = np.array([0.0 * frames, *(np.interp(frames, a.frames, a.distances) for a in alignments)])
        fps = sources[0].clip.fps
        some = np.linspace(0, len(frames) - 1, round(len(frames) * min(RATE / fps, 1)) + 2).round().astype(int)
        some, turns = np.unique(some), np.zeros_like(times)
        ours = sources[0].clouds.at(times[0, some])
        for take, source in enumerate(sources[1:], start=1):
            found = np.unwrap(ours.turns(source.clouds.at(times[take, some])).astype(float))
            turns[take] = blurred(np.interp(np.arange(len(frames)), some, found), TURN_BLUR * fps)
        return cls(sources, times, turns, distances)


def register(sources: Sequence[Source], pairs: Mapping[int, Sequence[tuple[int, int]]] = {}) -> Work[Registration]:
    """Aligns each take with the first, in time and on the floor.

    `pairs` has, under a take's place in the list, frames of the first take with that take's matching frames.
    """
    first, alignments = sources[0], []
    for take, source in enumerate(sources[1:], start=1):
        work = align(first.poses, source.poses, pairs.get(take, ()), (first.span, source.span))
        alignments.append((yield from stage(work, (take - 1) / (len(sources) - 1), take / (len(sources) - 1))))
    return Registration.of(sources, alignments)


def side_by_side(sources: Sequence[Source], start: int) -> Registration:
    """Registers the others at their own speed, all beginning on a frame of the first take."""
    first, alignments = sources[0], []
    for source in sources[1:]:
        frames = np.arange(max(start, first.span[0]), min(start + source.span[1] - source.span[0], first.span[1]))
        if len(frames) < 4:
            raise MotionError("At that Start, the takes do not overlap")
        times = frames + float(source.span[0] - start)
        alignments.append(Alignment(frames, times, first.poses.at(frames + 0.0).paired(source.poses.at(times))))
    return Registration.of(sources, alignments)
