"""The part of a take that an edit may change."""

from dataclasses import dataclass, replace

import numpy as np

from ..clip import Clip
from ..errors import MotionError, check_frame
from ..frames.spans import ease
from ..geometry import rotations as rot
from ..geometry.vectors import length

BLOCK = 2000  # frames that are posed at once, which bounds the memory that a long take needs


@dataclass(frozen=True, eq=False)
class Scope:
    """Frames from `start` up to `stop`, and a mask of `bones`. The edit eases in and out over `easing` seconds."""

    start: int
    stop: int
    bones: np.ndarray | None = None
    easing: float = 0.15

    @property
    def frames(self) -> int:
        """Counts the frames of the range."""
        return self.stop - self.start

    def covers(self, clip: Clip) -> bool:
        """Tells whether the range is all of a clip."""
        return self.frames == len(clip)

    def weights(self, clip: Clip) -> np.ndarray:
        """Gives the edit's share of each frame. The easing lies within the range, and not at an end of the take.

        The two ends of a loop are one moment, so a range that holds just one of them leaves it alone.
        """
        start, stop = self.start, self.stop
        if (start == 0) != (stop == len(clip)) and clip.cycle:
            start, stop = max(start, 1), min(stop, len(clip) - 1)
        frames, reach = np.arange(len(clip)), max(min(self.easing * clip.fps, (stop - start) / 2), 1e-9)
        rising = ease((frames - start + 1) / reach) if start > 0 else 1.0
        falling = ease((stop - frames) / reach) if stop < len(clip) else 1.0
        return np.ones(len(clip)) * rising * falling

    def applied(self, clip: Clip, edited: Clip) -> Clip:
        """Eases in an edit that has the clip's frames. Outside the scope, the clip stays exactly as it is."""
        weights = self.weights(clip)
        return edited if weights.min() == 1 else mixed(clip, edited, weights)


def mixed(clip: Clip, other: Clip, weights: np.ndarray) -> Clip:
    """Interpolates the bones from `clip` to `other` by a weight for each frame. All else is the other's."""
    pairs = ((clip.rotations, other.rotations), (clip.offsets, other.offsets), (clip.scales, other.scales))
    turns, offsets, scales = (np.where((weights > 0)[:, None, None], theirs, ours) for ours, theirs in pairs)
    between = np.flatnonzero((weights > 0) & (weights < 1))
    share = weights[between, None]
    turns[between] = rot.slerp(clip.rotations[between], other.rotations[between], share)
    for table, ours in ((offsets, clip.offsets), (scales, clip.scales)):
        table[between] = ours[between] + share[..., None] * (table[between] - ours[between])
    return replace(other, rotations=turns, offsets=offsets, scales=scales)


def with_bones_of(clip: Clip, other: Clip, bones: np.ndarray | None) -> Clip:
    """Gives the masked bones, or all of them, the motion of another clip of the same length."""
    chosen = True if bones is None else bones[:, None]
    return replace(
        clip,
        rotations=np.where(chosen, other.rotations, clip.rotations),
        offsets=np.where(chosen, other.offsets, clip.offsets),
        scales=np.where(chosen, other.scales, clip.scales),
    )


def furthest_move(clip: Clip, edited: Clip) -> float:
    """Measures the furthest that an edit moved any joint on any frame, as on a person."""
    blocks = (slice(start, start + BLOCK) for start in range(0, len(clip), BLOCK))
    moves = (length(clip.poses(block).pose.positions - edited.poses(block).pose.positions).max() for block in blocks)
    return float(max(moves)) / clip.skeleton.size


def frames_of(clip: Clip, first: int, last: int) -> tuple[int, int]:
    """Converts a range on the timeline to a span of the clip. Equal ends mean all of it."""
    start, stop = max(first - clip.start, 0), min(last + 1 - clip.start, len(clip))
    if first == last:
        return 0, len(clip)
    if first > last:
        raise MotionError(f"The range ends on frame {last}, before it starts on {first}")
    if start >= stop:
        raise MotionError(
            f"Frames {first} to {last} are not in the take, "
            f"which runs from {clip.start} to {clip.start + len(clip) - 1}"
        )
    return start, stop


def frame_of(clip: Clip, frame: int) -> int:
    """Converts a frame on the timeline to one of the clip's."""
    check_frame(frame, range(clip.start, clip.start + len(clip)))
    return frame - clip.start
