"""Faults of a single bone in a capture: flips, dropouts and spikes."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..clip import Clip
from ..smoothing import filled, running_median, spikes
from ..spans import runs
from ..vectors import dot, length

FLIP = np.radians(100)  # in one frame; no joint turns that fast
LONGEST_FLIP, LONGEST_DROPOUT = 3.0, 1.5  # seconds
LEAST_SPIKE, LEAST_CATCH_UP = 0.004, 0.01  # metres on a person


def without_flips(clip: Clip, bones: np.ndarray) -> tuple[Clip, int]:
    """A bone that jumps half a turn and later jumps back was tracked the wrong way round in between."""
    turns, count = clip.rotations.copy(), 0
    jumps = (np.abs(dot(turns[1:], turns[:-1])) < np.cos(FLIP / 2)) & bones
    for bone in np.flatnonzero(jumps.sum(axis=0) > 1):
        frames = (np.flatnonzero(jumps[:, bone]) + 1).tolist()
        while len(frames) > 1:
            start, stop, own = frames.pop(0), frames[0], turns[:, bone]
            # Each jump also holds one frame of real motion, which is taken to go on as it was.
            before, after = (
                rot.multiply(own[near], rot.relative(own[far], own[near]))
                for near, far in ((start - 1, max(start - 2, 0)), (stop, min(stop + 1, len(own) - 1)))
            )
            into, out_of = rot.relative(own[start], before), rot.relative(own[stop - 1], after)
            if stop - start <= LONGEST_FLIP * clip.fps and rot.angle(rot.relative(into, out_of)) < np.radians(40):
                own[start:stop] = rot.multiply(
                    own[start:stop], rot.slerp(into, out_of, np.linspace(0, 1, stop - start))
                )
                frames.pop(0)
                count += 1
    return replace(clip, rotations=turns), count


def dropouts(values: np.ndarray, fps: float) -> np.ndarray:
    """(frames, signals): where a signal froze and then had to jump to catch up. Values are at human size."""
    steps, found = length(np.diff(values, axis=0)), np.zeros(values.shape[:2], bool)
    frozen = steps < 1e-9
    for signal in np.flatnonzero(frozen.any(axis=0) & (frozen.mean(axis=0) < 0.3)):
        own = steps[:, signal]
        for start, stop in runs(frozen[:, signal]):
            if start > 0 and stop + 1 < len(own) and stop - start <= LONGEST_DROPOUT * fps:
                usual = np.median(own[stop + 1 : stop + 6])
                if own[stop] > max(LEAST_CATCH_UP, 1.7 * usual):
                    # Some systems hold the last good value, and others write zeros.
                    found[start + (own[start - 1] < max(LEAST_CATCH_UP, 3 * usual)) : stop + 1, signal] = True
    return found


def find_spikes(values: np.ndarray, noise: np.ndarray, fps: float) -> np.ndarray:
    """(frames, signals): what stands out from the noise, and from the pace of the motion around it."""
    reach = max(1 + (fps > 40), int(0.02 * fps))
    if len(values) <= 4 * reach + 2:
        return np.zeros(values.shape[:2], bool)
    pace = running_median(length(np.diff(values, axis=0, append=values[-2:-1])), 2 * reach + 1, "even")
    return length(spikes(values, reach)) > np.maximum(6 * noise, LEAST_SPIKE) + 0.7 * reach * np.maximum(
        pace - 3 * noise, 0
    )


def with_gaps_filled(values: np.ndarray, gaps: np.ndarray, fps: float) -> np.ndarray:
    result = values.copy()
    for signal in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
        result[:, signal] = filled(values[:, signal], ~gaps[:, signal], 0.15 * fps)
    return result
