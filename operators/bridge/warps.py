"""A motion warp as a live edit: its keys are stored, and it is made again from the base whenever they change."""

import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.clip import Clip
from ...core.edit.warping import Warp, WarpKey, displaced, displacement
from ...core.errors import MotionError
from ...core.work import Work, finish
from . import actions, channels, edits, keys, originals, records, writing
from .adapters import keyed_rig
from .channels import Basis, Keyed
from .evaluation import is_mixed
from .takes import Take


def _signature(obj: Any) -> str:
    """Changes with any key, and when a bone is renamed, which the base would not follow."""
    curves = actions.curves_of(obj)
    return f"{keys.fingerprint(curves)} {sum(zlib.crc32(curve.data_path.encode()) for curve in curves):x}"


def is_live(obj: Any) -> bool:
    record = records.record_of(obj)
    return bool(record and record.warp.base and record.warp.signature == _signature(obj))


@dataclass
class WarpedTake:
    """`base` is the take without the warp, and `output` what the action's keys hold now."""

    base: Take
    output: Basis
    was_live: bool

    @classmethod
    def open(cls, obj: Any) -> "WarpedTake":
        """If the keys were changed by hand since the warp was made, they are the base, and the warp starts afresh."""
        if not is_live(obj):
            take = finish(edits.open_keys(obj))
            return cls(take, take.reading.basis, False)
        rig, record = keyed_rig(obj), obj.animation_data.action.motionwright
        base = actions.curves_in(record.warp.base, record.slot or None)
        span = actions.key_range(base)
        before, output = (
            channels.read(rig.nodes, curves, np.array(span, float)) for curves in (base, base + actions.curves_of(obj))
        )
        for basis in (before, output):
            basis.locations[:, rig.hierarchy.connected] = 0
        return cls(Take.of(rig, rig.reading_of(before, records.rate_of(obj), span.start)), output, True)

    @property
    def settings(self) -> Any:
        action = actions.action_of(self.base.rig.obj)
        return action.motionwright.warp if action else None  # type: ignore[attr-defined]

    @property
    def shown(self) -> Take:
        clip = self.base.clip
        return Take.of(self.base.rig, self.base.rig.reading_of(self.output, clip.fps, clip.start))

    def stored_keys(self) -> list[WarpKey]:
        clip, found = self.base.clip, []
        for item in (item for item in self.settings.warp_keys if item.is_used) if self.was_live else ():
            change = np.zeros((len(clip.skeleton), 9))
            for bone in item.changes:
                if bone.name in clip.skeleton.indices:
                    change[clip.skeleton.index(bone.name)] = bone.values
            found.append(WarpKey(item.frame - clip.start, change))
        return found

    def warp(self, warp_keys: list[WarpKey]) -> tuple[Warp, float]:
        """With its influence."""
        if (settings := self.settings) is None:
            return Warp(warp_keys, self.base.clip.fps), 1.0
        return Warp(
            warp_keys, settings.spread * self.base.clip.fps, settings.interpolation == "CUBIC"
        ), settings.influence

    def pose_at(self, frame: int) -> Clip:
        warp, influence = self.warp(self.stored_keys())
        pose = self.base.clip.poses(slice(frame, frame + 1))
        return displaced(pose, influence * warp.at(np.array([frame]), len(pose.skeleton)))

    def key_from_pose(self, frame: int) -> WarpKey:
        """The key that makes the result show the pose that the artist has given the rig."""
        rig, clip = self.base.rig, self.base.clip
        index = frame - clip.start
        if not 0 <= index < len(clip):
            raise MotionError(
                f"Go to a frame of the take, which runs from {clip.start} to {clip.start + len(clip) - 1}"
            )
        posed = channels.read(rig.nodes, (), np.zeros(1))
        posed.locations[:, rig.hierarchy.connected] = 0
        output = self.output.cut(index, index + 1)
        change = displacement(*(rig.reading_of(basis, clip.fps, frame).clip for basis in (output, posed)))
        change[np.abs(change) < 1e-5] = 0
        if not change.any():
            raise MotionError("The pose is the take's own. With Auto Keying off, pose the rig first; or add a Zero Key")
        if abs(influence := self.warp([])[1]) < 0.05:
            raise MotionError("The warp's Influence is about 0, so a key would do nothing. Raise it first")
        whole = displacement(clip.poses(slice(index, index + 1)), displaced(self.pose_at(index), change))
        return WarpKey(index, np.where(np.abs(whole[0]) < 1e-7, 0, whole[0]) / influence)

    def commit(self, new_key: WarpKey | None = None, without: int | None = None) -> Work[int]:
        """Makes the keys again, with a key set or the one on a frame left out. Returns the contacts planted again."""
        rig, clip, obj = self.base.rig, self.base.clip, self.base.rig.obj
        gone = {new_key.frame if new_key else None, None if without is None else without - clip.start}
        warp, influence = self.warp(
            [key for key in self.stored_keys() if key.frame not in gone] + ([new_key] if new_key else [])
        )
        result, count = warp.applied(clip, influence), 0
        basis = rig.pose_basis(self.base.reading, result)
        if self.settings is None or self.settings.keep_contacts:
            basis, result, count = yield from edits.replanted(rig, self.base.reading, basis, result, firm_hips=True)

        originals.start_edit(obj)
        settings = self.settings
        if not self.was_live:
            records.drop_live_edits(obj)
            settings.base = self._stored_base()
        writing.write(rig, self.output, basis, replace(result, markers=clip.markers), is_live=True)
        for index in reversed(
            [index for index, item in enumerate(settings.warp_keys) if item.frame - clip.start in gone]
        ):
            settings.warp_keys.remove(index)
        if new_key:
            self._store_key(new_key)
        settings.active_key = min(settings.active_key, max(len(settings.warp_keys) - 1, 0))
        settings.signature, settings.solved_for = _signature(obj), settings.digest()
        return count

    def _stored_base(self) -> Any:
        """A copy of the action with a curve for every channel, since the warp may key any of them."""
        rig, reading = self.base.rig, self.base.reading
        action = rig.obj.animation_data.action
        base = action.copy()
        base.name, base.use_fake_user = f".{action.name} Base", False
        base.motionwright.original = None
        paths = set() if is_mixed(rig.obj) else {path for path, _ in channels.by_path(actions.curves_of(rig.obj))}
        everything = [np.ones(reading.basis.locations.shape[:2], bool)] * 3
        items = channels.keyed(rig.nodes, (), reading.clip.start, reading.basis, everything)
        with actions.playing(rig.obj, base, actions.slot_of(rig.obj)):
            channels.write(
                rig.obj, reading.frames, [Keyed(*item[:3]) for item in items if item.node.path(item.prop) not in paths]
            )
        return base

    def _store_key(self, key: WarpKey) -> None:
        clip, items = self.base.clip, self.settings.warp_keys
        frames = [item.frame for item in items] + [key.frame + clip.start]
        item = items.add()
        # Unlike assignment, this sets off no live update.
        items.foreach_set("frame", frames)
        for bone in np.flatnonzero(key.change.any(axis=1)) if key.change is not None else ():
            change = item.changes.add()
            change.name, change.values = clip.skeleton.names[bone], key.change[bone]  # type: ignore[index]
        self.settings.active_key = sum(frame < frames[-1] for frame in frames)
        items.move(len(items) - 1, self.settings.active_key)
