"""Steps, found from the ankles alone. They need no floor, up axis or frame rate, and so are evidence for all three."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..anatomy import Anatomy
from ..body import HUMAN_LEG
from ..clip import Clip
from ..frames.smoothing import blurred
from ..frames.spans import runs
from ..geometry.vectors import length

JITTER = 0.04  # seconds
STANDING = 0.35  # of the other foot's speed, under which a foot is the one that stands
SHORTEST_STEP = 0.15  # metres on a person


class Step(NamedTuple):
    """One foot swings on these frames while the other stands. `way` is where that takes it, at human size."""

    start: int
    stop: int
    way: np.ndarray


def leg_size(places: np.ndarray, anatomy: Anatomy) -> float:
    """Measures the legs of a pose (bones, 3) against a person's, before there is a `Body` to ask."""
    return float(length(np.diff(places[anatomy.legs[0].joints], axis=0)).sum()) / HUMAN_LEG


def find_steps(clip: Clip, anatomy: Anatomy) -> list[Step]:
    """Finds the steps of a body that goes somewhere on its feet. A kick is none, nor is a walk in place."""
    size = leg_size(clip.poses(slice(-1, None)).pose.positions[0], anatomy)
    ankles = clip.pose_of([leg.end for leg in anatomy.legs]).positions / size
    moves = np.diff(blurred(ankles, JITTER * clip.fps), axis=0)
    speeds = length(moves)
    swings = sorted(
        (start, stop, foot, way)
        for foot in (0, 1)
        for start, stop in runs(speeds[:, 1 - foot] < STANDING * speeds[:, foot])
        if length(way := moves[start:stop, foot].sum(axis=0)) > SHORTEST_STEP / 3
    )
    steps = []
    # What one foot does until the other moves is one step, so a leg that goes out and back has gone nowhere.
    for foot, group in groupby(swings, key=lambda swing: swing[2]):
        starts, stops, _, ways = zip(*group, strict=True)
        if length(way := np.sum(ways, axis=0)) > SHORTEST_STEP:
            steps.append((foot, Step(starts[0], stops[-1] + 1, way)))
    return [step for _, step in steps] if len({foot for foot, _ in steps}) == 2 else []
