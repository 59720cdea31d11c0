"""Finds when heels, balls, hands and knees are on the ground. Lengths and speeds here are at human size."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..body import Body, Foot, Grounding
from ..clip import Clip
from ..contacts import Contact, Kind
from ..frames.smoothing import blurred, running_median, velocity
from ..frames.spans import fill_gaps, hysteresis, interpolated, runs, without_short
from ..geometry import rotations as rot
from ..geometry.vectors import UP, length, unit
from ..signal.jumps import split_at_jumps
from .decks import held_still
from .flatness import flat_frames
from .tracks import floor_velocity, hips_track, part_tracks, rolling, wander_of

STILL, MOVING = 0.2, 0.36  # m/s: a contact needs a frame under the first, and lasts while under the second
TILT = 0.025  # one end of a foot that is this much higher than the other is off the ground
ON_FLOOR = 0.06
ROLLING, SETTLED = 0.05, 0.3  # m/s, and the seconds for which a round part must be slower to be planted
RAISED_THIGH = np.radians(35)  # from hanging; a high stool needs no more
LEVEL = 0.015  # how far a part that rests may rise or sink
ON_ITS_SIDE = np.radians(65)  # of a sole, which is more than on tiptoe
STATURE = 2.0  # of a tall person
SHORTEST = 0.04  # seconds


def continuous_spans(clip: Clip, body: Body) -> tuple[Clip, list[tuple[int, int]]]:
    """Returns the clip without glitches in its legs, and the spans that are long enough to hold a step."""
    bones = [bone for foot in body.feet for bone in foot.limb.joints]
    clip, spans = split_at_jumps(clip, bones, body.size)
    return clip, [(start, stop) for start, stop in spans if stop - start >= max(4, 0.08 * clip.fps)]


def with_contacts(clip: Clip, body: Body) -> Clip:
    """Finds a clip's contacts, unless it has some already."""
    return clip if clip.contacts else replace(clip, contacts=detect_contacts(clip, body))


def detect_contacts(clip: Clip, body: Body) -> tuple[Contact, ...]:
    """Finds when each part is on the ground, from its height and its speed against the floor."""
    clip, spans = continuous_spans(held_still(clip, body.anatomy), body)
    found = [c.shifted(start) for start, stop in spans for c in _Detector(clip.cut(start, stop), body).contacts()]
    return tuple(sorted(found, key=lambda contact: (contact.start, contact.part)))


def _smoothing(tracks: np.ndarray, fps: float) -> float:
    """The blur, in frames, that brings the speed of the take's jitter well under the threshold."""
    jerks = np.diff(tracks, 3, axis=0) / np.sqrt(20)  # as large as the white noise that would give them
    # By length along the floor, so that the heading does not matter. The divisors are the medians of unit noise.
    along, up = length(jerks[..., :2]) / 1.1774, np.abs(jerks[..., 2]) / 0.6745
    jitter = float(np.median([along, along, up]))
    return float(np.clip((jitter * fps * 0.376 / 0.03) ** (2 / 3), 0.012 * fps, 0.07 * fps))


def _sole_tilt(clip: Clip, body: Body, foot: Foot) -> np.ndarray:
    """How far a sole is from facing down."""
    up = rot.rotate(clip.pose_of([foot.limb.end]).rotations[:, 0], body.direction(foot.limb.end, UP))
    return np.arccos(up[:, 2].clip(-1, 1))


