"""One stretch of a take as a problem for the solver."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..frames.spans import distance_to, runs
from ..solve.constraint import Constraint, HuberLoss
from ..solve.constraints.angles import HingeRange
from ..solve.solver import Level, Solution, solve
from ..work import Work, stage
from . import flight, holding
from .goals import Avoid, Direct, Flight, Goal
from .holding import Feet
from .joints import freedoms_of
from .objectives import Objectives
from .obstacles import Obstacle
from .spheres import Spheres
from .steps import Plan

COARSE, FINE = Level(0.07, 0.3, 50, 0.003), Level(0.0, 1.0, 6, 0.001, easing=0.03)
BRISK = replace(COARSE, weight_scale=1.5)
# Weights per metre on a person. A firm goal gives way once it is GIVES weighted units off.
FIRM, SOFT, GIVES, LEVER = 1000.0, 7.0, 0.8, 0.4
HOPELESS = 0.015  # metres on a person; the fine level would make a pop of a goal that the coarse one misses by more
WORTH_A_TRY, SLIP = 0.5, 0.003  # metres on a person
ATTEMPTS = 5


def around(spans: Iterable[tuple[np.ndarray, float]], clip: Clip) -> list[tuple[int, int]]:
    """The windows for masks of frames, each with its spread in seconds. Those that overlap are one."""
    near = np.zeros(len(clip), bool)
    for mask, spread in spans:
        near |= distance_to(mask) <= max(spread * clip.fps, 3)
    return runs(near)


class Window:
    """`clip` is a cut of the take, with a frame to spare at each end if there is one. `span` leaves those out."""

    def __init__(
        self,
        whole: Clip,
        body: Body | None,
        goals: Sequence[Goal],
        objectives: Objectives,
        edges: tuple[int, int],
        easing: float,
        periodic: bool = False,
    ) -> None:
        self.periodic = periodic
        self.first, self.last = max(edges[0] - 1, 0), min(edges[1] + 1, len(whole))
        self.span = slice(edges[0] - self.first, edges[1] - self.first)
        self.clip, self.body, self.objectives, self.easing = whole.cut(self.first, self.last), body, objectives, easing
        self.goals = [g.cut(self.first, self.last) for g in goals if g.start < edges[1] and g.stop > edges[0]]
        self.size = body.size if body else whole.skeleton.size
        self.plan = Plan(self.clip, body) if body else None
        wanted = sorted({bone for goal in self.goals for bone in goal.bones})
        if body and any(isinstance(goal, Avoid) for goal in self.goals):
            wanted += [foot.limb.end for foot in body.feet]
        self.dofs = freedoms_of(self.clip, body, wanted, objectives, easing)
        self.kept = holding.kept(self.clip, body, self.goals, objectives.keep, easing)
        self.obstacles = list[Obstacle]()

    def watch(self, spheres: Spheres) -> None:
        self.obstacles = [Obstacle(g, self.clip, self.body, spheres) for g in self.goals if isinstance(g, Avoid)]
        for obstacle in self.obstacles:
            obstacle.learn(self.clip)

    def _weight(self, goal: Goal, frames: int) -> tuple[float, float]:
        """And where it gives way. A goal on one frame must pull against the springs of a whole second."""
        share = np.sqrt(max(1, self.clip.fps / frames))
        unit = LEVER if getattr(goal, "is_angle", False) else 1 / self.size
        if goal.weight < 1:
            return SOFT * np.sqrt(goal.weight / (1 - goal.weight)) * share * unit, np.inf
        return FIRM * np.sqrt(goal.weight) * share * unit, GIVES * np.sqrt(goal.weight) * share

    def asked(self, goal: Goal, is_fine: bool = False) -> list[Constraint]:
        if isinstance(goal, Direct):
            weight, most = self._weight(goal, goal.stop - goal.start)
            # With a knot on every frame, a goal could pluck a planted foot off the floor for that one frame.
            most *= min(1, (goal.stop - goal.start) / self.clip.fps) if is_fine else 1
            return [HuberLoss(goal.constraint(self.clip, weight), most)]
        if isinstance(goal, Flight) and self.body and goal.weight >= 1:
            return list(flight.falling(self.clip, self.body, goal, 0.3 * FIRM / self.size))
        weight, most = self._weight(goal, round(self.clip.fps))
        found = [c for obstacle in self.obstacles if obstacle.goal is goal for c in obstacle.constraints(weight / 2)]
        return [HuberLoss(constraint, 2 * most) for constraint in found]

    def contacts(self, feet: Feet | None = None, rough: Clip | None = None) -> list[Constraint]:
        """`feet` are planned ones, in place of the take's own. For the fine level, `rough` is the coarse result."""
        if not (self.body and self.plan and (feet or self.objectives.keep_contacts)):
            return []
        feet = feet or Feet.of(self.plan)
        feet = feet.after(rough, self.plan) if rough else feet
        found = holding.feet_held(self.clip, self.body, feet, self.plan.down, self.goals)
        return found + holding.others_held(self.clip, self.body, self.goals)

    def guards(self, constraints: Sequence[Constraint]) -> list[Constraint]:
        """The limits of the joints that these can move."""
        if self.body is None:
            return []
        read = [bone for constraint in constraints for bone in constraint.bones]
        busy = np.zeros(len(self.clip), bool)
        inset = round(1.5 * self.easing * self.clip.fps) + 3
        busy[inset * (self.span.start > 0) : len(busy) - inset * (self.span.stop < len(busy))] = True
        moving = np.any(self.clip.skeleton.tree.below[:, read], axis=1)
        return holding.limited(self.clip, self.body, moving, self.goals, self.objectives, busy)

    def solved(self, feet: Feet | None = None) -> Work[Clip]:
        contacts, start, bones = self.contacts(feet), None, set[int]()
        for attempt in range(ATTEMPTS):
            constraints = [
                *contacts,
                *self.kept,
                *(constraint for goal in self.goals for constraint in self.asked(goal)),
            ]
            constraints += (guards := self.guards(constraints))
            read = {bone for constraint in constraints for bone in constraint.bones}
            work = self._solve(constraints, [COARSE], start if read == bones else None)
            rough = yield from stage(work, 0.6 - 0.6 / 2**attempt, 0.6 - 0.3 / 2**attempt)
            start, bones = rough.first_level, read
            if not sum(obstacle.learn(rough.clip) for obstacle in self.obstacles):
                break
        misses = {goal: self._miss(goal, rough.clip) for goal in self.goals if goal.weight >= 1}
        if any(HOPELESS < miss < WORTH_A_TRY for miss in misses.values()):
            # A goal may be within reach, and only ask for a brisker move than the springs allow.
            brisk = yield from stage(self._solve(constraints, [BRISK], start), 0.6, 0.8)
            found = {goal: self._miss(goal, brisk.clip) for goal in misses}
            before, after = (sum(miss > HOPELESS for miss in own.values()) for own in (misses, found))
            if after < before and self._slip(brisk.clip, feet) < self._slip(rough.clip, feet) + SLIP:
                rough, misses = brisk, found

        firm = [guard for guard in guards if isinstance(guard, HingeRange)] + self.contacts(feet, rough.clip)
        firm += [
            constraint for goal, miss in misses.items() if miss <= HOPELESS for constraint in self.asked(goal, True)
        ]
        # The rest has had its say. It stays in the list without any pull, since a warm start must read the same bones.
        firm += [HuberLoss(constraint, 0.0) for constraint in constraints]
        return (yield from stage(self._solve(firm, [replace(COARSE, steps=0), FINE], rough.first_level), 0.8, 1)).clip

    def _solve(
        self, constraints: Sequence[Constraint], levels: Sequence[Level], start: np.ndarray | None
    ) -> Work[Solution]:
        return solve(self.clip, self.dofs, constraints, levels, self.span, self.periodic, start)

    def _slip(self, result: Clip, feet: Feet | None) -> float:
        if not (self.plan and self.objectives.keep_contacts):
            return 0.0
        return float(holding.slips(result, self.plan, feet or Feet.of(self.plan), self.goals).max()) / self.size

    def _miss(self, goal: Goal, result: Clip) -> float:
        if isinstance(goal, Direct):
            return float(goal.misses(self.clip, result).max()) * (LEVER if goal.is_angle else 1 / self.size)
        return max((-float(o.gaps(result).min()) / self.size for o in self.obstacles if o.goal is goal), default=0.0)
