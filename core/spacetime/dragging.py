"""A drag: the problem around one goal, built once and solved a step at a time while that goal moves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..solve.constraint import Constraint
from ..solve.solver import Tracker
from .goal import Direct, Goal, GoalContext
from .goals import Footprint, Place
from .holding import Feet
from .objectives import Objectives
from .problem import STEP_EASING, STEP_SPREAD, easing_of
from .spheres import Spheres
from .steps import Plan
from .windows import COARSE, Window, windows_around

LONGEST_STRIDE = 5  # seconds either side of a step in which its neighbours are looked for


class Drag:
    """Follows a moving pin or footprint. `clip` is as it is shown, so the `others` are met and only have to stay so.

    Its cost depends on the spread, and not on the length of the take.
    """

    def __init__(
        self, clip: Clip, body: Body | None, goal: Place | Footprint, others: Sequence[Goal], objectives: Objectives
    ) -> None:
        self.whole, spread, moved = clip, goal.spread_in(objectives), np.zeros(len(clip), bool)
        moved[goal.span], easing = True, easing_of([spread])
        if isinstance(goal, Footprint) and body:
            moved[_reach(clip, body, goal)] = True
            spread, easing = min(STEP_SPREAD, objectives.spread), STEP_EASING
        goals = [goal, *(other for other in others if isinstance(other, Direct))]
        context = GoalContext(clip, body, goals, objectives, lambda: Spheres.of(clip, body))
        self.window = window = Window(context, windows_around([(moved, spread)], clip)[0], easing)
        self._first = goal.cut(window.first, window.last)
        self._fixed = [*window.kept, *(c for other in window.goals[1:] for c in other.constraints(window.context))]
        self._fixed += window.contacts() if isinstance(goal, Place) else []
        self._ask(np.zeros(3))
        self._fixed += window.guards(self._fixed + self._moving)
        self.tracker = Tracker(window.clip, window.dofs, self._fixed + self._moving, COARSE, window.span)

    @property
    def span(self) -> range:
        """Returns the frames that it may change."""
        return range(self.window.first + self.window.span.start, self.window.first + self.window.span.stop)

    def move(self, shift: np.ndarray) -> None:
        """Puts the goal this far from where it was at first."""
        self._ask(shift)
        if isinstance(self._goal, Footprint) and (plan := self.window.plan):
            plan.carry_along()
            self.tracker.draw_to(plan.body.root_bone, plan.carry[self.window.span])

    def _ask(self, shift: np.ndarray) -> None:
        window, goal, self._steps = self.window, self._first, 0
        if isinstance(goal, Place):
            goal = replace(goal, target=goal.target._replace(positions=goal.target.positions + shift))
            self._moving: list[Constraint] = goal.constraints(window.context)
        elif plan := window.plan:
            goal = replace(goal, place=goal.place + shift)
            goal.place_steps(plan)
            self._moving = window.contacts(Feet.planned([plan.path(f) for f in range(len(plan.down))], window.size))
        self._goal = goal

    def step(self) -> bool:
        """Takes one step of the solver, and tells whether the motion has settled."""
        self._steps += 1
        return self.tracker.step(self._fixed + self._moving) < COARSE.tolerance or self._steps >= COARSE.steps

    def moved(self) -> Clip:
        """Returns the frames of its span, as they now are."""
        return self.tracker.model.apply(self.tracker.displacement).poses(self.window.span)

    def miss(self) -> np.ndarray:
        """Returns the way from the goal's place to where its point has got."""
        goal, plan = self._goal, self.window.plan
        pose = self.pose_at(self.window.first + goal.start).pose_of([goal.bone]).at(0)
        if isinstance(goal, Place):
            return pose.point(0, goal.point) - goal.target.positions[goal.start]
        step = plan.step_at(goal.bone, goal.start) if plan else None
        return pose.positions[0] - plan.path(step.foot).positions[goal.start] if plan and step else np.zeros(3)

    def pose_at(self, frame: int) -> Clip:
        """Returns one frame of the whole take."""
        if frame not in self.span:
            return self.whole.poses(slice(frame, frame + 1))
        return self.tracker.model.pose_at(self.tracker.displacement, frame - self.window.first)


def _reach(clip: Clip, body: Body, goal: Footprint) -> slice:
    """The frames of a step and of the swings either side."""
    first = max(goal.start - round(LONGEST_STRIDE * clip.fps), 0)
    plan = Plan(clip.cut(first, min(goal.start + round(LONGEST_STRIDE * clip.fps), len(clip))), body)
    if (step := plan.step_at(goal.bone, goal.start - first)) is None:
        return goal.span
    own = plan.of_foot(step.foot)
    start = max((other.stop for other in own if other.stop <= step.start), default=0)
    stop = min((other.start for other in own if other.start >= step.stop), default=len(plan.clip))
    return slice(first + start, first + stop)
