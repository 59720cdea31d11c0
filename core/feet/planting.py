"""Makes a clip's contacts hold, with the smallest smooth change to the body."""

import numpy as np

from ..body import Body
from ..clip import Clip
from ..smoothing import blurred
from ..solve.constraint import Constraint
from ..solve.constraints.points import PointAt, PointClears
from ..solve.figure import Freedom
from ..solve.solver import solve
from ..spans import distance_to, interpolated
from ..surfaces import Plane
from ..work import Work, stage
from . import footprints
from .detection import unbroken
from .footprints import Footing
from .ground import Ground, survey
from .leaning import lean
from .limbs import hinge_range, hips_freedom, limb_freedoms
from .tracks import floor_velocity, hips_track, rolling

# Weights per metre on a person. A foot is let go over RELEASE seconds, and then only guided.
HOLD, GUIDE, KEEP_OUT, RELEASE = 2e4, 150.0, 5e3, 0.08


def plant(clip: Clip, body: Body, ground: Ground | None = None, keep_path: bool = True) -> Work[Clip]:
    """Without `keep_path`, the body's travel changes to fit its steps, rather than the steps to fit the travel."""
    clip, spans = unbroken(clip, body)
    ground = ground or survey(clip, body)
    parts = []
    for start, stop in spans:
        work = _plant_span(clip.cut(start, stop), body, ground.cut(start, stop), keep_path)
        parts.append((yield from stage(work, start / len(clip), stop / len(clip))))
    return clip.patched(parts)


def skate_velocity(clip: Clip, body: Body) -> np.ndarray:
    """(frames, 2): how fast the feet are carried over the ground while they stand."""
    soles = np.stack([point for foot in body.feet for point in rolling(clip, body, foot)[:2]], axis=1)
    return floor_velocity(soles / body.size, hips_track(clip, body) / body.size, clip.fps) * body.size


def _plant_span(clip: Clip, body: Body, ground: Ground, keep_path: bool) -> Work[Clip]:
    footings = [Footing.of(clip, foot) for foot in body.feet]
    turns = {}
    for foot, footing in zip(body.feet, footings, strict=True):
        turns |= footprints.foot_rotations(clip, body, foot, footing)
    clip = clip.oriented(turns)

    in_place = any(footing.carried.any() for footing in footings)
    carried = skate_velocity(clip, body) if in_place or not keep_path else np.zeros((len(clip), 2))
    gaps = np.array([footprints.sole_heights(clip, foot) - ground.under(foot.ball_part) for foot in body.feet])
    settle = np.column_stack([-np.cumsum(carried, axis=0) / clip.fps * (not in_place), _settling(gaps, footings, clip.fps)])
    clip, gaps = clip.moved(body.carrier, settle), gaps + settle[:, 2]

    frames, constraints = np.arange(len(clip)), list[Constraint]()
    for foot, footing, gap in zip(body.feet, footings, gaps, strict=True):
        ankle, lift = clip.pose_of([foot.limb.end]).positions[:, 0], footprints.lift(gap, footing, clip.fps, body.size)
        places = ankle + np.column_stack([footprints.shift(clip, foot, footing, carried), lift])
        away = np.minimum(distance_to(footing.down) / (RELEASE * clip.fps), 1)
        airborne = frames[~footing.down]
        constraints += [
            PointAt(foot.limb.end, frames, HOLD * (GUIDE / HOLD) ** np.sqrt(away) / body.size, places),
            PointClears(foot.limb.end, airborne, KEEP_OUT / body.size, Plane(np.minimum(ankle[:, 2] - gap, places[:, 2]))),
        ]

    leaning = lean(clip, body, ground)
    limbs = [foot.limb for foot in body.feet] + leaning.arms
    freedoms = [hips_freedom(body), *(freedom for limb in limbs for freedom in limb_freedoms(body, limb))]
    if body.is_quadruped or leaning.constraints:
        freedoms.append(Freedom(body.anatomy.hips, 3.0, easing=0.12))
    constraints += [*leaning.constraints, *(hinge_range(clip, body, limb) for limb in limbs)]
    solution = yield from solve(clip, freedoms, constraints)
    return solution.clip.oriented(turns | leaning.hands)


def _settling(gaps: np.ndarray, footings: list[Footing], fps: float) -> np.ndarray:
    """A slow rise or fall of the whole body that brings it to the ground, so that the legs need not."""
    down = np.array([footing.down for footing in footings])
    standing = down.any(axis=0)
    if not standing.any():
        return np.zeros(len(standing))
    mean_gap = (gaps * down).sum(axis=0) / np.maximum(down.sum(axis=0), 1)
    return -blurred(interpolated(mean_gap, standing), 0.15 * fps)
