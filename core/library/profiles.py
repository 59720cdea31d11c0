"""What a search needs to know of a take. It is small enough to hold for all of them, and the same for any performer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..adapt.retargeting import CAPTURE_TILT
from ..blend.looped import unrolled
from ..blend.source import Source
from ..body import Body
from ..clip import Clip
from ..compare.poses import Metric, Poses
from ..contacts import Contact
from ..edit.mirroring import mirrored
from ..edit.placing import first_moving_frame
from ..edit.travel import is_in_place, path_of, with_travel
from ..feet.detection import continuous_spans, detect_contacts
from ..feet.footprints import Footing, sole_heights
from ..feet.ground import estimate_ground
from ..feet.tracks import hips_track
from ..frames.smoothing import blurred, velocity
from ..frames.spans import interpolated, runs
from ..timing.resampling import at_rate
from ..work import Work
from .standard import standard_poses

DRIFT_BLUR, SHORTEST_LOOP = 0.6, 3.0  # seconds: about a step; what a loop is repeated to, for room to blend
FALLING, HIPS_BLUR = 1.0, 0.02  # m/s² on a person that tell of flight; seconds that take out jitter


class Motion(NamedTuple):
    """An upright take on its own performer."""

    clip: Clip
    body: Body

    def prepare(self, fps: float, is_mirrored: bool = False) -> Work["Motion"]:
        """Returns it with its contacts, at a rate, level on the floor, and travelling even if made in place."""
        clip, body = unrolled(self.clip, self.body, SHORTEST_LOOP), self.body
        (steady, spans), found = continuous_spans(clip, body), list[Contact]()
        for start, stop in () if clip.contacts else spans:
            yield 0.7 * start / len(clip)
            found += [contact.shifted(start) for contact in detect_contacts(steady.cut(start, stop), body)]
        clip, spans = replace(clip, contacts=clip.contacts or tuple(found), channels={}), spans or [(0, len(clip))]
        # An opening T-pose goes now. At a lower rate, it could pass for motion.
        clip = clip.cut(min(max(spans[0][0], first_moving_frame(clip)), spans[-1][1] - 1), spans[-1][1])
        clip = replace(at_rate(clip, fps), start=clip.start)
        yield 0.8
        clip = levelled(with_travel(clip, body) if is_in_place(clip) else clip, body, body.floor)
        return Motion(mirrored(clip, body) if is_mirrored else clip, body)


def levelled(clip: Clip, body: Body, floor: float) -> Clip:
    """Puts a clip's floor at a height. The slight slope of a badly levelled capture goes; steps and hills stay."""
    ground = estimate_ground(clip, body, CAPTURE_TILT)
    down = np.array([Footing.of(clip, foot).down for foot in body.feet])
    gaps = np.array([sole_heights(clip, foot) - ground.under(foot.ball_part) for foot in body.feet])
    drift = np.zeros(len(clip))
    if down.any():
        drift = interpolated((gaps * down).sum(axis=0) / np.maximum(down.sum(axis=0), 1), down.sum(axis=0) > 0)
        drift = ndimage.gaussian_filter1d(drift, DRIFT_BLUR * clip.fps, mode="reflect")
    return clip.moved(body.root_bone, np.outer(floor - ground.level - drift, [0, 0, 1]))


def _foot_depths(source: Source) -> np.ndarray:
    feet, depths = sorted(source.body.feet, key=lambda foot: foot.limb.name), source.depths
    return np.array([np.maximum(depths[foot.ball_part], depths.get(foot.heel_part, -1)) for foot in feet], np.float32).T


def support_of(source: Source) -> np.ndarray:
    """Counts the feet that carry the body on each frame. It is 0 only in flight.

    In a hand-made walk, a foot may slip too much to be a contact. A body that does not fall stands all the same.
    """
    support, fps = (_foot_depths(source) > 0).sum(axis=1, dtype=np.float32), source.clip.fps
    rising = velocity(blurred(hips_track(source.moving, source.body)[:, 2], HIPS_BLUR * fps), fps) / source.body.size
    for start, stop in runs(support == 0):
        speed_lost = rising[max(start - 1, 0)] - rising[min(stop, len(rising) - 1)]
        support[start:stop] = speed_lost < FALLING * (stop - start) / fps
    return support


@dataclass(frozen=True, eq=False)
class Profile:
    """The measures of a take.

    Arrays have a row for each frame. Lengths are on a person, and places on the floor are complex, x + iy.

    `hips` sway with the steps, and `places` and `headings` do not. `depths` (frames, feet) are the seconds that a foot
    is inside a contact or, below 0, outside one, and `support` is how many feet carry the body. `heights` are of the
    ground, above the take's floor. Only takes of one `kind` can be compared.
    """

    fps: float
    spans: list[tuple[int, int]]
    kind: tuple[str, ...]
    poses: dict[Metric, Poses]
    hips: np.ndarray
    places: np.ndarray
    headings: np.ndarray
    depths: np.ndarray
    support: np.ndarray
    heights: np.ndarray

    def __len__(self) -> int:
        return len(self.places)

    @classmethod
    def of(cls, motion: Motion) -> "Profile":
        """Measures a prepared take."""
        source, body = Source(*motion), motion.body
        places, headings = path_of(source.moving, body)
        return cls(
            motion.clip.fps,
            source.spans,
            (*sorted(limb.name for limb in body.anatomy.limbs), *(["paws"] if body.is_quadruped else [])),
            {Metric.POINTS: standard_poses(source.moving, body)},
            source.places @ [1, 1j, 0] / body.size,
            places @ [1, 1j, 0] / body.size,
            headings,
            _foot_depths(source),
            support_of(source),
            ((source.places[:, 2] - body.floor) / body.size).astype(np.float32),
        )

    @property
    def span(self) -> tuple[int, int]:
        """Returns its frames without what is no motion, such as an opening T-pose."""
        return self.spans[0][0], self.spans[-1][1]

    @cached_property
    def velocities(self) -> np.ndarray:
        """Returns the velocity over the floor on each frame."""
        return self._rate_of(self.places)

    @cached_property
    def speeds(self) -> np.ndarray:
        """Returns the speed over the floor on each frame."""
        return np.abs(self.velocities)

    @cached_property
    def turning(self) -> np.ndarray:
        """Returns the rate of turn on each frame: radians a second, left positive."""
        return self._rate_of(self.headings)

    def _rate_of(self, track: np.ndarray) -> np.ndarray:
        result = np.zeros_like(track)
        for start, stop in self.spans:
            result[start:stop] = velocity(track[start:stop], self.fps)
        return result
