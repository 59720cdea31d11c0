"""Faults of a single bone in a capture: flips, dropouts and spikes."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..clip import Clip
from ..frames.smoothing import filled, running_median, spikes
from ..frames.spans import runs
from ..geometry import rotations as rot
from ..geometry.vectors import dot, length
from .ranges import joints_of

FLIP = np.radians(100)  # in one frame; no joint turns that fast
SAME_FLIP = np.radians(40)  # how far the jump back may differ from the jump out
USUAL = 1000  # frames either side of a flip, from which a bone's usual pose is learnt
LONGEST_FLIP, LONGEST_DROPOUT = 3.0, 1.5  # seconds
SPIKE_REACH, QUICK_RATE = 0.02, 40  # seconds that a spike lasts; above so many frames a second, at least two frames
LEAST_SPIKE, LEAST_CATCH_UP = 0.004, 0.01  # metres on a person
FROZEN = 1e-9  # metres on a person in one frame
MOSTLY_FROZEN = 0.3  # a signal that stands still for this share of a take was keyed so
# A step over the one beside it. A knee's angle leaves its stop as the root of time, which gives 2.4, and more with
# noise. A dropout of one frame gives 2.
JUMP, CATCH_UP = 2.8, 1.7
HALTED = 0.15  # of the pace on one side of a freeze; a motion this slow on the other has ended in a pose
NEARBY = 0.15  # seconds for which a motion's pace tells what it may do next
PACE_SHARE, SHARPNESS_SHARE = 0.7, 3.0  # how far motion itself can stand out, over its step and its change of step
NOISE_PACE, NOISE_SHARPNESS, NOISE_PEAK = 3, 6, 6  # what noise alone gives, in deviations


def without_flips(clip: Clip, bones: np.ndarray) -> tuple[Clip, int]:
    """Turns back each bone that jumps half a turn and later jumps back: it was tracked the wrong way round."""
    turns, count, joints = clip.rotations.copy(), 0, joints_of(clip)
    jumps = (np.abs(dot(turns[1:], turns[:-1])) < np.cos(FLIP / 2)) & bones
    for bone in np.flatnonzero(jumps.sum(axis=0) > 1):
        frames, own = (np.flatnonzero(jumps[:, bone]) + 1).tolist(), turns[:, bone]
        while len(frames) > 1:
            start, stop = frames.pop(0), frames[0]
            mended = _unflipped(own, start, stop) if stop - start <= LONGEST_FLIP * clip.fps else None
            if mended is None:
                continue
            # The sound stretch between two flips also lies between two jumps.
            if joints[bone] and _strays(mended, own, start, stop) > _strays(own[start:stop], own, start, stop):
                continue
            own[start:stop] = mended
            frames.pop(0)
            count += 1
    return replace(clip, rotations=turns), count


def _strays(stretch: np.ndarray, turns: np.ndarray, start: int, stop: int) -> float:
    """How far a stretch lies from the bone's mean over the frames before and after those between `start` and `stop`."""
    usual = rot.mean(np.concatenate([turns[max(start - USUAL, 0) : start], turns[stop : stop + USUAL]]))
    return float(rot.angle(rot.relative(usual, stretch)).mean())


def _unflipped(turns: np.ndarray, start: int, stop: int) -> np.ndarray | None:
    """The frames between two jumps, turned to join their neighbours. None if the jumps are not those of a flip."""
    paces = [
        rot.relative(turns[far], turns[near])
        for near, far in ((start - 1, max(start - 2, 0)), (stop, min(stop + 1, len(turns) - 1)))
    ]
    # A tracked bone is never quite still: stepped keys jump between held poses.
    if not FROZEN < rot.angle(np.array(paces)).max() < FLIP / 2:
        return None
    # Each jump also holds one frame of real motion, which is taken to go on as it was.
    into = rot.relative(turns[start], rot.multiply(turns[start - 1], paces[0]))
    out_of = rot.relative(turns[stop - 1], rot.multiply(turns[stop], paces[1]))
    if rot.angle(rot.relative(into, out_of)) > SAME_FLIP:
        return None
    return rot.multiply(turns[start:stop], rot.slerp(into, out_of, np.linspace(0, 1, stop - start)))


