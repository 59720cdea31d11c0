"""Jumps in a take: an opening T-pose, a cut, or a glitch of a frame or two. No smoothing may reach across one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from . import rotations as rot
from .clip import Clip
from .vectors import length

LONGEST_GLITCH = 3  # frames


def _jumps(places: np.ndarray) -> np.ndarray:
    """The frames that do not follow from the one before. `places` (frames, joints, 3) are at human size."""
    if len(places) < 3:
        return np.zeros(0, int)
    steps = length(np.diff(places, axis=0))
    usual = ndimage.median_filter(steps.max(axis=1), 9, mode="mirror")
    return np.flatnonzero(steps.max(axis=1) > np.maximum(0.12, 4 * usual + 0.04)) + 1


def split_at_jumps(clip: Clip, bones: Sequence[int], size: float) -> tuple[Clip, list[tuple[int, int]]]:
    """The clip with glitches of these bones bridged, and its spans of unbroken motion."""
    places = clip.pose_of(bones).positions / size
    jumps, cuts, glitches = _jumps(places).tolist(), [], []
    while jumps:
        start = jumps.pop(0)
        away = length(places[start] - places[start - 1]).max()
        ends = [
            stop
            for stop in jumps[:LONGEST_GLITCH]
            if stop - start <= LONGEST_GLITCH and length(places[stop] - places[start - 1]).max() < 0.6 * away
        ]
        if ends:
            glitches.append((start, ends[0]))
            jumps = [jump for jump in jumps if jump > ends[0]]
        else:
            cuts.append(start)
    if glitches:
        turns, offsets = clip.rotations.copy(), clip.offsets.copy()
        for start, stop in glitches:
            share = (np.arange(1, stop - start + 1) / (stop - start + 1))[:, None]
            turns[start:stop] = rot.slerp(turns[start - 1], turns[stop], share)
            offsets[start:stop] = offsets[start - 1] + share[..., None] * (offsets[stop] - offsets[start - 1])
        clip = replace(clip, rotations=turns, offsets=offsets)
    return clip, list(zip([0, *cuts], [*cuts, len(clip)], strict=True))
