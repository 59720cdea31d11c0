"""The adapter between an animated object and a `Clip`. Bone 0 of the skeleton is the object itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core import rotations as rot
from ...core.clip import Clip
from ...core.errors import MotionError
from ...core.kinematics import Pose, Tree
from ...core.skeleton import Skeleton
from ...core.vectors import Y, length
from ...core.work import Work
from . import actions, channels
from .channels import Basis, Node
from .evaluation import Shown, evaluate, needs_evaluation
from .hierarchy import Hierarchy
from .matrices import compose, decompose, inverse

MOST_FRAMES, MOST_BONES, MOST_POSES = 1_000_000, 4_000, 20_000_000


@dataclass
class Reading:
    """A clip, with the state of the rig that it came from. `bones` is left out until something needs it."""

    clip: Clip
    basis: Basis
    placement: np.ndarray
    bones: np.ndarray | None = None

    @property
    def frames(self) -> np.ndarray:
        return np.arange(len(self.clip)) + float(self.clip.start)


class PlainRig:
    """An armature whose bones are all keyed directly, or any other object.

    `home` is the object's world matrix at rest. With `obj` left out, the rig can still read actions from their keys.
    """

    def __init__(self, armature: Any | None, home: np.ndarray, obj: Any | None = None) -> None:
        self.obj, self.home, self.armature = obj, home, armature
        if armature and len(armature.bones) > MOST_BONES:
            raise MotionError(f"The rig has {len(armature.bones):,} bones, and the limit is {MOST_BONES:,}")
        if not np.isfinite(home).all() or np.linalg.det(home) == 0:
            raise MotionError("The object is scaled to nothing. Give it a scale other than 0")
        self.hierarchy = Hierarchy(armature)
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

    def skin_bone(self, name: str) -> int | None:
        """The skeleton's bone that stands for a bone which deforms the mesh."""
        return self.skeleton.indices.get(name)

    def read(self, span: range, fps: float, allow_gaps: bool = False) -> Work[Reading]:
        """What the artist sees on these frames."""
        self.check_size(span)
        frames = np.array(span, float)
        if not needs_evaluation(self.obj):
            return self.read_keys(actions.curves_of(self.obj), span, fps, allow_gaps)
        basis, bones, placement = yield from evaluate(self.obj, self.hierarchy, frames)
        if not allow_gaps:
            channels.refuse_gaps(self.nodes, frames, *basis, bones)
        return Reading(self._from_matrices(placement, bones, fps, span.start), basis, placement, bones)

    def check_size(self, span: range) -> None:
        if len(span) > MOST_FRAMES or len(span) * len(self.hierarchy) > MOST_POSES:
            most = min(MOST_FRAMES, MOST_POSES // len(self.hierarchy))
            raise MotionError(
                f"The take runs over {len(span):,} frames, and the limit for this rig is {most:,}. "
                "Look for a stray key far from the others, or split the take"
            )

    def read_keys(self, curves: Sequence[FCurve], span: range, fps: float, allow_gaps: bool = False) -> Reading:
        """What these curves alone do to the rig."""
        self.check_size(span)
        frames, nodes = np.array(span, float), self.nodes if self.obj else self._nodes_from(curves)
        basis = channels.read(nodes, curves, frames)
        if not allow_gaps:
            channels.refuse_gaps(nodes, frames, *basis)
        basis.locations[:, self.hierarchy.connected] = 0
        own = compose(*(part[:, 0] for part in basis))
        placement = self._parent_matrix() @ own if self.obj else self.home @ inverse(own[0]) @ own
        return self.reading_of(basis, placement, fps, span.start)

    def _nodes_from(self, curves: Sequence[FCurve]) -> list[Node]:
        """With no object to ask, the curves show each bone's rotation mode, and the armature remembers Euler orders."""
        paths, orders = {curve.data_path for curve in curves}, self.armature.get("motionwright_orders", {})
        nodes = []
        for name in self.hierarchy.names:
            options = [Node(name, mode) for mode in ("QUATERNION", "AXIS_ANGLE", orders.get(name, "XYZ"))]
            nodes.append(next((node for node in options if node.path(node.properties[1]) in paths), options[0]))
        return nodes

    def _parent_matrix(self) -> np.ndarray:
        parent = self.obj.parent
        return np.array(parent.matrix_world @ self.obj.matrix_parent_inverse) if parent else np.eye(4)

    def reading_of(self, basis: Basis, placement: np.ndarray, fps: float, start: int) -> Reading:
        places, turns, sizes = decompose(placement)
        if not self._is_rigid(sizes / self.sizes[0], basis.scales[:, 1:]):
            bones = self.hierarchy.pose(basis)
            return Reading(self._from_matrices(placement, bones, fps, start), basis, placement, bones)
        skeleton = self.skeleton
        rotations, offsets = (
            rot.multiply(skeleton.rotations, basis.rotations),
            np.tile(skeleton.offsets, (len(places), 1, 1)),
        )
        moving = np.flatnonzero(basis.locations.any(axis=(0, 2)))
        offsets[:, moving] += rot.rotate(self._location_frames[moving], basis.locations[:, moving]) * self.sizes[0, 0]
        rotations[:, 0], offsets[:, 0] = turns, places
        return Reading(
            Clip(skeleton, fps, rotations, offsets, np.broadcast_to(1.0, offsets.shape), start), basis, placement
        )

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

    def world_matrices(self, clip: Clip) -> np.ndarray:
        return compose(clip.pose.positions, clip.pose.rotations, clip.scales * self.sizes)

    def resting(self, frames: int, start: int, fps: float, curves: Sequence[FCurve] = ()) -> Reading:
        """The rig at rest in its home, but for the sizes that the artist has set or that `curves` animate."""
        basis = Basis.at_rest(frames, len(self.hierarchy))
        span, found = np.arange(frames) + float(start), channels.by_path(curves)
        for index, node in enumerate(self.nodes):
            channels.sample(node, "scale", found, span, basis.scales[:, index].T)
        own = inverse(self._parent_matrix()) @ self.home
        basis.locations[:, 0], basis.rotations[:, 0] = self._object_channels(own[None], basis.scales[:1, 0])
        return self.reading_of(basis, self._parent_matrix() @ compose(*(part[:, 0] for part in basis)), fps, start)

    @staticmethod
    def _object_channels(own: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decompose(own * np.pad(np.copysign(1, scales), ((0, 0), (0, 1)), constant_values=1)[:, None])[:2]

    def basis_for(self, before: Reading, clip: Clip, switches: Mapping[str, float] | None = None) -> Work[Basis]:
        """The channel values that show a clip. `before` is the rig as it is on the same frames.

        `switches` is given for a new take, which replaces the rig's action rather than changing it.
        """
        yield 0
        return self.pose_basis(before, clip)

    def pose_basis(self, before: Reading, clip: Clip) -> Basis:
        """As `basis_for`, without asking Blender: quick enough for a drag."""
        if self._is_rigid(clip.scales, before.basis.scales[:, 1:]):
            skeleton, locations = self.skeleton, before.basis.locations.copy()
            moved = np.flatnonzero((clip.offsets != before.clip.offsets).any(axis=(0, 2)) & ~self.hierarchy.connected)
            steps = clip.offsets[:, moved] - skeleton.offsets[moved]
            locations[:, moved] = rot.unrotate(self._location_frames[moved], steps) / self.sizes[0, 0]
            basis = Basis(locations, rot.relative(skeleton.rotations, clip.rotations), before.basis.scales.copy())
        else:
            basis = self.hierarchy.reach(self.wanted(before, clip), before.basis, self.shown(before).bones)
        self.place_object(before, clip, basis)
        return basis

    def shown(self, reading: Reading) -> Shown:
        if reading.bones is None:
            reading.bones = self.hierarchy.pose(reading.basis)
        return Shown(reading.basis, reading.bones, reading.placement)

    def wanted(self, before: Reading, clip: Clip) -> Mapping[int, np.ndarray]:
        """Where each bone that gets keys must be, in the object's space."""
        world = self.world_matrices(clip)
        return dict(enumerate((inverse(world[:, :1]) @ world[:, 1:]).swapaxes(0, 1), start=1))

    def place_object(self, before: Reading, clip: Clip, basis: Basis) -> None:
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

    def pose(self, before: Reading, clip: Clip) -> None:
        """Show a one-frame clip on the rig, without keys."""
        channels.show(self.nodes, self.pose_basis(before, clip), self.keyable)