def dropouts(values: np.ndarray, fps: float) -> np.ndarray:
    """Finds where a moving signal froze, and then jumped and moved on: (frames, signals). Values are at human size.

    A joint that rests against its stop, as a locked knee does, or a pose that an animator holds, is no dropout.
    """
    moves, found = np.diff(values, axis=0), np.zeros(values.shape[:2], bool)
    frozen = length(moves) < FROZEN
    for signal in np.flatnonzero(frozen.any(axis=0) & (frozen.mean(axis=0) < MOSTLY_FROZEN)):
        for start, stop in runs(frozen[:, signal]):
            if start >= 2 and stop + 1 < len(moves) and stop - start <= LONGEST_DROPOUT * fps:
                found[_first_lost(moves[:, signal], start, stop, fps) : stop + 1, signal] = True
    return found


def _first_lost(moves: np.ndarray, start: int, stop: int, fps: float) -> int:
    """The first frame that was lost if the moves from `start` to `stop` are zero, or `stop + 1` if none was."""
    reach = max(round(NEARBY * fps), 2)
    before, after = length(moves[max(start - 1 - reach, 0) : start - 1]), length(moves[stop + 1 : stop + 1 + reach])
    entry, jump = length(moves[start - 1]), length(moves[stop])
    pace_in, pace_out = before[-2:].max(), after[:2].max()
    if jump < LEAST_CATCH_UP or min(pace_in, pace_out) < FROZEN:
        return stop + 1
    # Some systems write zeros, so that the signal jumps both ways.
    if entry > max(LEAST_CATCH_UP, JUMP * pace_in) and jump > JUMP * pace_out:
        return start
    # Others hold the last good value, and then make up the way that the motion has gone meanwhile.
    goes_on = dot(moves[start - 1], moves[stop]) > 0
    is_jump = jump > (CATCH_UP if goes_on else JUMP) * pace_out
    slower, faster = sorted((max(before.max(), entry), after.max()))
    is_in_reach = jump < CATCH_UP * (stop - start + 1) * faster
    return start + 1 if is_jump and is_in_reach and slower > HALTED * faster else stop + 1


def find_spikes(values: np.ndarray, noise: np.ndarray, fps: float) -> np.ndarray:
    """Finds what stands out from the noise, and from the motion around it: (frames, signals).

    The tip of a quick swing stands out too, but the motion is still sharp there once the tip is cut off.
    """
    reach = max(2 if fps > QUICK_RATE else 1, int(SPIKE_REACH * fps))
    if len(values) <= 4 * reach + 2:
        return np.zeros(values.shape[:2], bool)
    found = spikes(values, reach)
    bends = np.pad(length(np.diff(values - found, 2, axis=0)), ((1, 1), (0, 0)), "edge")
    sharpness = ndimage.maximum_filter1d(bends, 2 * reach + 3, axis=0)
    pace = running_median(length(np.diff(values, axis=0, append=values[-2:-1])), 2 * reach + 1, "even")
    motion = PACE_SHARE * np.maximum(pace - NOISE_PACE * noise, 0)
    motion += SHARPNESS_SHARE * np.maximum(sharpness - NOISE_SHARPNESS * noise, 0)
    return length(found) > np.maximum(NOISE_PEAK * noise, LEAST_SPIKE) + reach * motion


def with_gaps_filled(values: np.ndarray, gaps: np.ndarray, fps: float) -> np.ndarray:
    """Bridges the gaps (frames, signals) with curves that carry the motion on."""
    result = values.copy()
    for signal in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
        result[:, signal] = filled(values[:, signal], ~gaps[:, signal], NEARBY * fps)
    return result
