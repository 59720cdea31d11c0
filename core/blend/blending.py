"""Blends registered takes. Travel and turning are mixed step by step, so opposite turns give a straight walk."""

from dataclasses import replace

import numpy as np

from ..clip import Clip, Marker
from ..contacts import Contact, Kind
from ..edit.placing import PlanarTransform
from ..feet.stepping import with_steps
from ..frames.spans import runs, without_short
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.vectors import UP
from ..timing.sampling import clip_at, values_at
from .mixing import mean_clip, mean_rotations, mean_values
from .registration import Registration

SHORTEST_CONTACT = 0.04  # seconds; a shorter contact or gap is only two takes that disagree on a landing


class Blend:
    """A weighted mean of takes along their registration curve (Kovar and Gleicher 2003).

    `weights` add up to 1, and are (takes,) or (takes, moments). Bones outside a mask of `bones` keep the first take.
    The blend lasts as long as the takes overlap. Where it starts or ends on one take alone, that take plays on for up
    to `overhang` frames. `times`, `weights` and `moves` tell what each frame of the result has of each take.
    Making one is cheap; `clip` does the work.
    """

    def __init__(
        self,
        registration: Registration,
        weights: np.ndarray,
        bones: np.ndarray | None = None,
        overhang: np.ndarray | float = np.inf,
    ) -> None:
        self.sources, self.bones = registration.sources, bones
        weights = np.broadcast_to(np.reshape(weights, (len(self.sources), -1)), registration.times.shape)
        opener, closer = (_sole_take(weights[:, end]) for end in (0, -1))
        ends, overhang = registration.times[:, [0, -1]], np.broadcast_to(overhang, len(self.sources))
        first = ends[0, 0] if opener is None else max(np.ceil(ends[opener, 0] - overhang[opener]), 0)
        last = None if closer is None else min(ends[closer, 1] + overhang[closer], len(self.sources[closer]) - 1)
        lead, tail = ends[opener or 0, 0] - first, 0 if closer is None else last - ends[closer, 1]

        steps = np.log(np.maximum(np.diff(registration.times), 1e-3))
        clock = np.r_[0, np.cumsum(np.exp((steps * (weights[:, 1:] + weights[:, :-1]) / 2).sum(axis=0)))] + lead
        frames = np.arange(int(clock[-1] + tail + (0 if closer is None else 0.5) + 1e-6) + 1)
        beyond = frames - frames.clip(clock[0], clock[-1])
        self.times, self.weights, turns = (
            np.array([np.interp(frames, clock, row) for row in table])
            for table in (registration.times, weights, registration.turns)
        )
        self.times += beyond
        if closer is not None and closer != opener:  # so that what follows the blend is that take's own frames
            self.times[closer] += (round(self.times[closer, -1]) - self.times[closer, -1]) * self.weights[closer]
        self.moves = self._moves(turns, min(int(np.ceil(max(lead, 0))), len(frames) - 1))

    def __len__(self) -> int:
        return self.times.shape[1]

    def _moves(self, turns: np.ndarray, anchor: int) -> list[PlanarTransform]:
        """On the anchor frame, the blend stands where the first take does."""
        places = [values_at(source.places, times) for source, times in zip(self.sources, self.times, strict=True)]
        shares = (self.weights[:, 1:] + self.weights[:, :-1]) / 2
        heading = np.r_[0, np.cumsum((shares * np.diff(turns)).sum(axis=0))]
        angles = heading - heading[anchor] - turns
        between = rot.about(UP, (angles[:, 1:] + angles[:, :-1]) / 2)
        steps = (rot.rotate(between, np.diff(places, axis=1)) * shares[..., None]).sum(axis=0)
        path = np.vstack([np.zeros(3), np.cumsum(steps, axis=0)])
        path += places[0][anchor] - path[anchor]
        return [PlanarTransform.between(place, path, angle) for place, angle in zip(places, angles, strict=True)]

    def poses(self, frames: slice | np.ndarray = slice(None)) -> Clip:
        """Blends the bones and channels on some frames of the result."""
        body, shares = self.sources[0].body, self.weights[:, frames, None]
        clips = [
            move.at(frames).applied(clip_at(source.clip, times[frames]), source.placing.bone)
            for source, times, move in zip(self.sources, self.times, self.moves, strict=True)
        ]
        mixed = mean_clip(clips, shares if self.bones is None else shares * self.bones)
        if all(source.placing.bone == body.root_bone for source in self.sources):
            return mixed
        # Takes may share their travel out differently between a root and the hips.
        hips = [clip.pose_of([body.root_bone]) for clip in clips]
        turns = mean_rotations([pose.rotations for pose in hips], shares, mixed.fps)
        return mixed.posed(
            body.root_bone, Pose(turns[:, 0], mean_values([pose.positions for pose in hips], shares)[:, 0])
        )

    def clip(self) -> Clip:
        """Builds the whole result with its contacts and markers, yet to be planted."""
        clip = self.poses()
        is_pure = np.abs(self.weights).sum(axis=0) - self.weights.max(axis=0) < 1e-6
        clip = replace(clip, contacts=self._contacts(is_pure), markers=self._markers())
        return with_steps(clip, self.sources[0].body, ~is_pure)

    def _contacts(self, is_pure: np.ndarray) -> tuple[Contact, ...]:
        """Matching contacts begin and end in between their own times. One without a match shrinks with its weight."""
        body, shares, found = self.sources[0].body, self.weights.clip(0, 1), []
        frames, leader = np.arange(len(self)), self.weights.argmax(axis=0)
        takes = list(zip(self.sources, self.times, strict=True))
        for part in body.parts:
            depths = np.array(
                [np.interp(times, np.arange(len(source)), source.depths[part]) for source, times in takes]
            )
            kinds = np.array(
                [source.kinds[part][times.round().astype(int).clip(0, len(source) - 1)] for source, times in takes]
            )
            kinds = kinds[leader, frames]
            down = (shares * depths).sum(axis=0) > 0
            down &= is_pure | without_short(down, max(SHORTEST_CONTACT * self.sources[0].clip.fps, 2))
            for number, kind in enumerate(Kind):
                found += [Contact(start, stop, part, kind) for start, stop in runs(down & (kinds == number))]
        return tuple(sorted(found, key=lambda contact: (contact.start, contact.part)))

    def _markers(self) -> tuple[Marker, ...]:
        found = []
        for take, (source, times) in enumerate(zip(self.sources, self.times, strict=True)):
            for time, name in source.clip.markers:
                frame = int(np.abs(times - time).argmin())
                if abs(times[frame] - time) <= 2 and (take == 0 or self.weights[take, frame] > 0.5):
                    found.append(Marker(frame, name))
        return tuple(sorted(set(found)))


def _sole_take(weights: np.ndarray) -> int | None:
    """The take that has all the weight, if one has."""
    return int(weights.argmax()) if np.abs(weights).sum() - weights.max() < 1e-6 else None
