"""Makes a clip's contacts hold, with the smallest smooth change to the body."""

import numpy as np
from scipy import ndimage

from ..body import Body
from ..clip import Clip
from ..frames.smoothing import blurred, blurred_above, running_median
from ..frames.spans import distance_to, interpolated
from ..geometry.surfaces import Plane
from ..solve.constraints.points import PointAt, PointSurfaceDistance
from ..solve.model import JointDof
from ..solve.solver import solve
from ..work import Work, stage
from . import footprints
from .detection import continuous_spans
from .footprints import Footing
from .ground import Ground, estimate_ground
from .jolts import despike_trunk
from .leaning import Leaning, lean
from .limbs import hinge_range, hips_dof, limb_dofs
from .tracks import rolling

# Weights per metre on a person. A foot is let go over RELEASE seconds, and then only guided.
HOLD, GUIDE, KEEP_OUT, RELEASE = 1000.0, 7.5, 250.0, 0.08
LANDING = 0.022  # seconds
SETTLING, STRIDE_REACH = 0.15, 0.25  # seconds over which the floor is taken to keep its height, and its speed
ATTEMPTS, SUNK = 3, 0.004


def plant(clip: Clip, body: Body, ground: Ground | None = None, keep_path: bool = True) -> Work[Clip]:
    """Without `keep_path`, the body's travel changes to fit its steps, rather than the steps to fit the travel."""
    clip, spans = despike_and_split(clip, body)
    ground, parts = ground or estimate_ground(clip, body), []
    for start, stop in spans:
        work = plant_span(clip.cut(start, stop), body, ground.cut(start, stop), keep_path)
        parts.append((yield from stage(work, start / len(clip), stop / len(clip))))
    return clip.patched(parts)


def despike_and_split(clip: Clip, body: Body) -> tuple[Clip, list[tuple[int, int]]]:
    """The clip without glitches and jolts, and its spans of unbroken motion."""
    clip, spans = continuous_spans(clip, body)
    return clip.patched([despike_trunk(clip.cut(*span), body) for span in spans]), spans


def skate_velocity(clip: Clip, body: Body) -> np.ndarray:
    """(frames, 2): how fast the feet are carried over the ground, by the clip's contacts."""
    sums, counts = np.zeros((len(clip), 2)), np.zeros(len(clip))
    for foot in body.feet:
        footing = Footing.of(clip, foot)
        for track, fixed in zip(rolling(clip, body, foot)[:2], (footing.heel_fixed, footing.ball_fixed), strict=True):
            stays = np.flatnonzero(fixed[1:] & fixed[:-1]) + 1
            sums[stays] += (track[stays] - track[stays - 1])[:, :2] * clip.fps
            counts[stays] += 1
    if (known := counts > 0).any():
        sums[known] = running_median(sums[known] / counts[known, None], int(STRIDE_REACH * clip.fps), "even")
        return ndimage.gaussian_filter1d(interpolated(sums, known), SETTLING * clip.fps, axis=0, mode="nearest")
    return sums


def plant_span(
    clip: Clip,
    body: Body,
    ground: Ground,
    keep_path: bool = True,
    anchored: tuple[bool, bool] | None = None,
    firm_hips: bool = False,
) -> Work[Clip]:
    """For a clip that is one unbroken motion.

    For a window of an edited take, `anchored` says at which ends a standing foot must stay where it is.
    `firm_hips` are where the artist put them, and give way only if the legs cannot reach.
    """
    footings, turns = (
        [Footing.of(clip, foot, anchored or (False, False)) for foot in body.feet],
        dict[int, np.ndarray](),
    )
    for foot, footing in zip(body.feet, footings, strict=True):
        turns |= footprints.foot_rotations(clip, body, foot, footing)
    clip = clip.oriented(turns)

    in_place = any(footing.carried.any() for footing in footings)
    carried = skate_velocity(clip, body) if in_place or not keep_path else np.zeros((len(clip), 2))
    gaps, travel = _gaps(clip, body, ground), -np.cumsum(carried, axis=0) / clip.fps * (not in_place)
    settle = np.zeros(len(clip)) if anchored else _settling(gaps, footings, clip.fps)
    clip, gaps = clip.moved(body.root_bone, np.column_stack([travel, settle])), gaps + settle
    leaning = lean(clip, body, ground)
    # Where the shin carries part of the sole, bending the knee moves it, and the heights must be planned again.
    for attempt in range(ATTEMPTS):
        work = _hold(clip, body, footings, gaps, carried, leaning, firm_hips)
        clip = (yield from stage(work, attempt / ATTEMPTS, (attempt + 1) / ATTEMPTS)).oriented(turns | leaning.hands)
        if all(foot.is_rigid for foot in body.feet) or (gaps := _gaps(clip, body, ground)).min() > -SUNK * body.size:
            break
    return clip


def _gaps(clip: Clip, body: Body, ground: Ground) -> np.ndarray:
    """(feet, frames): how far each sole is above its ground."""
    return np.array([footprints.sole_heights(clip, foot) - ground.under(foot.ball_part) for foot in body.feet])


def _hold(
    clip: Clip,
    body: Body,
    footings: list[Footing],
    gaps: np.ndarray,
    carried: np.ndarray,
    leaning: Leaning,
    firm_hips: bool,
) -> Work[Clip]:
    """Bends the limbs and moves the hips so that each ankle follows its foot's plan."""
    frames, constraints = np.arange(len(clip)), list(leaning.constraints)
    for foot, footing, gap in zip(body.feet, footings, gaps, strict=True):
        end = foot.limb.end
        ankle, lift = clip.pose_of([end]).positions[:, 0], footprints.lift(gap, body, foot, footing, clip.fps)
        places, lowest = (
            ankle + np.column_stack([footprints.shift(clip, foot, footing, carried), lift]),
            ankle[:, 2] - gap,
        )
        # A rigid sole lands with a jerk that flesh and shoes do not have.
        places[:, 2] = blurred_above(places[:, 2], lowest, LANDING * clip.fps)
        away = np.minimum(distance_to(footing.down) / (RELEASE * clip.fps), 1)
        constraints += [
            PointAt(end, frames, HOLD * (GUIDE / HOLD) ** np.sqrt(away) / body.size, places),
            PointSurfaceDistance(
                end, frames[~footing.down], KEEP_OUT / body.size, Plane(np.minimum(lowest, places[:, 2]))
            ),
            hinge_range(clip, body, foot.limb, footing.down),
        ]
    constraints += [hinge_range(clip, body, arm) for arm in leaning.arms]
    limbs = [foot.limb for foot in body.feet] + leaning.arms
    dofs = [hips_dof(body, firm_hips), *(freedom for limb in limbs for freedom in limb_dofs(body, limb))]
    if body.is_quadruped or leaning.constraints:
        dofs.append(JointDof(body.anatomy.hips, 3.0, easing=0.12))
    return (yield from solve(clip, dofs, constraints)).clip


def _settling(gaps: np.ndarray, footings: list[Footing], fps: float) -> np.ndarray:
    """A slow rise or fall of the whole body that brings it to the ground, so that the legs need not."""
    down = np.array([footing.down for footing in footings])
    standing = np.any(down, axis=0)
    if not standing.any():
        return np.zeros(len(standing))
    mean_gap = (gaps * down).sum(axis=0) / np.maximum(down.sum(axis=0), 1)
    return -blurred(interpolated(mean_gap, standing), SETTLING * fps)
