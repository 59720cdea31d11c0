"""A motion family: for a value of its parameter, the blend of its examples that has that value.

The blend weights minimise the distance between the value that was asked and that of the blend. As in Kovar and Gleicher
(2004), blends are sampled beforehand, and the nearest samples are interpolated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..blend.blending import Blend
from ..blend.source import Source
from ..body import Body
from ..clip import Clip, Marker
from ..edit.placing import PlanarTransform
from ..errors import MotionError
from ..feet.detection import continuous_spans
from ..feet.planting import plant
from ..geometry.vectors import length
from ..graph.commands import FEWEST_FRAMES
from ..work import Work, stage
from .examples import RegisteredExamples, registered
from .parameters import Parameter
from .reaching import reach
from .regions import Hull, Trail
from .weights import WeightInterpolator, inverse_distances

SAMPLES = {1: 32, 2: 80, 3: 160}  # by the size of the parameter
NEIGHBOURS, STEPS, PLANTINGS = 8, 4, 3  # samples that are interpolated; most Newton steps; most tries at planting
APEX = "Apex"
NARROWEST, PLANTED, MET = 3, 2, 8  # tolerances: that examples must span; that end the planting; that meet a goal
SAMPLE_BLUR, STALLED = 0.02, 0.9  # of the family's scale, within which samples count alike; of the last step's miss
SPREAD = 0.7  # the concentration of random weights; below 1, more samples lie near the edges


class Member(NamedTuple):
    """One blend. `move` takes it to the origin, and `poses`, moved so, are those that give its `value`."""

    weights: np.ndarray
    blend: Blend
    apex: int
    opening: int
    move: PlanarTransform
    poses: Clip
    value: np.ndarray


class PlantedMember(NamedTuple):
    """A planted clip that starts on the origin, facing forward; its apex; and the value that it really has."""

    clip: Clip
    apex: int
    value: np.ndarray


@dataclass(frozen=True, eq=False)
class Samples:
    """Blends from all over the family: what the mixer was given, what came of it, and where that is in space."""

    aims: np.ndarray
    values: np.ndarray
    spots: np.ndarray


class Family:
    """Registered examples, and a parameter that picks a blend of them.

    Make one with `build`. Values are arrays of one to three numbers, for a clip that starts on the origin.
    """

    samples: Samples

    def __init__(self, examples: RegisteredExamples, parameter: Parameter) -> None:
        self.examples, self.parameter = examples, parameter
        self.mixer = WeightInterpolator(np.array([self.member(alone).value for alone in np.eye(len(examples.used))]))

    @classmethod
    def build(
        cls, sources: Sequence[Source], parameter: Parameter, cores: Sequence[slice] = (), apex: int | None = None
    ) -> Work["Family"]:
        """Registers examples, and samples their blends.

        The sources share one body and one frame rate. For `cores` and `apex`, see `registered`.
        """
        family = cls((yield from stage(registered(sources, parameter, cores, apex), 0, 0.4)), parameter)
        if np.ptp(family.mixer.values, axis=0).max() < NARROWEST * parameter.tolerance:
            raise MotionError("The examples all have the same value of that parameter. Choose another, or add takes")
        family.samples = yield from stage(family._sampled(), 0.4, 1)
        return family

    @property
    def body(self) -> Body:
        """Returns the body that all examples are on."""
        return self.parameter.body

    @cached_property
    def middle(self) -> np.ndarray:
        """Returns a value that is well within the family."""
        return self.member(self.mixer.weights(self.mixer.values.mean(axis=0))).value

    @cached_property
    def region(self) -> Hull | Trail:
        """Returns the region of the values that it can reach."""
        if self.parameter.limb:
            return Hull(np.vstack([self.samples.values, self.middle]), self.parameter.slack)
        return Trail(self.samples.values, self.samples.spots)

    @property
    def limits(self) -> np.ndarray:
        """Returns the least and the most value (2, size) that it can be brought to."""
        values, slack = self.samples.values, self.parameter.slack
        if isinstance(self.region, Hull):
            values, slack = self.region.corners, 0.0
        return np.array([values.min(axis=0) - slack, values.max(axis=0) + slack])

    def member(self, weights: np.ndarray) -> Member:
        """Blends the examples with some weights, and measures the value."""
        blend, apex, opening = self.examples.blend(weights, is_on_apex=bool(self.parameter.limb))
        poses = blend.poses(np.r_[0, self.parameter.frames(len(blend), apex, blend.sources[0].clip.fps)])
        move = self.parameter.stand(poses).inverse
        poses = move.applied(poses.poses(slice(1, None)), self.body.root_bone)
        return Member(weights, blend, apex, opening, move, poses, self.parameter.read(poses))

    def _sampled(self) -> Work[Samples]:
        corners, rng = self.mixer.corners @ self.mixer.values, np.random.default_rng(0)
        count = SAMPLES[corners.shape[1]]
        if corners.shape[1] == 1:
            aims = np.linspace(corners.min(axis=0), corners.max(axis=0), count)
        else:
            some = corners[rng.integers(len(corners), size=(count, 3))]
            aims = np.vstack([corners, np.einsum("sk,skd->sd", rng.dirichlet([SPREAD] * 3, count), some)])
        rows = []
        for aim in aims:
            member = self.member(self.mixer.weights(aim))
            rows.append((member.value, self.parameter.spot(member.poses)))
            yield len(rows) / len(aims)
        values, spots = map(np.array, zip(*rows, strict=True))
        # Exaggerated too far, a value such as a distance turns back.
        ends = sorted([values.argmin(), values.argmax()]) if values.shape[1] == 1 else (0, len(aims))
        return Samples(*(table[ends[0] : ends[1] + 1] for table in (aims, values, spots)))

    def solve(self, goal: np.ndarray) -> Member:
        """Finds the blend whose value is nearest. The samples around the goal tell how far to aim off."""
        if isinstance(self.region, Hull):  # the solver brings a limb the last of the way, and spoils the pose less
            return self.member(self.mixer.weights(self.region.nearest(goal), is_firm=False))
        samples, tried = self.samples, list[Member]()
        near, shares = inverse_distances(length(samples.values - goal), NEIGHBOURS, SAMPLE_BLUR * self.mixer.scale)
        aim, misses = goal + shares @ (samples.aims - samples.values)[near], [np.inf]
        while len(tried) < STEPS:
            tried.append(member := self.member(self.mixer.weights(aim)))
            misses.append(float(length(goal - member.value)))
            if misses[-1] < self.parameter.tolerance or misses[-1] > STALLED * misses[-2]:
                break
            # Newton's step, with the examples' own values for the derivative.
            aim = member.weights @ self.mixer.values + goal - member.value
        return tried[int(np.argmin(misses[1:]))]

    def within(self, goal: np.ndarray, member: Member) -> np.ndarray:
        """Returns the goal or, outside the family, the nearest value that a correction of that blend can give."""
        if isinstance(self.region, Hull):
            return self.region.nearest(goal)
        gap = goal - member.value
        return member.value + gap * min(1.0, self.parameter.slack / max(float(length(gap)), 1e-12))

    def pose(self, goal: np.ndarray) -> Work[tuple[Clip, np.ndarray]]:
        """Returns the one frame that shows a value best, unplanted, and the nearest value. Quick enough for a drag."""
        member = self.solve(goal)
        pose, value = member.poses.poses(slice(-1, None)), self.within(goal, member)
        if limb := self.parameter.limb:
            pose = yield from reach(pose, self.body, {(limb, 0): value})
        return pose, value

    def rough(self, member: Member, goal: np.ndarray) -> Clip:
        """Returns the whole blend from the origin, corrected towards a goal as far as can be before planting."""
        clip = member.move.applied(member.blend.clip(), self.body.root_bone)
        clip = self.parameter.corrected(clip, self.within(goal, member) - member.value)
        return replace(clip, start=1, markers=(Marker(member.apex, APEX),), channels={})

    def clip(self, goal: np.ndarray) -> Work[PlantedMember]:
        """Makes the planted clip for a goal.

        Planting changes a value a little, so it is tried again with that allowed for.
        """
        body, parameter, member, tried = self.body, self.parameter, self.solve(goal), list[PlantedMember]()
        aim = wanted = goal if not parameter.slack else self.within(goal, member)
        for attempt in range(PLANTINGS):
            clip = yield from stage(plant(self.rough(member, aim), body), 1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1))
            clip = parameter.stand(clip).inverse.applied(clip, body.root_bone)
            if parameter.limb:
                clip = yield from stage(reach(clip, body, {(parameter.limb, member.apex): wanted}), 0.5, 1)
            tried.append(PlantedMember(clip, member.apex, parameter.of(clip, member.apex)))
            gap = wanted - tried[-1].value
            if parameter.limb or length(gap) < PLANTED * parameter.tolerance:
                break
            earlier, member = member, self.solve(aim := aim + gap)
            if np.allclose(earlier.weights, member.weights) and not parameter.slack:
                break
        return min(tried, key=lambda made: float(length(made.value - wanted)))

    def home_of(self, clip: Clip) -> PlanarTransform:
        """Returns where a take starts, after any opening T-pose."""
        clip = clip.cut(0, min(len(clip), round(clip.fps)))
        spans = continuous_spans(clip, self.body)[1] if len(clip) > FEWEST_FRAMES else []
        return self.parameter.stand(clip, spans[0][0] if spans else 0)

    def is_met(self, goal: np.ndarray, value: np.ndarray) -> bool:
        """Tells whether a value is as good as the goal."""
        return bool(length(goal - value) < MET * self.parameter.tolerance)
