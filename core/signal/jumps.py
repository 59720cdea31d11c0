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
# Metres on a person in one frame. A jump is longer than the least, and than some times the usual step plus noise.
LEAST_JUMP, LEAST_OPENING, NOISE, TIMES_USUAL = 0.12, 0.25, 0.04, 4
COMES_BACK = 0.6  # of its jump; a glitch ends nearer than this to where it began


def find_jumps(places: np.ndarray) -> tuple[Spans, Spans]:
    """Finds the spans between cuts, and the glitches within them. `places` (frames, points, 3) are at human size."""
    if len(places) < 3:
        return [(0, len(places))], []
    moves = np.diff(places, axis=0)
    steps = np.sqrt(dot(moves, moves).max(axis=1))
    usual = running_median(steps, 4, "even")
    is_jump = steps > np.maximum(LEAST_JUMP, TIMES_USUAL * usual + NOISE)
    is_jump[0] |= _opens_on_a_pose(length(moves[:6]))
    jumps, cuts, glitches = (np.flatnonzero(is_jump) + 1).tolist(), [], []
    while jumps:
        start = jumps.pop(0)
        ends = [
            stop
            for stop in jumps[:LONGEST_GLITCH]
            if stop - start <= LONGEST_GLITCH
            and length(places[stop] - places[start - 1]).max() < COMES_BACK * steps[start - 1]
        ]
        if ends:
            glitches.append((start, ends[0]))
            jumps = [jump for jump in jumps if jump > ends[0]]
        else:
            cuts.append(start)
    return list(zip([0, *cuts], [*cuts, len(places)], strict=True)), glitches


def _opens_on_a_pose(steps: np.ndarray) -> bool:
    """At a low rate a foot outruns an arm that leaves a T-pose, so each point is held to its own pace."""
    if len(steps) < 4:
        return False
    return int((steps[0] > np.maximum(LEAST_OPENING, TIMES_USUAL * steps[1:].max(axis=0) + NOISE)).sum()) >= 2


def split_at_jumps(clip: Clip, bones: Sequence[int], size: float) -> tuple[Clip, Spans]:
    """Bridges the glitches of these bones. Returns the clip, and its spans of unbroken motion."""
    spans, glitches = find_jumps(clip.pose_of(bones).positions / size)
    if glitches:
        turns, offsets = clip.rotations.copy(), clip.offsets.copy()
        for start, stop in glitches:
            share = (np.arange(1, stop - start + 1) / (stop - start + 1))[:, None]
            turns[start:stop] = rot.slerp(turns[start - 1], turns[stop], share)
            offsets[start:stop] = offsets[start - 1] + share[..., None] * (offsets[stop] - offsets[start - 1])
        clip = replace(clip, rotations=turns, offsets=offsets)
    return clip, spans
