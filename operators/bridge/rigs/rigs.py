"""The adapter between an animated object and a `Clip`. Bone 0 of the skeleton is the object itself."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import FCurve

from ....core.clip import CYCLE_SAMPLES, Channel, Clip
from ....core.cycles import Cycle
from ....core.errors import MotionError
from ....core.geometry import rotations as rot
from ....core.geometry.kinematics import Pose, Tree
from ....core.geometry.vectors import Y, length
from ....core.limits import check_length, most_frames
from ....core.skeleton import Skeleton
from ....core.work import Work
from ..curves import actions, channels, other_channels
from ..curves.channels import ChannelValues, Node
from ..curves.keys import SAME_FRAME
from .evaluation import evaluate, is_mixed, needs_evaluation
from .hierarchy import Hierarchy
from .matrices import compose, decompose, inverse


@dataclass
class Reading:
    """A clip, with the state of the rig that it came from. `bones` is left out until something needs it.

    If some keys were not numbers, `gaps` (frames, nodes) marks them and `raw` is the basis that still has them.
    """

    clip: Clip
    basis: ChannelValues
    placement: np.ndarray
    bones: np.ndarray | None = None
    gaps: np.ndarray | None = None
    raw: ChannelValues | None = None

    @property
    def frames(self) -> np.ndarray:
        return np.arange(len(self.clip)) + float(self.clip.start)

    @property
    def stored_basis(self) -> ChannelValues:
        return self.raw or self.basis

    def picked(self, frames: np.ndarray, like: Clip) -> "Reading":
        """Some of its frames, put where another clip lies on the timeline."""
        clip = replace(self.clip.poses(frames), start=like.start)
        bones = None if self.bones is None else self.bones[frames]
        return Reading(clip, ChannelValues(*(part[frames] for part in self.basis)), self.placement[frames], bones)


class PlainRig:
    """An armature whose bones are all keyed directly, or any other object.

    `home` is the object's world matrix at rest. After `basis_for`, `shortfall` says what the rig could not show.
    """

    def __init__(self, hierarchy: Hierarchy, home: np.ndarray, obj: Any) -> None:
        self.obj, self.home, self.hierarchy, self.shortfall = obj, home, hierarchy, ""
        if not np.isfinite(home).all() or np.linalg.det(home) == 0:
            raise MotionError("The object is scaled to nothing. Give it a scale other than 0")
        self.members, self.parents = self._structure()
        self.sizes = decompose(home @ self.hierarchy.rest[self.members])[2]

    def _structure(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that make up the skeleton, and the parent of each among them."""
        return np.arange(len(self.hierarchy)), self.hierarchy.parents

    @cached_property
    def skeleton(self) -> Skeleton:
        hierarchy = self.hierarchy
        places, turns, _ = decompose(self.home @ hierarchy.rest[self.members])
        rotations, offsets = Tree(self.parents).to_local(Pose(turns, places))
        tails = (hierarchy.lengths[self.members] * self.sizes[:, 1])[:, None] * Y
        welded = frozenset(np.flatnonzero(hierarchy.connected[self.members]).tolist())
        return Skeleton(
            tuple(hierarchy.names[node] for node in self.members), self.parents, rotations, offsets, tails, welded
        )

    @cached_property
    def nodes(self) -> list[Node]:
        holders = [self.obj, *(self.obj.pose.bones[name] for name in self.hierarchy.names[1:])]
        return [
            Node(name, holder.rotation_mode, holder) for name, holder in zip(self.hierarchy.names, holders, strict=True)
        ]

    @property
    def keyable(self) -> list[int]:
        """The nodes that may get keys."""
        return list(range(len(self.hierarchy)))

    @property
    def driven(self) -> list[int]:
        """The bones that a clip's motion is keyed on."""
        return self.keyable[1:]

    @cached_property
    def key_sizes(self) -> np.ndarray:
        """The rig's extent in the units of each node's location."""
        extent = max(float(length(np.ptp(self.hierarchy.rest[:, :3, 3], axis=0))), self.hierarchy.lengths.max()) or 1.0
        return np.r_[extent * abs(self.sizes[0, 0]), np.full(len(self.hierarchy) - 1, extent)]

    @property
    def roles(self) -> Mapping[str, str]:
        """The parts of the body that the kind of rig tells."""
        return {}

    def joint_of(self, name: str) -> int | None:
        """The skeleton's bone that stands for one of the rig's."""
        return self.skeleton.indices.get(name)

    def read(self, span: range, fps: float) -> Work[Reading]:
        """What the artist sees on these frames."""
        if not needs_evaluation(self.obj):
            return (yield from self.read_keys(span, fps))
        self.check_size(span)
        frames = self.times(span)
        basis, bones, placement = yield from evaluate(self.obj, self.hierarchy, frames)
        channels.refuse_gaps(self.nodes, frames, *basis, bones)
        clip = replace(
            self._from_matrices(placement, bones, fps, span.start), channels=other_channels.read(self.obj, frames)
        )
        return Reading(clip, basis, placement, bones)

    def times(self, span: range) -> np.ndarray:
        """The times at which these frames are read.

        A loop from a file at another rate may end between two frames, and would not close on whole ones. Its times
        are stretched to fit them, by under half a frame at each end.
        """
        frames, curves = np.array(span, float), actions.curves_of(self.obj)
        if actions.key_range(curves) != span or is_mixed(self.obj):
            return frames
        ends = actions.key_ends(curves)
        if np.abs(frames[[0, -1]] - ends).max() < SAME_FRAME or not self.cycle_of(self.sampled(curves)):
            return frames
        return np.linspace(*ends, len(span))

    def sampled(self, curves: list[FCurve]) -> ChannelValues:
        """A few moments of some curves, from their first key to their last."""
        return channels.read(self.nodes, curves, np.linspace(*actions.key_ends(curves), CYCLE_SAMPLES))

    def cycle_of(self, basis: ChannelValues) -> Cycle | None:
        """How these channel values go on, if they are a loop."""
        frames = np.linspace(0, len(basis.scales) - 1, CYCLE_SAMPLES).round().astype(int)
        sample = ChannelValues(*(part[frames] for part in basis))
        is_finite = all(np.isfinite(part).all() for part in sample)
        return self.reading_of(sample, 1, 0).clip.cycle if is_finite else None

    def check_size(self, span: range) -> None:
        check_length(len(span), most_frames(len(self.hierarchy)))

    def read_keys(self, span: range, fps: float, allow_gaps: bool = False) -> Work[Reading]:
        """What the action and the NLA do to the rig, before any constraint does."""
        self.check_size(span)
        frames = self.times(span)
        if is_mixed(self.obj):
            basis = (yield from evaluate(self.obj, self.hierarchy, frames)).basis
        else:
            basis = channels.read(self.nodes, actions.curves_of(self.obj), frames)
        basis.locations[:, self.hierarchy.connected] = 0
        others = other_channels.read(self.obj, frames)
        if allow_gaps and not all(np.isfinite(part.sum()) for part in basis):
            whole, gaps = channels.bridged_gaps(basis)
            return replace(self.reading_of(whole, fps, span.start, others), gaps=gaps, raw=basis)
        channels.refuse_gaps(self.nodes, frames, *basis)
        return self.reading_of(basis, fps, span.start, others)

    def _parent_matrix(self) -> np.ndarray:
        parent = self.obj.parent
        return np.array(parent.matrix_world @ self.obj.matrix_parent_inverse) if parent else np.eye(4)

    def reading_of(
        self, basis: ChannelValues, fps: float, start: int, others: Mapping[Hashable, Channel] | None = None
    ) -> Reading:
        """What these channel values do to the rig, before any constraint does."""
        placement, bones = self._parent_matrix() @ compose(*(part[:, 0] for part in basis)), None
        places, turns, sizes = decompose(placement)
        if self._is_rigid(sizes / self.sizes[0], basis.scales[:, 1:]):
            rotations = rot.multiply(self.skeleton.rotations, basis.rotations)
            # Few bones but the hips ever leave their place.
            moving = np.flatnonzero(np.ptp(basis.locations, axis=0).any(axis=1))
            steps = rot.rotate(self._location_frames, basis.locations[0]) * self.sizes[0, 0]
            offsets = np.tile(self.skeleton.offsets + steps, (len(places), 1, 1))
            steps = rot.rotate(self._location_frames[moving], basis.locations[:, moving]) * self.sizes[0, 0]
            offsets[:, moving] = self.skeleton.offsets[moving] + steps
            rotations[:, 0], offsets[:, 0] = turns, places
            clip = Clip(self.skeleton, fps, rotations, offsets, np.broadcast_to(1.0, offsets.shape), start)
        else:
            bones = self.hierarchy.pose(basis)
            clip = self._from_matrices(placement, bones, fps, start)
        return Reading(replace(clip, channels=others or {}), basis, placement, bones)

    def showing(self, reading: Reading) -> Work[Reading]:
        """What the rig would show with the channel values of a reading, which may be another adapter's."""
        yield 0
        clip = reading.clip
        if clip.skeleton is self.skeleton:
            return reading
        return self.reading_of(reading.basis, clip.fps, clip.start, clip.channels)

    def _is_rigid(self, *scales: np.ndarray) -> bool:
        """With no scale in play, a bone's channels and its place on its parent differ by a constant alone."""
        even = np.ptp(self.sizes[0]) < 1e-5 * abs(self.sizes[0, 0])
        unscaled = all(abs(table.max(initial=1) - 1) < 2e-5 > abs(table.min(initial=1) - 1) for table in scales)
        return bool(even and unscaled and self.hierarchy.inherits_rotation)

    @cached_property
    def _location_frames(self) -> np.ndarray:
        return np.where(self.hierarchy.local_location[:, None], self.skeleton.rotations, rot.IDENTITY)

    def _from_matrices(self, placement: np.ndarray, bones: np.ndarray, fps: float, start: int) -> Clip:
        places, turns, sizes = decompose(placement[:, None] @ bones[:, self.members])
        rotations, offsets = self.skeleton.tree.to_local(Pose(turns, places))
        return Clip(self.skeleton, fps, rotations, offsets, sizes / self.sizes, start)

    def resting(self, frames: int, start: int, fps: float, curves: Sequence[FCurve] = ()) -> Reading:
        """The rig at rest in its home, but for the sizes that the artist has set or that `curves` animate."""
        basis = ChannelValues.at_rest(frames, len(self.hierarchy))
        span, found = np.arange(frames) + float(start), channels.by_path(curves)
        for index, node in enumerate(self.nodes):
            channels.sample(node, "scale", found, span, basis.scales[:, index].T)
        own = inverse(self._parent_matrix()) @ self.home
        basis.locations[:, 0], basis.rotations[:, 0] = self._object_channels(own[None], basis.scales[:1, 0])
        return self.reading_of(basis, fps, start)

    @staticmethod
    def _object_channels(own: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decompose(own * np.pad(np.copysign(1, scales), ((0, 0), (0, 1)), constant_values=1)[:, None])[:2]

    def basis_for(
        self, before: Reading, clip: Clip, switches: Mapping[str, float] | None = None
    ) -> Work[ChannelValues]:
        """The channel values that show a clip. `before` is the rig as it is on the same frames.

        `switches` is given for a new take, which replaces the rig's action rather than changing it.
        """
        yield 0
        return self.pose_basis(before, clip)

    def pose_basis(self, before: Reading, clip: Clip) -> ChannelValues:
        """As `basis_for`, without asking Blender: quick enough for a drag."""
        if self._is_rigid(clip.scales, before.basis.scales[:, 1:]):
            skeleton, locations = self.skeleton, before.basis.locations.copy()
            moved = np.flatnonzero((clip.offsets != before.clip.offsets).any(axis=(0, 2)) & ~self.hierarchy.connected)
            steps = clip.offsets[:, moved] - skeleton.offsets[moved]
            locations[:, moved] = rot.unrotate(self._location_frames[moved], steps) / self.sizes[0, 0]
            basis = ChannelValues(
                locations, rot.relative(skeleton.rotations, clip.rotations), before.basis.scales.copy()
            )
        else:
            ones, growth = (
                np.ones(3),
                compose(np.zeros(clip.scales.shape), rot.IDENTITY, clip.scales / before.clip.scales),
            )
            moves = compose(*clip.pose[::-1], ones) @ inverse(compose(*before.clip.pose[::-1], ones))
            # Moving each bone from where it is keeps any shear, which a clip cannot hold.
            world = moves @ before.placement[:, None] @ self.shown(before) @ growth
            wanted = dict(enumerate((inverse(world[:, :1]) @ world[:, 1:]).swapaxes(0, 1), start=1))
            basis = self.hierarchy.reach(wanted, before.basis, self.shown(before))
        self.place_object(before, clip, basis)
        return basis

    def outcome(self, basis: ChannelValues, clip: Clip) -> Clip:
        """What the channel values that `basis_for` gave for a clip will show."""
        return self.reading_of(basis, clip.fps, clip.start).clip

    def present_pose(self) -> Pose:
        """Where the bones are now, by their own channels."""
        return self.reading_of(channels.read(self.nodes, (), np.zeros(1)), 1, 0).clip.pose.at(0)

    def shown(self, reading: Reading) -> np.ndarray:
        """(frames, nodes, 4, 4) in the object's space."""
        if reading.bones is None:
            reading.bones = self.hierarchy.pose(reading.basis)
        return reading.bones

    def place_object(self, before: Reading, clip: Clip, basis: ChannelValues) -> None:
        """The object's own channels get the change that the clip asks for, on top of whatever else moves it."""
        old = [part[:, 0] for part in before.basis]
        basis.locations[:, 0], basis.rotations[:, 0], basis.scales[:, 0] = old
        wanted = compose(clip.offsets[:, 0], clip.rotations[:, 0], clip.scales[:, 0] * self.sizes[0])
        had = compose(before.clip.offsets[:, 0], before.clip.rotations[:, 0], before.clip.scales[:, 0] * self.sizes[0])
        if not np.allclose(wanted, had, rtol=0, atol=1e-9 * self.key_sizes[0]):
            own = compose(*old) @ inverse(had) @ wanted
            basis.locations[:, 0], basis.rotations[:, 0] = self._object_channels(own, old[2])
            basis.scales[:, 0] = old[2] * clip.scales[:, 0] / before.clip.scales[:, 0]

    def switches(self, limbs: str) -> dict[str, float]:
        """Data paths, with the values that a new take must key."""
        return {}
