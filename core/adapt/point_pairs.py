"""Retargeting onto a figure of any structure, from points that the artist has paired."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..errors import MotionError
from ..feet.detection import with_contacts
from ..feet.footprints import Footing
from ..feet.ground import estimate_ground
from ..frames.smoothing import decay_from_keys
from ..frames.spans import distance_to, runs
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.surfaces import Plane
from ..geometry.vectors import length
from ..signal.jumps import split_at_jumps
from ..solve.constraint import Constraint
from ..solve.constraints.points import PointAt, PointSurfaceDistance
from ..solve.model import JointDof
from ..solve.solver import Level, solve
from ..work import Work, stage

FOLLOW, HOLD, KEEP_OUT = 30.0, 1500.0, 300.0  # weights per metre on a person
SAME_SPOT = 0.25  # metres on a person: points that are nearer than this at rest are taken to coincide
LEVELS = (Level(0.15, 0.1, 8, 0.02), Level(0.05, 0.3, 10, 0.005), Level(0.0, 1.0, 16, 0.001, easing=0.03))


@dataclass(frozen=True, eq=False)
class PointPair:
    """A point on a bone of each figure, in metres in that bone's space."""

    source: int
    target: int
    source_point: np.ndarray = field(default_factory=lambda: np.zeros(3))
    target_point: np.ndarray = field(default_factory=lambda: np.zeros(3))
    weight: float = 1.0


def follow_points(
    clip: Clip, source: Body | None, base: Clip, pairs: Sequence[PointPair], floor: float
) -> Work[tuple[Clip, float]]:
    """Returns the target's clip, and the mean distance that it stays from the points.

    `base` is the target at rest over the same frames, standing on `floor`. If the source is a body, a point on one of
    its feet is planted whenever that foot is.
    """
    if not pairs:
        raise MotionError("Add at least one pair of points")
    plan = _Plan(with_contacts(clip, source) if source else clip, source, base, pairs, floor)
    result, parts = plan.first_guess(), []
    for start, stop in split_at_jumps(clip, [pair.source for pair in pairs], plan.size / plan.scale)[1]:
        work = solve(result.cut(start, stop), plan.dofs(), plan.constraints(start, stop), LEVELS)
        parts.append((yield from stage(work, start / len(clip), stop / len(clip))).clip)
    result = result.patched(parts)
    return result, float(length(_points(result.pose, pairs, "target") - plan.goals).mean())


def _points(pose: Pose, pairs: Sequence[PointPair], side: str) -> np.ndarray:
    return np.stack([pose.point(getattr(pair, side), getattr(pair, f"{side}_point")) for pair in pairs], axis=-2)


