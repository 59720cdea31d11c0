"""Walks to combine, and measures of the result."""

from functools import cache

import numpy as np
import takes

from core.blend.source import Source
from core.edit.bending import distances_along
from core.edit.placing import Placing, PlanarTransform
from core.edit.travel import path_of
from core.example.walk import walk
from core.timing.resampling import retime
from core.timing.time_map import TimeMap


@cache
def stroll(turning=0.0, seconds=4, speed=1.0):
    clip, body = takes.walking(4, 30)
    clip = retime(walk(clip.skeleton, seconds, 30, turning), TimeMap.steady(seconds * 30 + 1, speed))
    return Source(clip, body)


@cache
def cmu(name):
    clip, body = takes.real(f"cmu/{name}.bvh")
    return Source(clip, body)


def turn(clip, body):
    return float(np.degrees(np.diff(path_of(clip, body)[1][[0, -1]])[0]))


def pace(clip, body):
    return distances_along(path_of(clip, body)[0])[-1] / (len(clip) - 1) * clip.fps


def jerk(clip):
    return np.linalg.norm(np.diff(clip.pose.positions, 2, axis=0), axis=-1).max()


def apart(clip, other, body):
    """After the move that lays the first frame of one on the other's."""
    ours, theirs = Placing(clip, body), Placing(other, body)
    move = PlanarTransform.between(ours.places[0], theirs.places[0], theirs.headings[0] - ours.headings[0])
    return takes.distances(move.applied(clip, body.root_bone), other)[:, body.root_bone :].max() / body.size
