"""Retargeting: copy the pose, place the body, then make the source's contacts hold on the new one."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..body import Body
from ..clip import Clip
from ..contacts import Kind
from ..errors import MotionError
from ..feet.detection import unbroken, with_contacts
from ..feet.ground import Ground, survey
from ..feet.planting import plant_spans, steadied
from ..feet.tracks import hips_track
from ..smoothing import blurred
from ..vectors import length
from ..work import Work, stage
from .pose_copy import copy_rotations
from .proportions import back_line, flatten_big_feet, steady_trunk
from .twist import share_twist

CAPTURE_TILT = np.radians(2.5)


class Travel(Enum):
    SCALED = "SCALED"
    SOURCE = "SOURCE"
    IN_PLACE = "IN_PLACE"


@dataclass(frozen=True)
class Settings:
    travel: Travel = Travel.SCALED


@dataclass(frozen=True)
class Retargeted:
    clip: Clip
    ground: Ground


def retarget(
    clip: Clip, source: Body, target: Body, settings: Settings | None = None, base: Clip | None = None
) -> Work[Retargeted]:
    """`base` is the target at rest over the same frames; its sizes and limb lengths may change over time."""
    settings = settings or Settings()
    if source.is_quadruped != target.is_quadruped:
        raise MotionError("One body walks on two legs and the other on four. Pair points on them instead")
    clip, spans = steadied(with_contacts(clip, source), source)
    yield 0.1
    base = base or Clip.at_rest(target.skeleton, len(clip), clip.fps, clip.start)
    contacts = _contacts_for(clip, source, target)
    result = replace(copy_rotations(clip, source, target, base), contacts=contacts, markers=clip.markers)
    scale = _leg_growth(base, target) * target.size / source.size
    ground = survey(clip, source, CAPTURE_TILT)
    hips = _hips_path(clip, source, target, ground, scale, settings)
    result = result.moved(target.carrier, hips - hips_track(result, target))
    back = back_line(clip, source)
    result = result.patched([steady_trunk(result.cut(*span), target, back[slice(*span)]) for span in spans])
    result = flatten_big_feet(result, target)
    yield 0.2
    ground = ground.mapped(target.floor, scale)
    result = yield from stage(plant_spans(result, target, ground, spans), 0.2, 0.95)
    if settings.travel is Travel.IN_PLACE:
        result = _in_place(result, target)
    return Retargeted(share_twist(result, target), ground)


def _contacts_for(clip: Clip, source: Body, target: Body) -> tuple:
    """A paw has no heel, and is down for as long as any of the source's foot is."""
    paws = {foot.heel_part: foot.ball_part for foot in target.feet if foot.is_paw}
    renamed = (replace(contact, part=paws.get(contact.part, contact.part)) for contact in clip.contacts)
    return tuple(contact for contact in renamed if contact.part in target.parts)


def _leg_growth(base: Clip, body: Body) -> np.ndarray:
    """The length of the legs on each frame, over their length at rest."""
    tree = body.skeleton.tree
    bones = [bone for leg in body.anatomy.legs for bone in tree.path(leg.upper, leg.end)]
    return length(base.offsets[:, bones]).sum(axis=1) / length(body.skeleton.offsets[bones]).sum()


def _hips_path(
    clip: Clip, source: Body, target: Body, ground: Ground, scale: np.ndarray, settings: Settings
) -> np.ndarray:
    path = hips_track(clip, source)
    if settings.travel is not Travel.SOURCE:
        steps = np.diff(path[:, :2], axis=0, prepend=source.skeleton.offsets[None, 0, :2])
        path[:, :2] = target.skeleton.offsets[0, :2] + np.cumsum(steps * scale[:, None], axis=0)
    # Legs scale, and stand on top of the feet, which have a height of their own.
    theirs, ours = (
        np.mean([f.ball_height if f.is_paw else f.ankle_height for f in body.feet[:2]]) for body in (source, target)
    )
    path[:, 2] = target.floor + ours * scale * source.size / target.size + scale * (path[:, 2] - ground.level - theirs)
    return path


def _in_place(clip: Clip, body: Body) -> Clip:
    """Takes out the travel and leaves the sway of the hips."""
    hips, shift = hips_track(clip, body), np.zeros((len(clip), 3))
    shift[:, :2] = body.skeleton.offsets[0, :2] - hips[:, :2]
    for start, stop in unbroken(clip, body)[1]:
        shift[start:stop, :2] = blurred(shift[start:stop, :2], 0.4 * clip.fps)
    moving = tuple(replace(c, kind=Kind.MOVING_FLOOR) if c.kind is Kind.PLANTED else c for c in clip.contacts)
    return replace(clip.moved(body.carrier, shift), contacts=moving)
