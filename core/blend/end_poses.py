"""Makes a take start or end in a given pose, such as the idle that a game's clips share."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..body import Body
from ..clip import Clip
from ..compare.poses import Poses
from ..contacts import Contact, cut_contacts, joined_contacts
from ..edit.placing import Placing, PlanarTransform
from ..edit.scope import Scope
from ..edit.seams import PoseAndVelocity, inertialize
from ..edit.splicing import concatenated
from ..edit.travel import path_of
from ..edit.warping import displaced, displacement
from ..feet.footprints import Footing
from ..feet.ground import estimate_ground
from ..feet.planting import plant_span
from ..feet.stepping import stepping
from ..feet.tracks import rolling
from ..frames.spans import runs
from ..geometry.vectors import length
from ..timing.resampling import retime, reverse
from ..timing.time_map import TimeMap
from ..work import Work

STEP_SECONDS, MOST_TRIMMED, MARGIN = 0.35, 0.6, 1.0  # seconds
WORTH_TRIMMING = 0.025  # metres on a person
CALM = 0.4  # m/s on a person
STAYS = 0.02  # metres on a person; a standing foot that is further than that from its goal steps
SLOWING = 0.4  # the last share of the time to the pose, in which the take slows down


def with_end_pose(
    clip: Clip, body: Body, goal: Clip, frame: int, seconds: float, at_start: bool = False
) -> Work[tuple[Clip, float]]:
    """Makes a planted clip end, or start, in the pose and pace of a frame of `goal`, and says how far off that was.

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
        for moment in (PoseAndVelocity.of(clip, -1), PoseAndVelocity.of(goal, frame))
    )
    if ours < theirs + 2 * CALM:
        return clip
    share = (np.arange(1 - len(clip), 1) / (SLOWING * seconds * clip.fps) + 1).clip(0, 1)
    return retime(clip, TimeMap.from_speeds(np.sqrt(1 - share**2 * (1 - ((theirs + CALM) / ours) ** 2))))


def _ending(clip: Clip, goal: Clip, frame: int, body: Body, seconds: float) -> Work[tuple[Clip, float]]:
    reach = min(max(round(seconds * clip.fps), 4), len(clip) - 1)
    start = max(len(clip) - 1 - reach - round(MARGIN * clip.fps), 0)
    tail, bone = clip.cut(start, len(clip)), Placing(clip, body).bone
    ground, lags = estimate_ground(clip, body).cut(start, len(clip)), np.arange(1 - len(tail), 1)
    standing = cut_contacts(goal.contacts, frame, frame + 1)

    last, wanted = tail.poses(slice(-1, None)), goal.poses(slice(frame, frame + 1))
    ours, theirs = (Poses(pose, body).samples for pose in (last, wanted))
    places = [
        np.r_[path_of(pose, body)[0][0, :2], level]
        for pose, level in ((wanted, estimate_ground(goal, body).lowest[frame]), (last, ground.lowest[-1]))
    ]
    move = PlanarTransform.between(places[0], places[1], float(theirs.turns(ours)[0]))
    own, hips = PoseAndVelocity.of(tail, -1), body.root_bone
    # To slow down or speed up evenly, the take must end short of where it did, or beyond.
    paces = [_pace(moment, [hips])[0] for moment in (own, PoseAndVelocity.of(move.applied(goal, bone), frame))]
    gap = (paces[1] - paces[0]) * reach / 2
    stays = [
        foot for foot in body.feet if Footing.of(tail, foot).down[-1] and foot.ball_part in {c.part for c in standing}
    ]
    if stays and length(gap) < 5 * STAYS * body.size:  # a foot that stands in both need not move
        gap = rolling(last, body, stays[0]).ball[0] - move.of(rolling(wanted, body, stays[0]).ball[0])
    target = PoseAndVelocity.of(move.then(PlanarTransform(np.zeros(()), gap * [1, 1, 0])).applied(goal, bone), frame)

    change = inertialize(own, target, lags, reach)
    travelling = sorted({bone, hips})
    change[:, travelling, 3:6] = _evenly(own, target, lags, reach)[:, travelling, 3:6]
    result = displaced(tail, change)
    result = _stepped(result, tail, target.pose, standing, body, reach)
    result = yield from plant_span(result, body, ground, anchored=(True, True))
    result = displaced(result, inertialize(PoseAndVelocity.of(result, -1), target, lags, reach / 2))
    result = Scope(min(start, 1), len(tail)).applied(tail, result)
    return concatenated([clip.cut(0, start), result]) if start else result, float(ours.paired(theirs)[0])


def _pace(moment: PoseAndVelocity, bones: list[int]) -> np.ndarray:
    """How far each bone goes in a frame."""
    now, then = (pose.pose_of(bones).positions[0] for pose in (moment.pose, displaced(moment.pose, moment.pace[None])))
    return then - now


def _evenly(own: PoseAndVelocity, goal: PoseAndVelocity, lags: np.ndarray, reach: int) -> np.ndarray:
    """As `inertialize`, with the least acceleration: a cubic from no change to the whole of it."""
    gap, pace = displacement(own.pose, goal.pose)[0], goal.pace - own.pace
    return CubicHermiteSpline([-reach, 0], [0 * gap, gap], [0 * pace, pace])(lags.clip(min=-reach))


def _stepped(clip: Clip, before: Clip, pose: Clip, standing: tuple[Contact, ...], body: Body, reach: int) -> Clip:
    """With the contacts that lead to the pose. Feet that have no step left in which to get there take one each."""
    count, span = len(clip), max(min(round(STEP_SECONDS * clip.fps), reach // len(body.feet) - 1), 2)
    lands = latest = count - max(span // 5, 2)
    for foot in body.feet:
        parts, down = (foot.heel_part, foot.ball_part), Footing.of(clip, foot).down
        wanted = [replace(contact, start=lands, stop=count) for contact in standing if contact.part in parts]
        gap = length(rolling(pose, body, foot).ball[0] - rolling(before, body, foot).ball[-1]) / body.size
        swing = max((stop - start for start, stop in runs(~down[-reach:])), default=0)
        if not down[-1]:
            clip = replace(clip, contacts=joined_contacts([*clip.contacts, *wanted]))
        elif not wanted or (gap > STAYS and swing < span / 2):
            frames = np.arange(count)
            clip = stepping(clip, body, foot, (frames >= latest - span) & (frames < (latest if wanted else count)))
            latest = max(latest - span, span)
    return clip
