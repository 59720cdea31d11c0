"""Makes a take start or end in a given pose, such as the idle that a game's clips share."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..body import Body, Foot
from ..clip import Clip
from ..compare.poses import Poses
from ..contacts import Contact, cut_contacts, joined_contacts
from ..edit.placing import Move, Placing
from ..edit.scope import Scope
from ..edit.seams import Moment, towards
from ..edit.splicing import concatenated
from ..edit.travel import path_of
from ..edit.warping import displaced, displacement
from ..feet.footprints import Footing
from ..feet.ground import survey
from ..feet.limbs import hinge_range, hips_freedom, limb_freedoms
from ..feet.planting import plant_span
from ..feet.tracks import rolling
from ..solve.constraints.points import PointAt
from ..solve.solver import solve
from ..spans import runs
from ..timing.resampling import retime, reverse
from ..timing.time_map import TimeMap
from ..vectors import length
from ..work import Work

STEP_SECONDS, MOST_TRIMMED, MARGIN = 0.35, 0.6, 1.0  # seconds
WORTH_TRIMMING = 0.025  # metres on a person
CALM = 0.4  # m/s on a person
STEP_HEIGHT, STAYS = 0.04, 0.02  # metres on a person; a standing foot that is further than that from its goal steps


def with_end_pose(
    clip: Clip, body: Body, goal: Clip, frame: int, seconds: float, at_start: bool = False
) -> Work[tuple[Clip, float]]:
    """A planted clip that ends, or starts, in the pose and pace of a frame of `goal`; and how far off that was.

    At that end it may lose a moment, or slow down.
    """
    if not at_start:
        clip = _slowed(_trimmed(clip, goal, frame, body), goal, frame, body, seconds)
        return (yield from _ending(clip, goal, frame, body, seconds))
    result, distance = yield from with_end_pose(reverse(clip), body, reverse(goal), len(goal) - 1 - frame, seconds)
    return reverse(result), distance


def _trimmed(clip: Clip, goal: Clip, frame: int, body: Body) -> Clip:
    """A take that ends in the middle of a stride may have been much nearer the pose a moment before."""
    most = min(round(MOST_TRIMMED * clip.fps), len(clip) // 4)
    ours, theirs = Poses(clip.poses(slice(-most - 1, None)), body, window=0), Poses(goal, body, window=0)
    distances = ours.at(np.arange(most + 1.0)).grid(theirs.at(np.array([float(frame)])))[:, 0]
    best = int(distances.argmin())
    return clip.cut(0, len(clip) - most + best) if distances[best] < distances[-1] - WORTH_TRIMMING else clip


def _slowed(clip: Clip, goal: Clip, frame: int, body: Body, seconds: float) -> Clip:
    """A swinging foot cannot stop at once. Slowing the take down stops it along its own path."""
    ours, theirs = (
        length(_pace(moment, body.anatomy.main_bones)).max() * clip.fps / body.size
        for moment in (Moment.of(clip, -1), Moment.of(goal, frame))
    )
    if ours < theirs + 2 * CALM:
        return clip
    share = (np.arange(1 - len(clip), 1) / (0.4 * seconds * clip.fps) + 1).clip(0, 1)
    return retime(clip, TimeMap.from_speeds(np.sqrt(1 - share**2 * (1 - ((theirs + CALM) / ours) ** 2))))


def _ending(clip: Clip, goal: Clip, frame: int, body: Body, seconds: float) -> Work[tuple[Clip, float]]:
    reach = min(max(round(seconds * clip.fps), 4), len(clip) - 1)
    start = max(len(clip) - 1 - reach - round(MARGIN * clip.fps), 0)
    tail, bone = clip.cut(start, len(clip)), Placing(clip, body).bone
    ground, lags = survey(clip, body).cut(start, len(clip)), np.arange(1 - len(tail), 1)
    standing = cut_contacts(goal.contacts, frame, frame + 1)

    last, wanted = tail.poses(slice(-1, None)), goal.poses(slice(frame, frame + 1))
    ours, theirs = (Poses(pose, body).samples for pose in (last, wanted))
    places = [
        np.r_[path_of(pose, body)[0][0, :2], level]
        for pose, level in ((wanted, survey(goal, body).lowest[frame]), (last, ground.lowest[-1]))
    ]
    move = Move.taking(*places, float(theirs.turns(ours)[0]))
    own, hips = Moment.of(tail, -1), body.carrier
    # To slow down or speed up evenly, the take must end short of where it did, or beyond.
    paces = [_pace(moment, [hips])[0] for moment in (own, Moment.of(move.applied(goal, bone), frame))]
    gap = (paces[1] - paces[0]) * reach / 2
    stays = [
        foot for foot in body.feet if Footing.of(tail, foot).down[-1] and foot.ball_part in {c.part for c in standing}
    ]
    if stays and length(gap) < 5 * STAYS * body.size:  # a foot that stands in both need not move
        gap = rolling(last, body, stays[0]).ball[0] - move.of(rolling(wanted, body, stays[0]).ball[0])
    target = Moment.of(move.then(Move(np.zeros(()), gap * [1, 1, 0])).applied(goal, bone), frame)

    change = towards(own, target, lags, reach)
    travelling = sorted({bone, hips})
    change[:, travelling, 3:6] = _evenly(own, target, lags, reach)[:, travelling, 3:6]
    result = displaced(tail, change)
    contacts, lifts = _steps(tail, target.pose, standing, body, reach)
    result = yield from plant_span(replace(result, contacts=contacts), body, ground, anchored=(True, True))
    if lifts:
        result = yield from _lifted(result, body, lifts)
    result = displaced(result, towards(Moment.of(result, -1), target, lags, reach / 2))
    result = Scope(min(start, 1), len(tail)).applied(tail, result)
    return concatenated([clip.cut(0, start), result]) if start else result, float(ours.paired(theirs)[0])


def _pace(moment: Moment, bones: list[int]) -> np.ndarray:
    """How far each bone goes in a frame."""
    now, then = (pose.pose_of(bones).positions[0] for pose in (moment.pose, displaced(moment.pose, moment.pace[None])))
    return then - now


def _evenly(own: Moment, goal: Moment, lags: np.ndarray, reach: int) -> np.ndarray:
    """As `towards`, with the least acceleration: a cubic from no change to the whole of it."""
    gap, pace = displacement(own.pose, goal.pose)[0], goal.pace - own.pace
    return CubicHermiteSpline([-reach, 0], [0 * gap, gap], [0 * pace, pace])(lags.clip(min=-reach))


def _steps(
    tail: Clip, pose: Clip, standing: tuple[Contact, ...], body: Body, reach: int
) -> tuple[tuple[Contact, ...], dict[Foot, np.ndarray]]:
    """The contacts that lead to the pose, and the lift of each foot that needs a step of its own to get there."""
    contacts, lifts, count = list(tail.contacts), {}, len(tail)
    span = max(min(round(STEP_SECONDS * tail.fps), reach // len(body.feet) - 1), 2)
    latest = count - max(span // 5, 2)
    for foot in body.feet:
        parts, down = (foot.heel_part, foot.ball_part), Footing.of(tail, foot).down
        own = [contact for contact in contacts if contact.part in parts]
        wanted = [replace(c, start=count - max(span // 5, 2), stop=count) for c in standing if c.part in parts]
        gap = length(rolling(pose, body, foot).ball[0] - rolling(tail, body, foot).ball[-1]) / body.size
        swings = [stop - start for start, stop in runs(~down[-reach:])]
        if wanted and down[-1] and (gap < STAYS or max(swings, default=0) >= span / 2):
            continue
        # The foot is free from here until it lands for good.
        free, lands = (
            (max(latest - span, 1), latest) if down[-1] else (runs(~down)[-1][0], wanted[0].start if wanted else count)
        )
        if wanted and down[-1]:
            share = ((np.arange(count) - free) / (lands - free)).clip(0, 1)
            lifts[foot], latest = STEP_HEIGHT * body.size * np.sin(np.pi * share) ** 2, max(free, 3)
        contacts = [c for c in contacts if c not in own] + list(cut_contacts(own, 0, free))
        contacts += [replace(contact, start=max(lands, free)) for contact in wanted]
    return joined_contacts(contacts), lifts


def _lifted(clip: Clip, body: Body, lifts: dict[Foot, np.ndarray]) -> Work[Clip]:
    frames, ends = np.arange(len(clip)), [foot.limb.end for foot in body.feet]
    pose, constraints = clip.pose_of(ends), []
    for number, foot in enumerate(body.feet):
        places = pose.positions[:, number] + np.outer(lifts.get(foot, 0 * frames), [0, 0, 1])
        constraints += [PointAt(foot.limb.end, frames, 1000 / body.size, places), hinge_range(clip, body, foot.limb)]
    freedoms = [hips_freedom(body, True), *(free for foot in body.feet for free in limb_freedoms(body, foot.limb))]
    solved = (yield from solve(clip, freedoms, constraints)).clip
    return solved.oriented(dict(zip(ends, pose.rotations.swapaxes(0, 1), strict=True)))
