"""The adapter for a rig whose body is moved through controls. The clip holds the body; the keys go on the controls."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from ....core import rotations as rot
from ....core.clip import Channel, Clip
from ....core.errors import MotionError
from ....core.vectors import length
from ....core.work import Work, stage
from .. import other_channels
from ..channels import OBJECT, Basis
from ..evaluation import active_constraints, follows_another_object, has_bone_constraints, try_out
from ..hierarchy import Hierarchy
from ..matrices import compose, decompose, inverse
from ..rigs import PlainRig, Reading
from .description import Control, Description
from .limb_planes import limb_frame

PASSES = 4
# As shares of the rig's extent: what counts as reached, as worth a warning, and as not working at all.
REACHED, SHORT, REFUSED = 1e-4, 0.005, 0.08


class ControlRig(PlainRig):
    def __init__(self, hierarchy: Hierarchy, home: np.ndarray, obj: Any, description: Description) -> None:
        self.description = description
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

    def showing(self, reading: Reading, earlier: Reading | None = None) -> Work[Reading]:
        """Given an `earlier` answer, Blender is asked only for the frames that differ, and a few that should not."""
        if not has_bone_constraints(self.obj):
            return (yield from super().showing(reading))
        clip, same = reading.clip, _same_frames(reading, earlier)
        asked = ~same
        asked[np.flatnonzero(same)[:: len(same) // 3 + 1]] = True
        others = {key: Channel(values[asked], stepped) for key, (values, stepped) in clip.channels.items()}
        basis = Basis(*(part[asked] for part in reading.basis))
        bones = found = yield from try_out(self.obj, self.hierarchy, self.nodes, reading.frames[asked], basis, others)
        if earlier and same.any():
            bones = self.shown(earlier).copy()
            if not np.allclose(bones[asked & same], found[same[asked]], atol=REACHED * self.key_sizes[1]):
                return (yield from self.showing(reading))  # the rig itself has changed
            bones[~same] = found[~same[asked]]
        shown = self._from_matrices(reading.placement, bones, clip.fps, clip.start)
        return replace(reading, clip=replace(shown, channels=clip.channels), bones=bones)

    def basis_for(self, before: Reading, clip: Clip, switches: Mapping[str, float] | None = None) -> Work[Basis]:
        """Constraints move the controls' own parents, so Blender is asked how far off they are, until they settle."""
        channels = {**clip.channels, **other_channels.held(switches or {}, len(clip))}
        wanted, known = self._wanted(before, clip, every_mode=switches is not None)
        basis = self._reach(before, clip, wanted, known, before.basis, self.shown(before))
        if has_bone_constraints(self.obj):
            for count in range(PASSES):
                work = try_out(self.obj, self.hierarchy, self.nodes, before.frames, basis, channels)
                shown = yield from stage(work, count / PASSES, (count + 1) / PASSES)
                if count == PASSES - 1 or all(self._has_reached(shown[:, node], wanted[node]) for node in wanted):
                    break
                basis = self._reach(before, clip, wanted, known, basis, shown)
            self._check(shown, known, clip.start)
        return basis

    def pose_basis(self, before: Reading, clip: Clip, last: tuple[Basis, np.ndarray] | None = None) -> Basis:
        """`last` is an earlier answer for the same frame, with the bones that Blender made of it, to correct it by."""
        wanted, known = self._wanted(before, clip)
        basis, shown = last or (before.basis, self.shown(before))
        # Fingers that only go along with their hand would be most of the work.
        is_edited = (before.clip.rotations != clip.rotations).any(axis=(0, 2))
        is_edited |= (before.clip.offsets != clip.offsets).any(axis=(0, 2))
        is_posed = (before.basis.rotations != basis.rotations).any(axis=(0, 2))
        for node, joints in self._riders.items():
            if not (is_posed[node] or is_edited[joints].any()):
                wanted.pop(node, None)
        return self._reach(before, clip, wanted, known, basis, shown)

    @cached_property
    def _riders(self) -> dict[int, list[int]]:
        """The controls that hang freely from a joint above their own, each with the joints between the two."""
        found, joints, tree = {}, self.skeleton.indices, self.skeleton.tree
        for control in self.description.controls:
            chain, own = [bone := self.obj.pose.bones[control.bone], *bone.parent_recursive], joints[control.follows[0]]
            top = next((n for n, above in enumerate(chain) if n and above.name in joints), 0)
            if top and len(control.follows) == 1 and tree.below[joints[chain[top].name], own]:
                sources = [getattr(c, "subtarget", "") for link in chain[:top] for c in active_constraints(link)]
                if all(
                    name in self.obj.pose.bones and chain[top] in self.obj.pose.bones[name].parent_recursive
                    for name in sources
                ):
                    found[self.hierarchy.index[control.bone]] = tree.path(joints[chain[top].name], own)
        return found

    def _reach(self, before: Reading, clip: Clip, wanted: dict, known: dict, basis: Basis, shown: np.ndarray) -> Basis:
        result, old = self.hierarchy.reach(wanted, basis, shown, known), before.basis
        # Blender's single precision must not pass for an edit.
        edited = (rot.angle(rot.relative(before.clip.rotations, clip.rotations)) > 1e-7).any(axis=1)
        edited |= (length(clip.offsets - before.clip.offsets) > 1e-8 * self.key_sizes[0]).any(axis=1)
        turned = edited[:, None] & (rot.angle(rot.relative(old.rotations, result.rotations)) > 2e-4).any(axis=0)
        moved = edited[:, None] & (length(result.locations - old.locations) > 2e-5 * self.key_sizes).any(axis=0)
        result = Basis(
            np.where(moved[..., None], result.locations, old.locations),
            np.where(turned[..., None], result.rotations, old.rotations),
            old.scales.copy(),
        )
        self.place_object(before, clip, result)
        return result

    def _wanted(self, before: Reading, clip: Clip, every_mode: bool = False) -> tuple[dict, dict]:
        """Where the controls must be in the object's space, and where that puts the joints and their twins."""
        shown, index = self.shown(before), self.hierarchy.index
        to_object = inverse(compose(clip.offsets[:, 0], clip.rotations[:, 0], clip.scales[:, 0] * self.sizes[0]))

        now, then = (compose(*own.pose[::-1], np.ones(3)) for own in (clip, before.clip))
        moves = to_object[:, None] @ now @ inverse(then) @ before.placement[:, None]

        @cache  # several controls follow each limb
        def move(*follows: str) -> np.ndarray:
            joints = [self.skeleton.index(name) for name in follows]
            if len(joints) < 3:
                return moves[:, joints[0]]
            new, old = (limb_frame(self.skeleton.rest, own.pose, joints) for own in (clip, before.clip))
            return to_object @ new @ inverse(old) @ before.placement

        def carried(bone: str, follows: list[str]) -> np.ndarray:
            return move(*follows) @ shown[:, index[bone]]

        controls = [c for c in self.description.controls if every_mode or self._acts(c, clip)]
        joints = {**{joint: joint for joint in self.description.joints}, **self.description.twins}
        return (
            {index[control.bone]: carried(control.bone, control.follows) for control in controls},
            {index[bone]: carried(bone, [joint]) for bone, joint in joints.items()},
        )

    def _acts(self, control: Control, clip: Clip) -> bool:
        if not control.switch:
            return True
        keyed = clip.channels.get((OBJECT, control.switch, 0))
        values = keyed.values if keyed else np.array(self.obj.path_resolve(control.switch))
        others = [value for mode, value in self.description.switches[control.switch].items() if mode != control.mode]
        return not np.isin(values, others).all()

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

    def _has_reached(self, shown: np.ndarray, wanted: np.ndarray) -> bool:
        turn = rot.angle(rot.relative(decompose(shown)[1], decompose(wanted)[1])).max()
        return bool(turn < 2e-3 and length(shown[:, :3, 3] - wanted[:, :3, 3]).max() < REACHED * self.key_sizes[1])

    def _check(self, shown: np.ndarray, known: Mapping[int, np.ndarray], start: int) -> None:
        """Blames the constraint above the first joint that is not where the clip has it."""
        keyed = {joint for control in self.description.controls for joint in control.follows}
        led = {bone.name for bone in self.obj.pose.bones if follows_another_object(bone)}
        nodes = [node for node in self.members[1:].tolist() if self.hierarchy.names[node] in keyed | led]
        gaps = np.array([length(shown[:, node, :3, 3] - known[node][:, :3, 3]) for node in nodes]).reshape(
            -1, len(shown)
        )
        shares, self.shortfall = gaps.max(axis=1) / self.key_sizes[1], ""
        # Blender's IK squashes a limb by a few percent as it bends, which moves the knee or elbow and nothing else.
        middles = {control.follows[1] for control in self.description.controls if len(control.follows) == 3}
        shares *= [0.2 if self.hierarchy.names[node] in middles else 1 for node in nodes]
        if not nodes or shares.max() < SHORT:
            return
        first = int(np.argmax(shares > min(REFUSED, shares.max() / 2)))
        bone = self.obj.pose.bones[self.hierarchy.names[nodes[first]]]
        holder = next((holder for holder in (*bone.parent_recursive, bone) if active_constraints(holder)), None)
        cause = f'The constraint "{active_constraints(holder)[-1].name}" on "{holder.name}"' if holder else "The rig"
        distance = 1000 * gaps[first].max() * abs(self.sizes[0, 0])
        self.shortfall = (
            f'{cause} keeps "{bone.name}" {distance:.0f} mm from its place at frame {start + gaps[first].argmax()}'
        )
        if shares.max() > REFUSED or (holder and holder.name in led):
            raise MotionError(f"{self.shortfall}. Switch it off or bake it, then try again")


def _same_frames(reading: Reading, other: Reading | None) -> np.ndarray:
    """Those on which every channel has the same value in both."""
    ours, same = reading.clip, np.zeros(len(reading.clip), bool)
    if other is None or other.bones is None or other.basis.scales.shape != reading.basis.scales.shape:
        return same
    if (ours.start, ours.channels.keys()) != (other.clip.start, other.clip.channels.keys()):
        return same
    equal = [np.abs(a - b).max(axis=(1, 2)) < 1e-7 for a, b in zip(reading.basis, other.basis, strict=True)]
    return np.all(
        equal + [channel.values == other.clip.channels[key].values for key, channel in ours.channels.items()], axis=0
    )
