"""The distance between moments of motion, whatever their place, heading and performer.

A distance is in metres on a person: how far apart a typical joint is. Floor positions are complex numbers, x + iy.
The point-cloud metric is that of Kovar, Gleicher and Pighin (2002): the least squared distance over turns and shifts.
"""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..body import Body
from ..clip import Clip
from ..frames.smoothing import blurred
from ..geometry import rotations as rot
from ..geometry.vectors import UP
from ..timing.sampling import values_at

RATE = 30.0  # moments a second that a search compares
WINDOW = 0.12  # seconds either way
TALLEST = 1.85  # metres from ankle to head on a person
LIMB = 0.3  # metres, at which a turn is compared with a shift
CLOSE, FAIR = 0.11, 0.26  # two walks are close, and a walk and a run are fair
STRIDE, FLOOR_BLUR = 1.5, 0.2  # seconds in which a foot is sure to touch the floor, and over which that may step
JITTER = 0.012  # seconds; what is quicker is noise


class Metric(Enum):
    """How two poses are told apart."""

    POINTS = "POINTS"  # windows of point clouds, under the best turn and shift on the floor
    ANGLES = "ANGLES"  # joint angles, and how fast they change


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each moment. `floor` (complex) turns with the body, and `fixed` does not."""

    floor: np.ndarray
    fixed: np.ndarray

    def __len__(self) -> int:
        return len(self.fixed)

    def __getitem__(self, rows: slice | np.ndarray) -> "Features":
        return Features(self.floor[rows], self.fixed[rows])

    @cached_property
    def squares(self) -> np.ndarray:
        """Gives each row's squared length."""
        return (np.abs(self.floor) ** 2).sum(axis=1) + (self.fixed**2).sum(axis=1)

    def grid(self, other: "Features") -> np.ndarray:
        """Measures the distance from each moment to each of the other's. For long takes, ask for it in tiles."""
        grid = self.fixed @ other.fixed.T
        if self.floor.size:
            grid += np.abs(self.floor @ other.floor.conj().T)
        grid *= -2
        grid += self.squares[:, None]
        grid += other.squares
        return np.sqrt(np.maximum(grid, 0, out=grid), out=grid)

    def paired(self, other: "Features") -> np.ndarray:
        """Measures the distance from each moment to the other's in the same row."""
        turned = self.floor * np.exp(1j * self.turns(other))[:, None]
        return np.sqrt((np.abs(turned - other.floor) ** 2).sum(axis=1) + ((self.fixed - other.fixed) ** 2).sum(axis=1))

    def turns(self, other: "Features") -> np.ndarray:
        """Finds the turn about the vertical that best lays each point cloud on the other's in the same row."""
        return np.angle((self.floor.conj() * other.floor).sum(axis=1))


class Poses:
    """A clip's moments, ready to compare with those of any body that has the same limbs.

    With a mask of `bones`, only the joints that those bones move count.
    """

    def __init__(
        self,
        clip: Clip,
        body: Body,
        metric: Metric = Metric.POINTS,
        bones: np.ndarray | None = None,
        window: float = WINDOW,
    ) -> None:
        self.frames, self.fps, self.metric, self.reach = len(clip), clip.fps, metric, window * clip.fps
        joints, above = _joints(body)
        pose = clip.pose_of(joints)
        feet = sorted(body.feet, key=lambda foot: foot.limb.name)
        balls = [pose.point(joints.index(foot.limb.end), foot.ball) for foot in feet]
        # On a cartoon with short legs, the legs alone would make every distance too large.
        size = max(body.size, float(np.ptp(body.reference_pose.positions[joints, 2])) / TALLEST)
        points = np.concatenate([pose.positions, np.stack(balls, axis=1)], axis=1) / size
        # Heights count from the lowest point of the moment's stride, so that floors and stairs compare.
        floor = ndimage.minimum_filter1d(points[..., 2].min(axis=1), int(STRIDE * clip.fps) | 1, mode="nearest")
        points[..., 2] -= blurred(floor, FLOOR_BLUR * clip.fps)[:, None]
        owners = joints + [foot.limb.end for foot in feet]
        used = np.ones(len(owners), bool) if bones is None else body.skeleton.tree.below[bones][:, owners].any(axis=0)
        used |= not used.any()
        if metric is Metric.POINTS:
            track = points[:, used]
        else:
            turns = rot.change(body.reference_pose.rotations[joints], pose.rotations)
            track = _angles(turns, points[:, 0], above, used[: len(joints)], clip.fps)
        self._margin = int(self.reach) + 3
        padding = ((self._margin, self._margin), (0, 0), (0, 0))
        self._track = np.pad(blurred(track, JITTER * clip.fps), padding, "reflect", reflect_type="odd")

    @cached_property
    def times(self) -> np.ndarray:
        """Picks the frames that a search compares: about `RATE` a second, with the first and the last among them."""
        return np.linspace(0, self.frames - 1, round((self.frames - 1) * RATE / self.fps) + 1)

    @cached_property
    def samples(self) -> Features:
        """Gives the features at `times`."""
        return self.at(self.times)

    def at(self, times: np.ndarray, is_instant: bool = False) -> Features:
        """Gives the features at any times. An instant is the pose alone, and compares only with another."""
        times = np.clip(times, -1, self.frames) + self._margin
        window = [values_at(self._track, times + lag * self.reach) for lag in ((0,) if is_instant else (0, -1, 1))]
        if self.metric is Metric.ANGLES:
            angles = window[0] if is_instant else np.hstack([window[0], (window[2] - window[1]) / 2])
            fixed = angles.reshape(len(times), -1) / np.sqrt(self._track.shape[1])
            return Features(np.zeros((len(times), 0), np.complex64), fixed.astype(np.float32))
        cloud = np.hstack(window[1:2] + window[:1] + window[2:]) / np.sqrt(len(window) * self._track.shape[1])
        floor = cloud[..., 0] + 1j * cloud[..., 1]
        return Features((floor - floor.mean(axis=1)[:, None]).astype(np.complex64), cloud[..., 2].astype(np.float32))


def _joints(body: Body) -> tuple[list[int], list[int]]:
    """The bones that every rig has, the pelvis first, and the place among them of the one that each hangs from."""
    anatomy = body.anatomy
    joints, above = [anatomy.pelvis, anatomy.chest, anatomy.head], [0, 0, 1]
    for limb in sorted(anatomy.limbs, key=lambda limb: limb.name):
        above += [0 if limb.is_leg else 1, len(joints), len(joints) + 1]
        joints += limb.joints
    return joints, above


def _angles(turns: np.ndarray, hips: np.ndarray, above: list[int], used: np.ndarray, fps: float) -> np.ndarray:
    """(frames, joints, 3): each joint's rotation vector; then the pelvis's tilt, height and pace, in its own space."""
    joints = rot.log(rot.relative(turns[:, above], turns))[:, 1:][:, used[1:]] * LIMB
    if not used[0]:
        return joints
    pace = np.gradient(hips, axis=0) * fps if len(hips) > 1 else 0 * hips
    whole = [rot.unrotate(turns[:, 0], UP) * 4 * LIMB, hips * [0, 0, 2], rot.unrotate(turns[:, 0], pace) * LIMB]
    return np.hstack([joints, np.stack(whole, axis=1)])


def likeness(distance: float) -> str:
    """Words a distance: close, fair or poor."""
    return "close" if distance < CLOSE else "fair" if distance < FAIR else "poor"
