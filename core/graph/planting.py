"""Plants new motion from the library: all of it, or a piece that must join frames which are planted already."""

from itertools import pairwise

import numpy as np

from ..body import Body
from ..clip import Clip
from ..edit.seams import PoseAndVelocity, inertialize
from ..edit.splicing import concatenated
from ..edit.warping import displaced
from ..feet.ground import Ground, estimate_ground
from ..feet.planting import despike_and_split, plant, plant_span
from ..work import Work, stage

AT_ONCE, OVERLAP = 12_000, 1.5  # frames; seconds
REACHES, MENDING = (0.5, 0.2), 0.06  # seconds in which a piece comes round to a pose
STEEPEST, LOWEST_STEP = np.pi / 4, 0.06  # radians of a slope; metres on a person, below which a level is the floor
MOST_EASED = 0.75  # of a piece, so that one end's change has faded at the other


def planted(clip: Clip, body: Body) -> Work[Clip]:
    """Plants new motion, a stretch at a time to bound the memory. Each goes on from where the last stands."""
    margin, parts, seam = round(OVERLAP * clip.fps), [], None
    edges = np.linspace(0, len(clip), len(clip) // AT_ONCE + 2).astype(int).tolist()
    for count, (start, stop) in enumerate(pairwise(edges)):
        part = clip.cut(max(start - 1, 0), min(stop + margin, len(clip)))
        if seam:
            work = planted_after(seam, despike_and_split(part, body)[0], body)
        else:
            work = plant(part, body, _ground_for(part, body))
        part = yield from stage(work, count / (len(edges) - 1), (count + 1) / (len(edges) - 1))
        parts.append(part.cut(0, stop - start))
        seam = PoseAndVelocity.of(part, stop - start - 1) if stop < len(clip) else None
    return concatenated(parts)


def planted_after(first: PoseAndVelocity, clip: Clip, body: Body, last: PoseAndVelocity | None = None) -> Work[Clip]:
    """Plants a clip to fit other moments in place of its first and last frame, and drops those frames.

    A foot that stands in such a moment stays where it is.
    """
    ends = {0: first, -1: last} if last else {0: first}
    for count, seconds in enumerate(REACHES):  # planting moves the ends a little, and the second time hardly at all
        clip = _meeting(clip, ends, seconds)
        work = plant_span(clip, body, _ground_for(clip, body), anchored=(True, bool(last)))
        clip = yield from stage(work, count / len(REACHES), (count + 1) / len(REACHES))
    # To put the pace right again too would drag the feet.
    poses = {end: goal._replace(pace=PoseAndVelocity.of(clip, end).pace) for end, goal in ends.items()}
    return _meeting(clip, poses, MENDING).cut(1, len(clip) - 1 if last else len(clip))


def _meeting(clip: Clip, ends: dict[int, PoseAndVelocity], seconds: float) -> Clip:
    frames, reach = np.arange(len(clip)), min(max(seconds * clip.fps, 2), MOST_EASED * len(clip))
    changes = (inertialize(PoseAndVelocity.of(clip, at), goal, frames - frames[at], reach) for at, goal in ends.items())
    return displaced(clip, sum(changes, np.zeros(1)))


def _ground_for(clip: Clip, body: Body) -> Ground:
    """The library's takes all stand on the body's floor, so only real steps can lie above it."""
    ground, step = estimate_ground(clip, body, STEEPEST), LOWEST_STEP * body.size
    heights = {part: np.where(abs(h - body.floor) < step, body.floor, h) for part, h in ground.heights.items()}
    return Ground(heights, body.floor)
