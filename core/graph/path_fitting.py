"""The small changes that land motion from any search on its path, at the speed that was asked.

Strides are scaled to the path's length. The turn then minimises the squared angle between the motion's steps and the
path's, plus its own first and second differences (Whittaker 1923).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..body import Body
from ..clip import Clip
from ..edit.bending import distances_along
from ..edit.placing import PlanarTransform
from ..edit.travel import path_of
from ..feet.tracks import hips_track
from ..frames.smoothing import blurred, whittaker_smooth
from ..frames.spans import ease
from ..timing.resampling import retime
from ..timing.time_map import TimeMap
from .course import PathGoal
from .nodes import wrapped

TURN_BLUR, SHIFT_BLUR, STRIDE_BLUR = 0.25, 0.3, 1.0  # seconds
MOST_HASTE = 1.2  # times faster or slower that motion is played, to keep a pace
SETTLING = 2.5  # seconds before an end, in which a body comes round to the way that it must face there
PACE_BLUR, HEADING_BLUR = 0.4, 0.1  # seconds, over which a change of pace comes, and a step's direction is read
CREEP = 0.02  # m/s on a person; far below this, a stride keeps its length


@dataclass(frozen=True, eq=False)
class Trip:
    """Motion anywhere on the floor, yet to be planted, and how far along its course each frame is meant to be.

    `marks` are frames that follow it through a change of timing.
    """

    clip: Clip
    distances: np.ndarray
    marks: np.ndarray

    def retimed(self, time: TimeMap) -> "Trip":
        """Returns the trip at another timing."""
        distances = np.interp(time.old, np.arange(len(self.clip)), self.distances)
        return Trip(retime(self.clip, time), distances, np.interp(self.marks, time.old, np.arange(len(time))))

    def paced(self, course: PathGoal) -> "Trip":
        """Plays each part that asks for a speed a little faster or slower, as its takes need."""
        parts, fps = course.part_at(self.distances), self.clip.fps
        own, ratios = np.gradient(self.distances) * fps, np.ones(len(parts))
        for number, part in enumerate(course.parts):
            if part.speed and (parts == number).any():
                ratios[parts == number] = part.speed / max(np.median(own[parts == number]), 1e-3)
        ratios = blurred(ratios.clip(1 / MOST_HASTE, MOST_HASTE), PACE_BLUR * fps)
        return self if np.allclose(ratios, 1) else self.retimed(TimeMap.from_speeds(ratios))


class FittedMotion(NamedTuple):
    """Motion that lies on its path.

    For each frame: `misses` from the path, on a person, and `bends` in radians a second.
    """

    clip: Clip
    misses: np.ndarray
    bends: np.ndarray


def fit_to_path(trip: Trip, body: Body, course: PathGoal, facings: tuple[float, float] | None = None) -> FittedMotion:
    """Bends a trip onto its path, from end to end. At those it has the `facings` (angles from X), if given."""
    clip, fps = trip.clip, trip.clip.fps
    places, headings = path_of(clip, body)
    own, along = places @ [1, 1j, 0] / body.size, distances_along(places) / body.size
    # Strides grow and shrink to keep up with the course. A body that stands has none, and must not be dragged.
    strides = np.diff(along)
    ratios = [blurred(np.pad(steps, 1), STRIDE_BLUR * fps)[1:-1] for steps in (np.diff(trip.distances), strides)]
    along = np.r_[0, np.cumsum(strides * (ratios[0] + CREEP / fps) / (ratios[1] + CREEP / fps))]
    goals = course.line.at(along * course.length / max(along[-1], 1e-9))[0] @ [1, 1j, 0]

    agreement = np.gradient(goals) * np.gradient(own).conj() * fps**2
    weights = np.minimum(np.abs(agreement), 1) ** 2 + 1e-9
    angles = np.unwrap(np.angle(blurred(agreement, HEADING_BLUR * fps)))
    angles = whittaker_smooth(angles, weights, (0, (TURN_BLUR * fps) ** 2 / 2, (TURN_BLUR * fps) ** 4))
    shares = ease(np.minimum(np.arange(len(own)) / min(SETTLING * fps, len(own) - 1), 1))
    for end, facing in zip((0, -1), facings or (), strict=False):
        gap = wrapped(facing + np.pi / 2 - headings[end] - angles[end])
        angles = angles + gap * (1 - shares)[:: 1 if end == 0 else -1]
    steps = np.diff(own) * np.exp(0.5j * (angles[1:] + angles[:-1]))
    path = np.r_[0, np.cumsum(steps)]
    # What is left of the hips' sway after a blur is the corner that the smooth path cuts.
    sway = (hips_track(clip, body) @ [1, 1j, 0] / body.size - own) * np.exp(1j * angles)
    path += blurred(goals - path - sway, SHIFT_BLUR * fps)
    misses = np.abs(path + blurred(sway, SHIFT_BLUR * fps) - goals)
    move = PlanarTransform.between(places, np.column_stack([path.real, path.imag, 0 * along]) * body.size, angles)
    return FittedMotion(move.applied(clip, body.root_bone), misses, np.gradient(angles) * fps)
