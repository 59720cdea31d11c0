"""Two actors at once: they share one scale of travel, and hands that meet in the source still meet."""

from itertools import product

import numpy as np

from ..feet.tracks import hips_track
from ..frames.spans import hysteresis
from ..geometry.vectors import length
from ..work import Work, stage
from .arms import HandGoal
from .retargeting import Retargeted, Retargeting
from .settings import Travel
from .touches import palm_track
from .volumes import HAND_LENGTH, CollisionProxies

MEETING = 0.16  # metres between two people's palms


def retarget_together(first: Retargeting, second: Retargeting) -> Work[tuple[Retargeted, Retargeted]]:
    actors = (first, second)
    if first.settings.travel is not Travel.SOURCE:
        scale = np.mean([actor.scale.mean() for actor in actors])
        centre = np.mean([hips_track(actor.clip, actor.source)[0, :2] for actor in actors], axis=0)
        for actor in actors:
            actor.travel, actor.origins = np.full(len(actor.clip), scale), (centre, centre)
    ours, theirs = _meetings(first, second)
    return (yield from stage(first.run(ours), 0, 0.5)), (yield from stage(second.run(theirs), 0.5, 1))


def _meetings(first: Retargeting, second: Retargeting) -> tuple[list[HandGoal], list[HandGoal]]:
    actors, goals = (first, second), (list[HandGoal](), list[HandGoal]())
    start = max(actor.clip.start for actor in actors)
    shared = np.arange(start, min(actor.clip.start + len(actor.clip) for actor in actors))
    frames = [shared - actor.clip.start for actor in actors]
    size = (first.source.size + second.source.size) / 2
    for arms in product(first.source.free_arms, second.source.free_arms):
        tracks = [
            palm_track(actor.clip, CollisionProxies(actor.source), arm) for actor, arm in zip(actors, arms, strict=True)
        ]
        apart = (tracks[0][frames[0]] - tracks[1][frames[1]]) / size
        meet = hysteresis(length(apart) < 1.2 * MEETING, length(apart) < MEETING)
        if not meet.any():
            continue
        middle = np.mean(
            [actor.placed(track)[own[meet]] for actor, track, own in zip(actors, tracks, frames, strict=True)], axis=0
        )
        for actor, arm, own, found, sign in zip(actors, arms, frames, goals, (0.5, -0.5), strict=True):
            if limb := actor.target.anatomy.limb(arm.name):
                hand = CollisionProxies(actor.target).palm(limb)[1] / HAND_LENGTH
                goal = HandGoal(arm.name, np.zeros(len(actor.clip), bool), np.zeros((len(actor.clip), 3)), is_palm=True)
                goal.wanted[own[meet]], goal.places[own[meet]] = True, middle + sign * hand * apart[meet]
                found.append(goal)
    return goals
