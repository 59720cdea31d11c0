"""From a take and its goals to the edited take.

Jumps are retimed and steps are moved first, and the legs solved to follow. The other goals then act on that result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from ..blend.looped import loop_of
from ..body import Body
from ..clip import Clip
from ..edit.warping import displaced, displacement
from ..solve.mass import centre_of_mass
from ..work import Work, stage
from . import flight, holding, terrain
from .goals import Avoid, Direct, Flight, Footprint, Goal, Place, Terrain, still
from .holding import Feet
from .objectives import Keep, Objectives
from .obstacles import Obstacle
from .spheres import Spheres
from .steps import Footstep, Plan
from .windows import Window, around

# What counts as met: metres on a person for a point, and for the whole body; and radians.
CLOSE, ROUGHLY, ALIGNED = 0.002, 0.015, np.radians(1)
STEP_EASING, STEP_SPREAD = 0.1, 0.5  # seconds
G = TypeVar("G", bound=Goal)


class Miss(NamedTuple):
    """A goal at its worst, in metres or radians. One that could not be tried has a `reason`."""

    amount: float = 0.0
    frame: int = 0
    is_met: bool = True
    is_angle: bool = False
    reason: str = ""

    @classmethod
    def worst(cls, amounts: np.ndarray, start: int, allowed: float, is_angle: bool = False) -> "Miss":
        return cls(float(amounts.max()), start + int(amounts.argmax()), bool(amounts.max() <= allowed), is_angle)


@dataclass(frozen=True, eq=False)
class Outcome:
    """With a miss for each goal, and the worst of the feet on the ground."""

    clip: Clip
    misses: list[Miss]
    feet: Miss


def spread_of(goal: Goal, objectives: Objectives) -> float:
    return objectives.spread if goal.spread is None else goal.spread


def easing_of(spreads: Sequence[float]) -> float:
    """A spring has all but come to rest after four times its easing."""
    return float(np.mean(spreads)) / 4


def edit(clip: Clip, body: Body | None, goals: Sequence[Goal], objectives: Objectives | None = None) -> Work[Outcome]:
    """The clip must have its contacts. Without a body, goals for feet and jumps are only reported."""
    return _Problem(clip, body, goals, objectives or Objectives()).solved()


class _Problem:
    def __init__(self, clip: Clip, body: Body | None, goals: Sequence[Goal], objectives: Objectives) -> None:
        self.clip, self.body, self.goals, self.objectives = clip, body, goals, objectives
        self.size = body.size if body else clip.skeleton.size
        self.needs = list[tuple[np.ndarray, float]]()
        self.steps, self.heights = dict[Goal, list[Footstep]](), dict[flight.Jump, float]()

    @cached_property
    def spheres(self) -> Spheres:
        return Spheres.of(self.clip, self.body)

    def solved(self) -> Work[Outcome]:
        stepped, plan = self.clip, None
        if self.body:
            plan = self._plan((yield from stage(self._retimed(self.body), 0, 0.1)), self.body)
            stepped = yield from stage(self._stepped(plan), 0.15, 0.5)
        result = yield from stage(self._reached(stepped, self.goals), 0.5, 1)
        slips = holding.slips(result, plan, Feet.of(plan), self.goals) if plan else np.zeros((0, len(result)))
        misses = [self._miss(goal, stepped, result, slips) for goal in self.goals]
        worst = slips.max(axis=0, initial=0) * self.objectives.keep_contacts
        return Outcome(result, misses, Miss.worst(worst, 0, 2.5 * CLOSE * self.size))

    def _retimed(self, body: Body) -> Work[Clip]:
        clip, flights = self.clip, self._all(Flight)
        for goal in flights:
            for jump in flight.jumps(clip, goal.start, goal.stop):
                rise = goal.rise * min(goal.weight, 1)
                # A point that is held up in the air takes the body up with it, by as much as it would without gravity.
                if pins := [g for g in self.goals if isinstance(g, Place) and jump[0] < g.start and g.stop <= jump[1]]:
                    frames = np.concatenate([pin.frames for pin in pins])
                    lifted = yield from self._reached(clip, pins)
                    old, new = (centre_of_mass(own.poses(frames), body)[:, 2].mean() for own in (clip, lifted))
                    rise = max(rise, new - old) if rise else new - old
                self.heights[jump] = flight.apex(clip, body, jump) + rise
        spreads = [spread_of(goal, self.objectives) for goal in flights]
        return flight.retimed(clip, body, self.heights, min(spreads)) if flights else clip

    def _all(self, kind: type[G]) -> list[G]:
        return [goal for goal in self.goals if isinstance(goal, kind)]

    def _plan(self, clip: Clip, body: Body) -> Plan:
        plan, grounds = Plan(clip, body), self._all(Terrain)
        for footprint in self._all(Footprint):
            self.steps[footprint] = list(filter(None, [plan.place(footprint)]))
        for obstacle in self._all(Avoid):
            Obstacle(obstacle, self._on_ground(plan, grounds), body, self.spheres).make_room(plan)
        for ground in grounds:
            self.steps[ground] = terrain.onto_terrain(plan, ground)
        for ground in grounds:
            terrain.clear_edges(plan, ground, self.steps[ground])
        plan.carry_along()
        self.needs = [(plan.moved_frames(), min(STEP_SPREAD, self.objectives.spread))]
        self.heights = {jump: height + plan.carry[sum(jump) // 2, 2] for jump, height in self.heights.items()}
        for goal in self._all(Flight):
            airborne, spread = np.zeros(len(clip), bool), spread_of(goal, self.objectives)
            for up, down in flight.jumps(self.clip, goal.start, goal.stop):
                airborne[up : down + 1] = True
            self.needs.append((airborne, spread))
            flight.throw(plan, goal, spread)
        return plan

    @staticmethod
    def _on_ground(plan: Plan, grounds: Sequence[Terrain]) -> Clip:
        """Roughly where the terrain will put the body, for finding what it meets there."""
        if not grounds:
            return plan.clip
        trial = Plan(plan.clip, plan.body)
        for ground in grounds:
            terrain.onto_terrain(trial, ground)
        trial.carry_along()
        return plan.clip.moved(plan.body.root_bone, trial.carry * [0, 0, 1])

    def _stepped(self, plan: Plan) -> Work[Clip]:
        body = plan.body
        whole = [plan.path(foot) for foot in range(len(body.feet))]
        if not (windows := around(self.needs, plan.clip)):
            return plan.clip
        clip, parts = plan.clip.moved(body.root_bone, plan.carry), []
        objectives = replace(self.objectives, keep=Keep.ANGLES)
        flights = list[Goal](self._all(Flight))
        for (up, down), height in self.heights.items():
            top = (up + down) // 2
            hips = clip.poses(np.array([top])).pose_of([body.anatomy.hips]).positions[0, 0]
            hips[2] += min(height - flight.apex(clip, body, (up, down)), ROUGHLY * self.size)
            flights.append(Place(start=top, stop=top + 1, bone=body.anatomy.hips, target=still(len(clip), hips)))
        for edges in windows:
            window = Window(clip, body, flights, objectives, edges, STEP_EASING)
            paths = [path.at(slice(window.first, window.last)) for path in whole]
            work = window.solved(Feet.planned(paths, self.size))
            parts.append((yield from stage(work, edges[0] / len(clip), edges[1] / len(clip))))
        return clip.patched(parts)

    def _unmet(self, goal: Goal, clip: Clip) -> np.ndarray:
        """The frames on which a goal needs the take to change."""
        unmet = np.zeros(len(clip), bool)
        if isinstance(goal, Direct):
            unmet[goal.span] = goal.misses(clip, clip) > 1e-5 * (1 if goal.is_angle else self.size)
        elif isinstance(goal, Avoid):
            unmet = Obstacle(goal, clip, self.body, self.spheres).gaps(clip).min(axis=1) < 0
        elif isinstance(goal, Flight) and self.body:
            unmet = flight.misses(clip, self.body, goal) > ROUGHLY * self.size / 2
        return unmet & (goal.weight > 0)

    def _reached(self, clip: Clip, goals: Sequence[Goal]) -> Work[Clip]:
        needs, parts = [(self._unmet(goal, clip), spread_of(goal, self.objectives)) for goal in goals], []
        windows, whole = around(needs, clip), clip
        # A change that reaches one end of a loop goes on at the other.
        reaches_end = self.body and windows and (windows[0][0] == 0 or windows[-1][1] == len(clip))
        loop = loop_of(clip, self.body) if self.body and reaches_end else None
        if is_round := bool(loop and not loop.move.angle and any(unmet[:-1].any() for unmet, _ in needs)):
            windows, clip = [(0, len(clip) - 1)], clip.cut(0, len(clip) - 1)
        for start, stop in windows:
            easing = easing_of([spread for unmet, spread in needs if unmet[start:stop].any()])
            window = Window(clip, self.body, goals, self.objectives, (start, stop), easing, is_round)
            if any(isinstance(goal, Avoid) for goal in window.goals):
                window.watch(self.spheres)
            parts.append((yield from stage(window.solved(), start / len(clip), stop / len(clip))))
        if is_round:
            parts.append(displaced(whole.cut(len(clip), len(whole)), displacement(clip.cut(0, 1), parts[0].cut(0, 1))))
        return whole.patched(parts) if parts else whole

    def _miss(self, goal: Goal, before: Clip, after: Clip, slips: np.ndarray) -> Miss:
        # A goal that was asked to be met only in part has not failed.
        allowed = ROUGHLY * self.size if goal.weight >= 1 else np.inf
        if isinstance(goal, Direct):
            allowed *= ALIGNED / (ROUGHLY * self.size) if goal.is_angle else CLOSE / ROUGHLY
            return Miss.worst(goal.misses(before, after), goal.start, allowed, goal.is_angle)
        if isinstance(goal, Avoid):
            depths = -Obstacle(goal, before, self.body, self.spheres).gaps(after).min(axis=1)
            return Miss.worst(np.maximum(depths, 0), 0, allowed)
        if self.body is None:
            return Miss(0, goal.start, False, reason="it needs a rig that is recognised as a body")
        if isinstance(goal, Flight):
            return self._flight_miss(goal, after, self.body, allowed)
        if not (steps := self.steps[goal]):
            reason = (
                "that foot takes no step on its frame"
                if isinstance(goal, Footprint)
                else "its mesh is under none of the steps"
            )
            return Miss(0, goal.start, False, reason=reason)
        own = np.zeros(slips.shape, bool)
        for step in steps:
            own[step.foot, step.start : step.stop] = True
        return Miss.worst((slips * own).max(axis=0), 0, allowed / 3)

    def _flight_miss(self, goal: Flight, after: Clip, body: Body, allowed: float) -> Miss:
        if not (jumps := flight.jumps(self.clip, goal.start, goal.stop)):
            return Miss(0, goal.start, False, reason="the body never leaves the ground on its frames")
        amounts = flight.misses(after, body, goal)
        for up, down in jumps:
            short = self.heights[up, down] - flight.apex(after, body, (up, down))
            amounts[(up + down) // 2] = max(amounts[(up + down) // 2], short)
        return Miss.worst(amounts, 0, allowed)
