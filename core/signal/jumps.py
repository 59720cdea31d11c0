"""Jumps in a take: an opening T-pose, a cut, or a glitch of a frame or two. No smoothing may reach across one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..clip import Clip
from ..frames.smoothing import running_median
from ..geometry import rotations as rot
from ..geometry.vectors import dot, length

LONGEST_GLITCH = 3  # frames
Spans = list[tuple[int, int]]


def find_jumps(places: np.ndarray) -> tuple[Spans, Spans]:
    """The spans between cuts, and the glitches within them. `places` (frames, points, 3) are at human size."""
    if len(places) < 3:
        return [(0, len(places))], []
    moves = np.diff(places, axis=0)
    steps = np.sqrt(dot(moves, moves).max(axis=1))
    usual = running_median(steps, 4, "even")
    is_jump = steps > np.maximum(0.12, 4 * usual + 0.04)
    is_jump[0] |= _opens_on_a_pose(length(moves[:6]))
    jumps, cuts, glitches = (np.flatnonzero(is_jump) + 1).tolist(), [], []
    while jumps:
        start = jumps.pop(0)
        ends = [
            stop
            for stop in jumps[:LONGEST_GLITCH]
            if stop - start <= LONGEST_GLITCH
            and length(places[stop] - places[start - 1]).max() < 0.6 * steps[start - 1]
        ]
        if ends:
            glitches.append((start, ends[0]))
            jumps = [jump for jump in jumps if jump > ends[0]]
        else:
            cuts.append(start)
    return list(zip([0, *cuts], [*cuts, len(places)], strict=True)), glitches


def _opens_on_a_pose(steps: np.ndarray) -> bool:
    """At a low rate a foot outruns an arm that leaves a T-pose, so each point is held to its own pace."""
    return len(steps) > 3 and int((steps[0] > np.maximum(0.25, 4 * steps[1:].max(axis=0) + 0.04)).sum()) >= 2


def split_at_jumps(clip: Clip, bones: Sequence[int], size: float) -> tuple[Clip, Spans]:
    """The clip with glitches of these bones bridged, and its spans of unbroken motion."""
    spans, glitches = find_jumps(clip.pose_of(bones).positions / size)
    if glitches:
        turns, offsets = clip.rotations.copy(), clip.offsets.copy()
        for start, stop in glitches:
            share = (np.arange(1, stop - start + 1) / (stop - start + 1))[:, None]
            turns[start:stop] = rot.slerp(turns[start - 1], turns[stop], share)
            offsets[start:stop] = offsets[start - 1] + share[..., None] * (offsets[stop] - offsets[start - 1])
        clip = replace(clip, rotations=turns, offsets=offsets)
    return clip, spans
