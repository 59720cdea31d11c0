"""Finds the way past an obstacle: under it, over it or to one side.

The nearest way out of a beam is backward on one frame and forward on the next, so a body that is only pushed out goes
straight through. Here each encounter gets one direction, and each sphere of the body a level to reach along it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..body import Body
from ..clip import Clip
from ..frames.smoothing import blurred
from ..frames.spans import distance_to, ease, fill_gaps, runs
from ..geometry import rotations as rot
from ..geometry.surfaces import Levels, Placed
from ..geometry.vectors import LEFT, UP, X, across, cross, dot, length, unit
from ..solve.constraint import Constraint
from ..solve.constraints.angles import Turned
from ..solve.constraints.points import PointCloudCollision
from .spheres import TRUNK, Spheres
from .steps import Plan
from .sweeps import NO_LEVEL, Sweep

AROUND, LEAD = 0.6, 0.03  # seconds looked at either side of an encounter, and that the body is clear ahead of time
SAME_ENCOUNTER, COVERED = 0.3, 0.1  # seconds between touches that are one encounter, and that a passage sees to
STEP_PADDING, STANDING = 0.06, 1.5  # seconds that a foot is low around its step; a longer step is standing still
DETOUR, DETOUR_PER_METRE, DETOUR_BLUR = 0.8, 3, 0.05  # seconds to turn aside: at least, for each metre, and smoothing
# Metres on a person: the most that the body and a step are moved, and what leaning alone can clear.
FURTHEST_MOVE, FURTHEST_STEP, LEAN = 1.0, 0.6, 0.08
# Metres on a person: travel too short to have a side, extra room, a swing that comes near, and a full hurdle.
STILL, SPARE, NEAR_SWING, HURDLE = 0.05, 0.005, 0.1, 0.25
FASTEST = 8  # metres a second; what is further off than this covers in a frame needs no sweep
STEEP = 0.7  # the Z of a direction, beyond which it is over or under
STOOP, ARCH = 15.0, 0.8  # weight per radian of a bow; share of an obstacle's height that a swing is lifted by
STEP_ROOM = 0.25  # between a step and an obstacle, as a share of its height


@dataclass(eq=False)
class Passage:
    """Has the `members` among the spheres pass beyond `levels` (frames, spheres) along a direction."""

    direction: np.ndarray
    members: np.ndarray
    span: slice
    depth: float
    levels: np.ndarray


class Obstacle:
    """Keeps a clip's body `margin` clear of a surface over a span. It learns from each attempt at that clip."""

    def __init__(
        self, surface: Placed, span: slice, margin: float, clip: Clip, body: Body | None, spheres: Spheres
    ) -> None:
        self.surface, self.span, self.margin = surface, span, margin
        self.clip, self.body, self.spheres = clip, body, spheres
        self.size, self.passages = body.size if body else clip.skeleton.size, list[Passage]()
        self.floor = np.full(len(clip), -np.inf)
        self.on_leg, self.standing = np.zeros(len(spheres.bones), bool), np.zeros((len(clip), len(spheres.bones)), bool)
        if body is None:
            return
        plan = Plan(clip, body)
        for index, foot in enumerate(body.feet):
            self.floor = np.maximum(self.floor, plan.ground(index))
            self.on_leg |= spheres.limbs == body.anatomy.limbs.index(foot.limb)
            self.standing |= plan.down[index, :, None] & np.isin(spheres.bones, foot.limb.joints[1:])

    def _sweep(self, clip: Clip, span: slice) -> Sweep:
        span = slice(max(span.start, self.span.start), min(span.stop, self.span.stop))
        return Sweep(clip, span, self.spheres, self.surface, self.floor, self.size)

    def gaps(self, clip: Clip) -> np.ndarray:
        """Measures the least room (frames, spheres) on each frame and on the way to its neighbours."""
        gaps = np.full((len(clip), len(self.spheres.bones)), np.inf)
        centres = self.spheres.centres(clip.poses(self.span))
        gaps[self.span] = self.surface.nearest(centres, np.r_[self.span])[0] - self.spheres.radii
        near = ndimage.maximum_filter1d(gaps.min(axis=1) < self.margin + FASTEST * self.size / clip.fps, 3)
        for span in runs(near):
            sweep = self._sweep(clip, slice(*span))
            gaps[sweep.span] = -sweep.on_frames(-sweep.gaps())
        return gaps

    def learn(self, clip: Clip) -> bool:
        """Raises the levels, or adds passages, for wherever an attempt still touches. Returns whether it does."""
        hits = self.gaps(clip) < self.margin / 2
        if not hits.any():
            return False
        for passage in self.passages:
            hits &= ~self._raise(passage, clip)
        limbs = self.spheres.limbs
        arms = [limbs == limb for limb in np.unique(limbs[~self.on_leg & (limbs != TRUNK)])]
        for group in (limbs == TRUNK, self.on_leg, *arms):
            for start, stop in runs(fill_gaps(np.any(hits[:, group], axis=1), SAME_ENCOUNTER * clip.fps)):
                if hits[start:stop, group].any() and (chosen := self._choose(clip, group, start, stop, hits)):
                    self.passages.append(chosen)
                    hits &= ~self._raise(chosen, clip)
        return True

    def _choose(self, clip: Clip, group: np.ndarray, start: int, stop: int, hits: np.ndarray) -> Passage | None:
        """The direction in which the least has to move, with the natural ones counted cheaper."""
        around, is_leg = round(AROUND * clip.fps), bool(self.on_leg[group].any())
        is_arm = not is_leg and bool((self.spheres.limbs[group] != TRUNK).all())
        sweep = self._sweep(clip, slice(start - around, stop + around))
        all_parts = group if is_arm else np.ones_like(group)
        travel, normals = sweep.approach(start, stop, hits & group)
        side = cross(UP, travel) if length(across(travel, UP)) > STILL * self.size else X
        members = group if is_arm or is_leg else ~self.on_leg
        # Each cost multiplies the distance: a trunk ducks rather than jumps, and a leg steps over rather than under.
        options = [(UP, members, 1.0 if is_leg or is_arm else 4.0), (-UP, members, 4 if is_leg else 1)]
        options += [(sign * unit(side), all_parts, 1 if is_arm else 2) for sign in (1, -1)]
        if dot(normals[0], normals[-1]) > 0:  # it leaves on the side that it came in
            options.append((unit(normals.mean(axis=0)), all_parts, 0.9 if is_arm else 1.5))
        best, lowest = None, np.inf
        for direction, chosen, cost in sorted(options, key=lambda option: option[2]):
            furthest = min(FURTHEST_MOVE * self.size, lowest / cost)
            if cost * (depth := sweep.way_out(direction, chosen, self.margin, furthest)) < lowest:
                levels = np.full(self.standing.shape, NO_LEVEL)
                best, lowest = Passage(direction, chosen, sweep.span, depth, levels), cost * depth
        return best

    def _raise(self, passage: Passage, clip: Clip) -> np.ndarray:
        """Returns the frames and spheres that the passage sees to."""
        sweep, span = self._sweep(clip, passage.span), passage.span
        # An attempt has gone some of the way, and the search must start from the same free place as before.
        origins = self.spheres.centres(self.clip.poses(span)) @ passage.direction + passage.depth
        levels = sweep.levels(passage.direction, passage.members, self.margin + SPARE * self.size, origins)
        levels = ndimage.maximum_filter1d(levels, 2 * round(LEAD * clip.fps) + 1, axis=0)
        passage.levels[span] = np.maximum(passage.levels[span], levels)
        near = distance_to(np.any(passage.levels > NO_LEVEL, axis=1)) < COVERED * clip.fps
        return near[:, None] & passage.members

    def _needs(self, passage: Passage) -> np.ndarray:
        return np.maximum(passage.levels - self.spheres.centres(self.clip) @ passage.direction, 0)

    def constraints(self, weight: float) -> list[Constraint]:
        """Returns the constraints that take the body through the passages found so far."""
        found, spheres = list[Constraint](), self.spheres
        for passage in self.passages:
            levels = np.where(self.standing & (passage.direction[2] > STEEP), NO_LEVEL, passage.levels)
            for bone in np.unique(spheres.bones[(levels > NO_LEVEL).any(axis=0)]).tolist():
                own = spheres.bones == bone
                frames = np.flatnonzero((levels[:, own] > NO_LEVEL).any(axis=1))
                surface = Levels(levels[:, own], passage.direction)
                points = spheres.locals[own]
                found.append(PointCloudCollision(bone, frames, weight, surface, points, np.zeros(len(points))))
            if self.body and not self.body.is_quadruped and passage.direction[2] < -STEEP:
                found += self._stoop(passage, self.body)
        return found

    def _stoop(self, passage: Passage, body: Body) -> list[Constraint]:
        """An upright back cannot tell which way to bend, and would as soon do the limbo."""
        needs, chest = self._needs(passage)[:, self.spheres.limbs == TRUNK].max(axis=1), body.anatomy.chest
        if not len(frames := np.flatnonzero(needs)):
            return []
        turns = self.clip.poses(frames).pose_of([chest]).rotations[:, 0]
        bow = rot.about(body.direction(chest, LEFT), min(2 * needs.max() / self.size, 1.0))
        return [Turned(chest, frames, STOOP, rot.multiply(turns, bow))]

    def make_room(self, plan: Plan, strength: float) -> None:
        """Moves the steps that are in the way, since a foot that stands cannot dodge."""
        self.learn(self.clip)
        for passage in self.passages:
            if passage.direction[2] > STEEP and self.on_leg[passage.members].any():
                self._step_across(plan, passage, strength)
                self._swing_across(plan, passage, strength)
            elif abs(passage.direction[2]) < STEEP and passage.members.all():
                self._walk_around(plan, passage, strength)

    def _step_across(self, plan: Plan, passage: Passage, strength: float) -> None:
        spheres, extra = self.spheres, round(STEP_PADDING * self.clip.fps)
        for step in plan.steps:
            span = slice(max(step.start - extra, 0), step.stop + extra)
            if step.is_given or min(span.stop, passage.span.stop) <= max(span.start, passage.span.start):
                continue
            sweep, limb = self._sweep(self.clip, span), plan.body.feet[step.foot].limb
            own, margin = np.isin(spheres.bones, limb.joints[1:]), self.margin + STEP_ROOM * passage.depth
            ways = [
                (sweep.way_out(way, own, margin, FURTHEST_STEP * self.size), way) for way in (step.ahead, -step.ahead)
            ]
            if np.isfinite((best := min(ways, key=lambda option: option[0]))[0]):
                step.shift = step.shift + best[0] * best[1] * strength

    def _swing_across(self, plan: Plan, passage: Passage, strength: float) -> None:
        """A foot comes up before it goes over, and is over before it comes down."""
        for index in range(len(plan.body.feet)):
            for *_, frames in plan.swings_of(index):
                if frames[-1] > passage.span.start and frames[0] < passage.span.stop:
                    places = plan.path(index).positions[frames]
                    gaps = self.surface.nearest(places[:, None], frames)[0][:, 0]
                    if gaps.min() < NEAR_SWING * self.size and 0 < gaps.argmin() < len(frames) - 1:
                        share, high = gaps.argmin() / len(frames), passage.depth / (HURDLE * self.size)
                        plan.linger(index, frames, min(high, 1) * (1.7 - 2 * share), min(high, 1) * (2 * share - 0.3))
                        arch = np.sin(np.linspace(0, np.pi, len(frames))) ** 2
                        plan.swings[index, frames, 2] += ARCH * passage.depth * arch * strength

    def _walk_around(self, plan: Plan, passage: Passage, strength: float) -> None:
        needs, fps = self._needs(passage), self.clip.fps
        width = needs[:, self.on_leg | (self.spheres.limbs == TRUNK)].max()
        if width < LEAN * self.size and not needs[:, self.on_leg].any():
            return
        close = fill_gaps(np.any(needs, axis=1), SAME_ENCOUNTER * fps)
        share = 1 - ease(distance_to(close) / (fps * max(DETOUR, DETOUR_PER_METRE * width / self.size)))
        detour = blurred(share, DETOUR_BLUR * fps)[:, None] * across(passage.direction, UP) * width * strength
        for step in plan.steps:
            # Someone who stands still cannot walk round anything.
            if not step.is_given and step.stop - step.start < STANDING * fps:
                step.shift = step.shift + detour[step.frame]
