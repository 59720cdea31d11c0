"""The adapter for a rig whose body is moved through controls. The clip holds the body; the keys go on the controls."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from ....core.clip import Channel, Clip
from ....core.geometry import rotations as rot
from ....core.geometry.kinematics import Pose
from ....core.geometry.vectors import length
from ....core.work import Work, stage
from ..curves import other_channels
from ..curves.channels import OBJECT, ChannelValues
from ..rigs.evaluation import has_bone_constraints, try_out
from ..rigs.hierarchy import Hierarchy
from ..rigs.matrices import compose, decompose, inverse
from ..rigs.rigs import PlainRig, Reading
from . import trials
from .aiming import Aiming
from .description import Description
from .shortfalls import shortfall
from .trials import EvaluatedPoses

PASSES = 4
# What Blender's rounding may explain: in radians, and as shares of the rig's extent for a control and for any bone.
STILL, UNMOVED, SAME_PLACE = 2e-4, 2e-5, 1e-4


class ControlRig(PlainRig):
    def __init__(self, hierarchy: Hierarchy, home: np.ndarray, obj: Any, description: Description) -> None:
        self.description, self._aimings = description, dict[tuple, Aiming]()
        self._lent: EvaluatedPoses | None = None
        self._builds: dict[frozenset[str], int | None] = {}
        super().__init__(hierarchy, home, obj)

    def _structure(self) -> tuple[np.ndarray, np.ndarray]:
        above = {joint: parent or OBJECT for joint, parent in self.description.joints.items()}
        order = [
            *TopologicalSorter({OBJECT: [], **{joint: [parent] for joint, parent in above.items()}}).static_order()
        ]
        place = {name: bone for bone, name in enumerate(order)}
        return np.array([self.hierarchy.index[name] for name in order]), np.array(
            [-1, *(place[above[n]] for n in order[1:])]
        )

    @property
    def keyable(self) -> list[int]:
        return [node for node, name in enumerate(self.hierarchy.names) if name not in self.description.mechanism]

    @property
    def driven(self) -> list[int]:
        return [self.hierarchy.index[control.bone] for control in self.description.controls]

    @property
    def roles(self) -> Mapping[str, str]:
        return self.description.roles

    def switches(self, limbs: str) -> dict[str, float]:
        return {path: values[limbs] for path, values in self.description.switches.items()}

    @cached_property
    def _stands_for(self) -> dict[str, str]:
        followed = {control.bone: control.follows[0] for control in self.description.controls}
        return followed | self.description.twins | {joint: joint for joint in self.description.joints}

    def joint_of(self, name: str) -> int | None:
        node = self.hierarchy.index.get(name)
        if node is None:
            return None
        above = node
        while above and self.hierarchy.names[above] not in self._stands_for:
            above = int(self.hierarchy.parents[above])
        if above:
            return self.skeleton.index(self._stands_for[self.hierarchy.names[above]])
        heads = self.hierarchy.rest[:, :3, 3]
        return int(length(heads[self.members] - heads[node]).argmin())

    def _is_rigid(self, *scales: np.ndarray) -> bool:
        return False

    def _from_matrices(self, placement: np.ndarray, bones: np.ndarray, fps: float, start: int) -> Clip:
        joints, index, rest = bones[:, self.members], self.hierarchy.index, self.hierarchy.rest
        for joint, control in self.description.turned_by.items():
            turned = bones[:, index[control]] @ inverse(rest[index[control]]) @ rest[index[joint]]
            joints[:, self.skeleton.index(joint), :3, :3] = turned[:, :3, :3]
        places, turns, sizes = decompose(placement[:, None] @ joints)
        rotations, offsets = self.skeleton.tree.to_local(Pose(turns, places))
        return Clip(self.skeleton, fps, rotations, offsets, sizes / self.sizes, start)

    def showing(self, reading: Reading) -> Work[Reading]:
        """Blender is asked only for the frames that it has not shown lately, and for a few that it has."""
        if not has_bone_constraints(self.obj):
            return (yield from super().showing(reading))
        clip, bones = reading.clip, np.empty((*reading.basis.scales.shape[:2], 4, 4))
        whole = self._trial(reading.frames, reading.basis, clip.channels, bones)
        is_known = trials.recall(whole)
        rows = np.union1d(np.flatnonzero(~is_known), np.flatnonzero(is_known)[:: is_known.sum() // 3 + 1])
        found = yield from self._tried(reading.frames, reading.basis, clip.channels, rows)
        if not np.allclose(bones[rows[is_known[rows]]], found[is_known[rows]], atol=SAME_PLACE * self.key_sizes[1]):
            trials.forget()  # a driver has changed
            return (yield from self.showing(reading))
        bones[rows], self._lent = found, whole
        trials.lend(whole)
        shown = self._from_matrices(reading.placement, bones, clip.fps, clip.start)
        return replace(reading, clip=replace(shown, channels=clip.channels), bones=bones)

    def outcome(self, basis: ChannelValues, clip: Clip) -> Clip:
        """Blender has played these values already, and `shortfall` says where they did not show the clip."""
        return clip

    def _trial(
        self, frames: np.ndarray, basis: ChannelValues, channels: Mapping[Any, Channel], bones: np.ndarray
    ) -> EvaluatedPoses:
        if (keyed := frozenset(path for _, path, _ in channels)) not in self._builds:
            self._builds[keyed] = trials.build_of(self.obj, keyed)
        others = {key: channel.values for key, channel in channels.items()}
        return EvaluatedPoses(self._builds[keyed], frames, basis, others, bones)

    def _tried(
        self, frames: np.ndarray, basis: ChannelValues, channels: Mapping[Any, Channel], rows: np.ndarray
    ) -> Work[np.ndarray]:
        """The bones that Blender makes of some rows of these values."""
        frames, basis = frames[rows], ChannelValues(*(part[rows] for part in basis))
        channels = {key: Channel(values[rows], stepped) for key, (values, stepped) in channels.items()}
        bones = yield from try_out(self.obj, self.hierarchy, self.nodes, frames, basis, channels)
        trials.keep(self._trial(frames, basis, channels, bones))
        return bones

    def basis_for(
        self, before: Reading, clip: Clip, switches: Mapping[str, float] | None = None
    ) -> Work[ChannelValues]:
        """Blender plays each edited frame. Any on which the controls' parents were not where expected goes again."""
        channels = {**clip.channels, **other_channels.held(switches or {}, len(clip))}
        aiming, self.shortfall = self._aiming(clip, every_mode=switches is not None), ""
        places, basis = self._places(aiming, before, clip), before.basis.copy()
        self.place_object(before, clip, basis)
        rows = np.flatnonzero(self._edited(before.clip, clip) | (switches is not None))
        self._aim(aiming, places[rows], self.shown(before)[rows], basis, rows)
        if not (has_bone_constraints(self.obj) and len(rows)):
            return basis
        gaps = np.zeros(places.shape[:2])
        for count in range(PASSES):
            work = self._tried(before.frames, basis, channels, rows)
            shown = yield from stage(work, 1 - 0.2**count, 1 - 0.2 ** (count + 1))
            gaps[rows] = length(shown[..., :3, 3][:, aiming.placed] - places[..., :3, 3][rows])
            if count < PASSES - 1:
                rows = self._aim(aiming, places[rows], shown, basis, rows, corrects=True)
            if not len(rows):
                break
        self.shortfall = shortfall(self, self.description, dict(zip(aiming.placed, gaps.T, strict=True)), clip.start)
        return basis

    def pose_basis(self, before: Reading, clip: Clip, shown: np.ndarray | None = None) -> ChannelValues:
        """`shown` is what Blender made of an earlier answer for the same frame, to correct it by."""
        aiming, basis, rows = self._aiming(clip), before.basis.copy(), np.flatnonzero(self._edited(before.clip, clip))
        shown = self.shown(before) if shown is None else shown
        self.place_object(before, clip, basis)
        self._aim(aiming, self._places(aiming, before, clip)[rows], shown[rows], basis, rows)
        return basis

    def _aiming(self, clip: Clip, every_mode: bool = False) -> Aiming:
        """For the controls that act on any frame of the clip."""
        idle = tuple(
            (path, mode)
            for path, modes in self.description.switches.items()
            for mode in modes
            if not (every_mode or self._acts(path, mode, clip))
        )
        if idle not in self._aimings:
            controls = [control for control in self.description.controls if (control.switch, control.mode) not in idle]
            self._aimings[idle] = Aiming(self.obj, self.hierarchy, self.skeleton, self.description, controls)
        return self._aimings[idle]

    def _acts(self, switch: str, mode: str, clip: Clip) -> bool:
        keyed = clip.channels.get((OBJECT, switch, 0))
        values = set(keyed.values.tolist() if keyed else [self.obj.path_resolve(switch)])
        return not values <= {value for other, value in self.description.switches[switch].items() if other != mode}

    def _edited(self, old: Clip, new: Clip) -> np.ndarray:
        """A mask of frames."""
        turned = (rot.angle(rot.relative(old.rotations, new.rotations)) > 1e-7).any(axis=1)
        return turned | (length(new.offsets - old.offsets) > 1e-8 * self.key_sizes[0]).any(axis=1)

    def _places(self, aiming: Aiming, before: Reading, clip: Clip) -> np.ndarray:
        """Where the controls must be in the object's space, and where that puts the joints and their twins."""
        to_object = inverse(compose(clip.offsets[:, :1], clip.rotations[:, :1], clip.scales[:, :1] * self.sizes[0]))
        shown = before.placement[:, None] @ self.shown(before)[:, aiming.placed]
        return to_object @ aiming.moves(before.clip.pose, clip.pose) @ shown

    def _aim(
        self,
        aiming: Aiming,
        places: np.ndarray,
        shown: np.ndarray,
        basis: ChannelValues,
        rows: np.ndarray,
        corrects: bool = False,
    ) -> np.ndarray:
        """Sets the controls on some rows of the basis, and returns those on which that changed something."""
        cells, (locations, turns) = (rows[:, None], aiming.controls), aiming.channels(places, shown)
        old_locations, old_turns = basis.locations[cells], basis.rotations[cells]
        turned = rot.angle(rot.relative(old_turns, turns)) > STILL
        moved = length(locations - old_locations) > UNMOVED * self.key_sizes[1]
        moved &= ~self.hierarchy.connected[aiming.controls]
        is_changed = np.any(turned | moved, axis=1)
        # A channel changes on all frames or on none, but a frame that Blender has shown to be right stays.
        is_open = (is_changed if corrects else np.ones(len(rows), bool))[:, None, None]
        basis.locations[cells] = np.where(is_open & np.any(moved, axis=0)[:, None], locations, old_locations)
        basis.rotations[cells] = np.where(is_open & np.any(turned, axis=0)[:, None], turns, old_turns)
        return rows[is_changed]

    def evaluated(self) -> np.ndarray:
        """(1, nodes, 4, 4): the bones as Blender last worked them out."""
        bones = self.obj.pose.bones
        flat = np.tile(np.eye(4, dtype=np.float32), (len(bones) + 1, 1, 1))
        bones.foreach_get("matrix", flat[1:].ravel())
        return flat[None, self._pose_order].swapaxes(-1, -2).astype(float)

    @cached_property
    def _pose_order(self) -> list[int]:
        order = {bone.name: number for number, bone in enumerate(self.obj.pose.bones, start=1)}
        return [order.get(name, 0) for name in self.hierarchy.names]