class _Detector:
    def __init__(self, clip: Clip, body: Body) -> None:
        self.clip, self.body, self.fps = clip, body, clip.fps
        tracks = part_tracks(clip, body)
        self.wander = wander_of(clip, body, tracks) / body.size
        tracks = {part: track / body.size - np.outer(self.wander, UP) for part, track in tracks.items()}
        self.sole_parts = [part for part in tracks if part not in body.site_bones]
        sigma = _smoothing(np.stack([tracks[part] for part in self.sole_parts], axis=1), self.fps)
        self.tracks = {part: blurred(track, sigma) for part, track in tracks.items()}
        for foot in body.feet:
            self._level_heel(foot)
        self.sole_tilts = {
            part: _sole_tilt(clip, body, foot) for foot in body.feet for part in (foot.heel_part, foot.ball_part)
        }
        self.soles = np.stack([self.tracks[part] for part in self.sole_parts], axis=1)
        hips = hips_track(clip, body) / body.size
        self.head_down = clip.pose_of([body.anatomy.chest]).positions[:, 0, 2] / body.size < hips[:, 2] - 0.03
        self.drift = floor_velocity(self.soles, hips, self.fps)
        travel = length(blurred(velocity(hips, self.fps)[:, :2], 0.3 * self.fps))
        self.pace = length(blurred(velocity(hips, self.fps)[:, :2], 0.1 * self.fps) - self.drift)
        drifting = length(self.drift)
        self.in_place = bool(np.median(drifting) > 0.15 and np.mean(travel) < 0.35 * np.mean(drifting))
        # A foot that often stands quite still is on a real floor, however it slides in between.
        soles_still = length(velocity(self.soles, self.fps)).min(axis=1) < 0.08
        self.in_place &= bool(soles_still.mean() < 0.25)
        # The lowest that any foot gets within a stride; it follows drift and stairs.
        lowest = running_median(self.soles[..., 2].min(axis=1), int(0.05 * self.fps), "even")
        self.floor = ndimage.minimum_filter1d(lowest, int(1.2 * self.fps) | 1, mode="nearest")

    def _level_heel(self, foot: Foot) -> None:
        """Takes out a tilt that the foot has even when it stands flat."""
        if not foot.is_paw:
            pose = self.clip.pose_of([foot.limb.end])
            flat = flat_frames(pose.rotations[:, 0], pose.positions[:, 0, 2] / self.body.size)
            tilt = np.median((self.tracks[foot.heel_part] - self.tracks[foot.ball_part])[flat, 2])
            if abs(tilt) < 2 * TILT:
                self.tracks[foot.heel_part] = self.tracks[foot.heel_part] - tilt * UP

    def contacts(self) -> list[Contact]:
        found, standing = list[Contact](), np.zeros(len(self.clip), bool)
        for foot in self.body.feet:
            contacts, down = self._foot(foot)
            found, standing = found + contacts, standing | down
        ground = interpolated(self.floor, standing) if standing.any() else self.floor
        for part in self.body.site_bones:
            low = self.tracks[part][:, 2] < ground + (0.11 if part.startswith("hand") else 0.05)
            still = self._still(part, 1.3) & low
            if part == "seat" and not self.body.is_quadruped:
                still |= self._sitting()
            # In a cartwheel the hands carry the body, though the wrists never quite stop.
            carries = (
                self.head_down
                & (self.tracks[part][:, 2] < ground + 0.16)
                & (self._speed(part) < 0.9)
                & part.startswith("hand")
            )
            for start, stop in runs(carries):  # not while the hand is still on its way down
                heights = self.tracks[part][start:stop, 2]
                carries[start:stop] = heights < np.median(heights) + 0.02
            down = without_short(fill_gaps(still | carries, SHORTEST * self.fps), 0.1 * self.fps)
            # A round part rolls as it rests, and its joint goes along.
            slides = self._creeping(part, down & ~carries) if part.startswith("hand") else self._rolls(part, down)
            found += self._spans(part, down, {Kind.SLIDING: slides})
        return [contact for contact in found if not self._hovers(contact)]

    def _hovers(self, contact: Contact) -> bool:
        """Far from the floor, a foot on its side rests on nothing. If the rig has told the floor, nor does a part
        that does not keep its height."""
        span = slice(contact.start, contact.stop)
        heights = self.tracks[contact.part][span, 2]
        # An animator is as exact about the floor as the whole body's size asks, however short its legs are.
        near = 2 * ON_FLOOR * max(self.body.stature / STATURE, 1)
        is_off_floor = np.abs(heights + self.wander[span] - self.body.floor / self.body.size).min() > near
        if is_off_floor and contact.part in self.sole_tilts and self.sole_tilts[contact.part][span].min() > ON_ITS_SIDE:
            return True
        if self.body.grounding is Grounding.ON_FLOOR:
            return False
        quarter = len(heights) // 4
        keeps_height = np.ptp(heights[quarter : len(heights) - quarter]) < LEVEL and len(heights) > 0.1 * self.fps
        return bool(is_off_floor and (contact.kind not in (Kind.PLANTED, Kind.PIVOTING) or not keeps_height))

    def _speed(self, part: str) -> np.ndarray:
        """Against the floor, which may be moving."""
        speeds = velocity(self.tracks[part], self.fps)
        carried = length(speeds - np.pad(self.drift, ((0, 0), (0, 1))))
        return carried if self.in_place else np.minimum(carried, length(speeds))

    def _still(self, part: str, leniency: float = 1.0) -> np.ndarray:
        # A runner's or a skater's foot never quite stops.
        slack = 0.09 * np.maximum(self.pace - 1.2, 0) + 0.15 * length(self.drift)
        speed = self._speed(part) / leniency - slack
        return fill_gaps(hysteresis(speed < MOVING, speed < STILL), SHORTEST * self.fps)

    def _foot(self, foot: Foot) -> tuple[list[Contact], np.ndarray]:
        ball_track = self.tracks[foot.ball_part]
        ball, heel = self._still(foot.ball_part, 1.5 if foot.is_paw else 1), np.zeros(len(self.clip), bool)
        heights = ball_track[:, 2]
        if not foot.is_paw:
            lift = self.tracks[foot.heel_part][:, 2] - heights
            heel = self._still(foot.heel_part) & fill_gaps(lift < TILT, 0.1 * self.fps)
            ball &= fill_gaps(lift > -1.5 * TILT, 0.1 * self.fps)
            heights = heights + np.minimum(lift, 0)
        shortest = max(2, SHORTEST * self.fps)
        ball, heel = without_short(ball, shortest), without_short(heel, shortest)
        down = self._supported(ball | heel, ball_track, heights)
        ball, heel = ball & down, heel & down
        # A foot that stays on the floor has not taken a step, however it shuffles for a moment.
        for start, stop in runs(fill_gaps(down, 0.15 * self.fps) & ~down):
            if (heights - self.floor)[start:stop].max() < 0.02 and length(
                ball_track[stop] - ball_track[start - 1]
            ) < 0.08:
                (heel if heel[start - 1] and not ball[start - 1] else ball)[start:stop] = down[start:stop] = True

        # A foot that stays on the floor for longer than any swing is being slid along it.
        gliding = without_short(~down & (heights < self.floor + 0.015), 0.6 * self.fps)
        creeping = self._creeping(foot.ball_part, ball) & (
            self._creeping(foot.heel_part, heel) | ~heel if heel.any() else True
        )
        found = self._spans(foot.ball_part, ball | gliding, {Kind.SLIDING: gliding | creeping})
        if not foot.is_paw:
            flat = fill_gaps(heel, 0.5 * self.fps) & (heel | (ball & (np.abs(lift) < TILT)))
            turned = rolling(self.clip, self.body, foot).heading[:, None]
            pivoting = (flat & ~heel) | self._moving(turned, flat, np.radians(15), np.radians(12))
            found += self._spans(foot.heel_part, flat, {Kind.PIVOTING: pivoting, Kind.SLIDING: creeping})
        return found, down

    def _supported(self, still: np.ndarray, track: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """Drops the spans in which a foot only pauses in the air."""
        result, lowest = still.copy(), self.soles[..., 2].min(axis=1)
        for start, stop in runs(still):
            span, seconds = slice(start, stop), (stop - start) / self.fps
            if (heights[span] - self.floor[span]).min() > ON_FLOOR:
                middle = track[start + (stop - start) // 4 : stop - (stop - start) // 4]
                carries = (heights[span] < lowest[span] + 0.02).any()
                rests = np.ptp(middle, axis=0).max() < 0.015
                result[span] = (carries and seconds > 0.25 and np.ptp(middle[:, 2]) < 0.03) or (rests and seconds > 0.4)
        return result

    def _sitting(self) -> np.ndarray:
        """A seat that keeps its place for long, with both thighs raised and the back up, rests on something."""
        anatomy = self.body.anatomy
        thighs = [np.subtract(*self.clip.pose_of(leg.joints[:2]).positions.swapaxes(0, 1)) for leg in anatomy.legs]
        back = self.clip.pose_of([anatomy.head]).positions[:, 0] - hips_track(self.clip, self.body)
        is_seated = (unit(np.array(thighs))[..., 2] < np.cos(RAISED_THIGH)).all(axis=0) & (unit(back)[:, 2] > 0.5)
        speed = length(velocity(blurred(self.tracks["seat"], 0.06 * self.fps), self.fps))
        return without_short(hysteresis(is_seated & (speed < 2 * ROLLING), speed < ROLLING), 2 * SETTLED * self.fps)

    def _rolls(self, part: str, down: np.ndarray) -> np.ndarray:
        moving = length(velocity(blurred(self.tracks[part][:, :2], 0.06 * self.fps), self.fps)) > ROLLING
        return down & ~without_short(down & ~moving, SETTLED * self.fps)

    def _creeping(self, part: str, down: np.ndarray) -> np.ndarray:
        track = self.tracks[part][:, :2]
        carried = track - np.cumsum(self.drift, axis=0) / self.fps
        return self._moving(track, down, 0.08, 0.15) & self._moving(carried, down, 0.08, 0.15)

    def _moving(self, track: np.ndarray, within: np.ndarray, speed: float, distance: float) -> np.ndarray:
        """The parts of each span in which a track keeps moving, and gets far enough that it must be meant."""
        result = np.zeros(len(track), bool)
        for first, last in runs(within):
            if length(np.ptp(track[first:last], axis=0)) > distance:
                moving = length(velocity(blurred(track[first:last], 0.06 * self.fps), self.fps)) > speed
                for start, stop in runs(moving):
                    result[first + start : first + stop] = (
                        length(track[first + stop - 1] - track[first + start]) > distance
                    )
        return result

    def _spans(self, part: str, down: np.ndarray, special: dict[Kind, np.ndarray]) -> list[Contact]:
        kinds = np.full(len(down), Kind.MOVING_FLOOR if self.in_place else Kind.PLANTED)
        for kind, mask in special.items():
            kinds[mask] = kind
        return [Contact(start, stop, part, kind) for kind in Kind for start, stop in runs(down & (kinds == kind))]
