"""A take, with what every blend needs to know of it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..body import Body
from ..clip import Clip
from ..compare.poses import Metric, Poses
from ..contacts import Kind, contact_mask
from ..edit.placing import Placing
from ..edit.travel import floor_track
from ..errors import MotionError
from ..feet.detection import continuous_spans, with_contacts
from ..frames.spans import distance_to

DEEPEST = 0.3  # seconds; a frame further than this from a contact's edge is no more inside or outside it


class Source:
    """A take that is ready to be compared and blended.

    `clip` has its contacts, and no glitches. `span` leaves out what is no motion, such as an opening T-pose.
    Sources that are blended share one body and one frame rate.
    """

    def __init__(self, clip: Clip, body: Body, metric: Metric = Metric.POINTS) -> None:
        self.clip, self.spans = continuous_spans(with_contacts(clip, body), body)
        if not self.spans:
            raise MotionError("The take is too short. It needs at least 4 frames of unbroken motion")
        self.body, self.metric, self.span = body, metric, (self.spans[0][0], self.spans[-1][1])

    def __len__(self) -> int:
        return len(self.clip)

    @cached_property
    def moving(self) -> Clip:
        """Holds the frames outside the span at its ends, so that they disturb no measure."""
        return (
            self.clip.poses(np.arange(len(self)).clip(self.span[0], self.span[1] - 1))
            if self.span != (0, len(self))
            else self.clip
        )

    @cached_property
    def clouds(self) -> Poses:
        """Gives the poses as point clouds."""
        return Poses(self.moving, self.body)

    @cached_property
    def poses(self) -> Poses:
        """Gives the poses by the chosen metric. Only `clouds` can also tell how one take is turned against another."""
        return self.clouds if self.metric is Metric.POINTS else Poses(self.moving, self.body, self.metric)

    @cached_property
    def placing(self) -> Placing:
        """Finds where the take stands, and which bone carries it."""
        return Placing(self.moving, self.body)

    @cached_property
    def places(self) -> np.ndarray:
        """Finds the spot on the ground that lies under the hips: (frames, 3)."""
        ground = floor_track(replace(self.moving, contacts=self.clip.contacts), self.body)
        return np.column_stack([self.placing.places[:, :2], ground])

    @cached_property
    def depths(self) -> dict[str, np.ndarray]:
        """Measures for each part how many seconds each frame lies inside a contact, or below 0, outside one."""
        masks = {part: contact_mask(self.clip.contacts, len(self), part) for part in self.body.parts}
        return {
            part: (np.where(mask, distance_to(~mask) - 0.5, 0.5 - distance_to(mask)) / self.clip.fps).clip(
                -DEEPEST, DEEPEST
            )
            for part, mask in masks.items()
        }

    @cached_property
    def kinds(self) -> dict[str, np.ndarray]:
        """Finds for each part the kind of the nearest contact, as its place in `Kind`."""
        contacts = self.clip.contacts
        return {
            part: np.argmin([distance_to(contact_mask(contacts, len(self), part, kind)) for kind in Kind], axis=0)
            for part in self.body.parts
        }
