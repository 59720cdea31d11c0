"""What moves in a clip, as plain vectors over frames that any linear tool can work on."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import dot, length
from .jumps import find_jumps

SPINNING = np.radians(140)  # further than this from its mean, a rotation vector is no longer a fair picture
LEVER = 0.5  # metres on a person, at which a turn is compared with a shift
STILL = 1e-7
FURTHEST_SWAY = 0.6  # metres on a person; what ranges further is travel
LEAST_GLITCH = 0.03  # metres on a person; a signal that strays less had no part in a glitch
SHARPEST_SEAM = 0.7  # of a step, by which the steps either side of a smooth seam may differ


class Signals:
    """A clip's moving parts as vectors.

    `values` (frames, signals, 3) holds the `turning` rotations, then the `moving` offsets and `sizing` scales.
    A rotation is a vector from the bone's mean. For a bone that spins, it is the running sum of its steps, and only
    the difference that a tool makes to that sum is put back, so nothing drifts.
    """

    def __init__(self, clip: Clip, bones: np.ndarray | None = None) -> None:
        self.clip = clip
        self.turning, self.moving, self.sizing = (
            np.flatnonzero(_varies(table) & (True if bones is None else bones))
            for table in (clip.rotations, clip.offsets, clip.scales)
        )
        turns = clip.rotations.take(self.turning, axis=1)
        self.means = rot.mean(turns[:: len(turns) // 200 + 1])
        vectors = rot.log(rot.change(self.means, turns))
        self.spinning = np.flatnonzero(dot(vectors, vectors).max(axis=0) > SPINNING**2)
        self._spins = turns[:, self.spinning]
        vectors[0, self.spinning] = 0
        vectors[1:, self.spinning] = np.cumsum(rot.log(rot.change(self._spins[:-1], self._spins[1:])), axis=0)
        self.values = np.concatenate([vectors, clip.offsets[:, self.moving], clip.scales[:, self.sizing]], axis=1)

    def __len__(self) -> int:
        return self.values.shape[1]

    @property
    def bones(self) -> np.ndarray:
        """Gives each signal's bone."""
        return np.concatenate([self.turning, self.moving, self.sizing])

    @property
    def is_turn(self) -> np.ndarray:
        """Masks the signals that are rotations."""
        return np.arange(len(self)) < len(self.turning)

    @cached_property
    def weights(self) -> np.ndarray:
        """Gives the factor that brings each signal to metres on a person."""
        return np.repeat(
            [LEVER, 1 / self.clip.skeleton.size, LEVER], [len(self.turning), len(self.moving), len(self.sizing)]
        )

    @cached_property
    def roams(self) -> np.ndarray:
        """Masks the signals that carry a body about, and have no mean worth the name."""
        far, shifts = np.zeros(len(self), bool), slice(len(self.turning), None)
        far[shifts] = np.ptp(self.values[:, shifts], axis=0).max(axis=1) * self.weights[shifts] > FURTHEST_SWAY
        far &= len(self.clip.skeleton) > 1
        return far | np.isin(np.arange(len(self)), self.spinning)

    @property
    def wraps(self) -> bool:
        """Tells whether a loop's last step leads on into its first, unlike that of a blow that ends as it began."""
        if self.clip.cycle is None or self.roams.all():
            return False
        first, _, last = np.diff(self.values[[0, 1, -2, -1]][:, ~self.roams] * self.weights[~self.roams, None], axis=0)
        return bool(length(first - last).max() < SHARPEST_SEAM * max(length(first).max(), length(last).max()))

    def unbroken(self) -> tuple[np.ndarray, list[tuple[int, int]]]:
        """Gives the values with glitches bridged, and the spans between cuts."""
        values = self.values
        spans, glitches = find_jumps(values * self.weights[:, None]) if len(self) else ([(0, len(values))], [])
        values = values.copy() if glitches else values
        for start, stop in glitches:
            line = np.linspace(values[start - 1], values[stop], stop - start + 2)[1:-1]
            jumped = length(values[start:stop] - line).max(axis=0) * self.weights > LEAST_GLITCH
            values[start:stop, jumped] = line[:, jumped]
        return values, spans

    def rebuilt(self, values: np.ndarray, frames: np.ndarray | slice = slice(None)) -> Clip:
        """Builds the clip with these values. If they lie at other times, `frames` are the nearest of its own."""
        clip, parts = self.clip, np.split(values, np.cumsum([len(self.turning), len(self.moving)]), axis=1)
        turns = rot.multiply(rot.exp(parts[0]), self.means)
        change = parts[0][:, self.spinning] - self.values[frames][:, self.spinning]
        turns[:, self.spinning] = rot.multiply(rot.exp(change), self._spins[frames])
        tables = []
        for table, bones, part in zip(
            (clip.rotations, clip.offsets, clip.scales),
            (self.turning, self.moving, self.sizing),
            (turns, *parts[1:]),
            strict=True,
        ):
            tables.append(np.array(table[frames]) if len(bones) else table[frames])
            if len(bones):
                tables[-1][:, bones] = part
        if isinstance(frames, slice):
            return replace(clip, rotations=tables[0], offsets=tables[1], scales=tables[2])
        return Clip(clip.skeleton, clip.fps, tables[0], tables[1], tables[2], clip.start)


def movers(clip: Clip) -> list[int]:
    """Lists the bones that turn or shift on their parent."""
    return np.flatnonzero(_varies(clip.rotations) | _varies(clip.offsets)).tolist()


def _varies(table: np.ndarray) -> np.ndarray:
    if table.strides[0] == 0:
        return np.zeros(table.shape[1], bool)
    return (np.ptp(table, axis=0) > STILL * np.maximum(np.abs(table[0]), 1)).any(axis=1)
