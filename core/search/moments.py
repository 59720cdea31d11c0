"""The moments of many takes, end to end, as a search compares them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body import Body
from ..compare.poses import Poses
from ..library.library import Entry, Library
from ..library.standard import TRUNK, standard_poses
from ..work import Work, stage
from .shapes import shapes_of


@dataclass(frozen=True, eq=False)
class Moments:
    """Sampled poses of many takes.

    `starts` has each take's first moment, and then their count. `frames` are each moment's frame in its take.

    `shapes` are the joints' places in the body's own frame. `support` says how many feet stand, or is 0 throughout if
    the feet do not count.
    """

    keys: tuple[str, ...]
    starts: np.ndarray
    frames: np.ndarray
    shapes: np.ndarray
    support: np.ndarray

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def takes(self) -> np.ndarray:
        """Returns which take each moment is in."""
        return np.repeat(np.arange(len(self.keys)), np.diff(self.starts))

    @cached_property
    def _stood(self) -> np.ndarray:
        return np.r_[0, np.cumsum(self.support, dtype=float)]

    def mean_support(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Returns how many feet stand on average, from each first moment to each last."""
        return (self._stood[last + 1] - self._stood[first]) / np.maximum(last + 1 - first, 1)

    def reordered(self, takes: np.ndarray) -> "Moments":
        """Returns the moments with their takes in another order."""
        rows = np.concatenate([np.arange(self.starts[take], self.starts[take + 1]) for take in takes])
        keys, starts = tuple(self.keys[take] for take in takes), np.r_[0, np.cumsum(np.diff(self.starts)[takes])]
        return Moments(keys, starts, self.frames[rows], self.shapes[rows], self.support[rows])

    def at(self, take: int, frame: float) -> float:
        """Returns the moment, with its fraction, on a frame of a take."""
        own = self.frames[self.starts[take] : self.starts[take + 1]]
        return float(self.starts[take] + np.interp(frame, own, np.arange(len(own))))


def moments_of(library: Library, parts: Collection[str] = ()) -> Work[Moments]:
    """Samples all takes of a library.

    With `parts`, such as "arm.L", only those count, and where the body goes does not.
    """
    rows = []
    for index, entry in enumerate(library):
        poses = entry.poses
        if parts:
            clip, body = yield from stage(library.motion(entry), index / len(library), (index + 1) / len(library))
            poses = standard_poses(clip, body, parts)
        rows.append(_rows(entry, poses, parts))
        yield (index + 1) / len(library)
    frames, shapes, support = map(np.concatenate, zip(*rows, strict=True))
    starts = np.cumsum([0, *(len(row[0]) for row in rows)])
    return Moments(tuple(entry.key for entry in library), starts, frames, shapes, support)


def _rows(entry: Entry, poses: Poses, parts: Collection[str]) -> Sequence[np.ndarray]:
    profile = entry.profile
    frames = poses.times[(poses.times >= profile.span[0]) & (poses.times <= profile.span[1] - 1)]
    features, nearest = poses.at(frames), frames.round().astype(int)
    has_feet = not parts or {name for name in profile.kind if name.startswith("leg")} <= set(parts)
    support = profile.support[nearest] if has_feet else np.zeros(len(nearest), np.float32)
    return frames, shapes_of(features, profile.headings[nearest]), support


def parts_of(body: Body, bones: np.ndarray) -> tuple[str, ...]:
    """Names the limbs that a mask of bones touches, and the trunk, which carries the arms. Empty for all."""
    anatomy, below = body.anatomy, body.skeleton.tree.below
    limbs = {limb.name: below[limb.upper if limb.shoulder is None else limb.shoulder] for limb in anatomy.limbs}
    found = {name for name, own in limbs.items() if (bones & own).any()}
    if (bones & ~np.any(list(limbs.values()), axis=0) & below[(anatomy.spine or [anatomy.head])[0]]).any():
        found |= {TRUNK, *(arm.name for arm in anatomy.arms)}
    if not found or bones[anatomy.hips]:
        found |= {leg.name for leg in anatomy.legs}
    return () if len(found) > len(limbs) else tuple(sorted(found))