class _Plan:
    """The source brought to the target's size, and where that puts each point."""

    def __init__(self, clip: Clip, source: Body | None, base: Clip, pairs: Sequence[PointPair], floor: float) -> None:
        self.clip, self.source, self.base, self.pairs = clip, source, base, pairs
        skeleton, tree = base.skeleton, base.skeleton.tree
        standing = source.reference_pose if source else clip.skeleton.rest
        theirs, self.ours = _points(standing, pairs, "source"), _points(skeleton.rest, pairs, "target")
        soles = (
            min(standing.positions[f.limb.end, 2] - f.ankle_height for f in source.feet)
            if source
            else standing.positions[:, 2].min()
        )
        level = (
            estimate_ground(clip, source).level if source else np.percentile(clip.pose.positions[..., 2].min(axis=1), 5)
        )
        heights, our_heights = theirs[:, 2] - soles, self.ours[:, 2] - floor
        tall = length(np.ptp(standing.positions[1:] if len(standing.positions) > 1 else theirs, axis=0))
        fits = heights.max() > 0.1 * tall and our_heights.max() > 0
        self.scale = float(heights @ our_heights / (heights @ heights)) if fits else 1.0
        self.size = self.scale * (source.size if source else max(float(tall), 1e-6) / 2)

        bones = [pair.source for pair in pairs]
        self.turns = rot.change(standing.rotations[bones], clip.pose.rotations[:, bones])
        apart = self.ours - theirs * self.scale
        apart -= [*apart[:, :2].mean(axis=0), floor - soles * self.scale]
        apart *= (length(apart) < SAME_SPOT * self.size)[:, None]
        origin = np.r_[clip.skeleton.offsets[0, :2], level]
        self.goals = (_points(clip.pose, pairs, "source") - origin) * self.scale + np.r_[skeleton.offsets[0, :2], floor]
        self.goals += rot.rotate(self.turns, apart)

        self.root = tree.common_ancestor([pair.target for pair in pairs])
        while self.root in skeleton.welded:
            self.root = int(skeleton.parents[self.root])
        self.planted = [self._plant(index) for index in range(len(pairs))]

    def _plant(self, index: int) -> np.ndarray | None:
        """Holds a point on a foot still, at its height at rest, in each stance."""
        below, feet = self.clip.skeleton.tree.below, self.source.feet if self.source else ()
        foot = next((foot for foot in feet if below[foot.limb.end, self.pairs[index].source]), None)
        if foot is None:
            return None
        footing, goals = Footing.of(self.clip, foot), self.goals[:, index]
        fixed, wanted = footing.fixed & ~footing.carried, goals.copy()
        for start, stop in runs(fixed):
            wanted[start:stop] = np.median(goals[start:stop], axis=0)
            if abs(wanted[start, 2] - self.ours[index, 2]) < 0.1 * self.size:
                wanted[start:stop, 2] = self.ours[index, 2]
        goals += decay_from_keys(wanted - goals, fixed, 0.06 * self.clip.fps)
        return fixed

    def first_guess(self) -> Clip:
        """The whole figure moved as one piece. Where the points leave it free to turn, it turns as the source does."""
        weights = np.array([pair.weight for pair in self.pairs])
        ours, goals = (points - np.average(points, -2, weights)[..., None, :] for points in (self.ours, self.goals))
        nearest_root = int(self.clip.skeleton.tree.depths[[pair.source for pair in self.pairs]].argmin())
        spread = np.einsum("p,fpi,pj->fij", weights, goals, ours)
        spread += rot.to_matrix(self.turns[:, nearest_root]) * (0.3 * weights @ length(ours) ** 2 + 1e-6 * self.size**2)
        left, _, right = np.linalg.svd(spread)
        left[..., 2] *= np.linalg.det(left @ right)[:, None]
        turn = rot.from_matrix(left @ right)
        shift = np.average(self.goals, 1, weights) - rot.rotate(turn, np.average(self.ours, 0, weights))
        return replace(self.base.moved(self.root, shift, turn), markers=self.clip.markers)

    def dofs(self) -> list[JointDof]:
        tree = self.base.skeleton.tree
        moved = np.flatnonzero(tree.below[self.root] & tree.below[:, [pair.target for pair in self.pairs]].any(axis=1))
        return [
            JointDof(self.root, 1 / self.size, is_translation=True, easing=0.05),
            *(JointDof(bone, easing=0.05) for bone in moved.tolist()),
        ]

    def constraints(self, start: int, stop: int) -> list[Constraint]:
        frames, found = np.arange(stop - start), list[Constraint]()
        for index, (pair, planted) in enumerate(zip(self.pairs, self.planted, strict=True)):
            goals, weights = self.goals[start:stop, index], np.full(len(frames), FOLLOW * pair.weight)
            # One rigid piece cannot stand on two feet that move apart, so its points are only followed.
            if (
                planted is not None
                and sum(
                    other.target == pair.target
                    for other, down in zip(self.pairs, self.planted, strict=True)
                    if down is not None
                )
                == 1
            ):
                away = np.minimum(distance_to(planted[start:stop]) / (0.1 * self.clip.fps), 1)
                weights = HOLD * (weights / HOLD) ** np.sqrt(away)
                lowest = Plane(np.minimum(goals[:, 2], self.ours[index, 2]))
                found.append(
                    PointSurfaceDistance(pair.target, frames, KEEP_OUT / self.size, lowest, local=pair.target_point)
                )
            found.append(PointAt(pair.target, frames, weights / self.size, goals, pair.target_point))
        return found
