"""A motion warp as a live edit: its keys are stored, and it is made again from the base whenever they change."""

import numpy as np

from ....core.clip import Clip
from ....core.edit.scope import frame_of
from ....core.edit.warping import WarpKey, displaced, displacement
from ....core.errors import MotionError
from ....core.stack.values import WarpMotion
from ....core.work import Work
from ..curves import actions, channels
from ..curves.channels import ChannelValues
from ..properties.take import WarpSettings
from ..takes import edits
from .live import LiveTake

ROUNDING, NOTHING = 1e-5, 1e-7  # radians or metres: what single precision leaves of a pose, and of a displacement
LEAST_INFLUENCE = 0.05  # a key is divided by the influence, and would be huge


class WarpedTake(LiveTake):
    """A live take with its warp."""

    @property
    def settings(self) -> WarpSettings:
        """Gives the warp of a take that has an action."""
        return self.record.warp

    def stored_keys(self) -> list[WarpKey]:
        """Reads the warp keys that are in use."""
        clip, found = self.base.clip, []
        for item in (item for item in self.settings.warp_keys if item.is_used) if self.was_live else ():
            change = np.zeros((len(clip.skeleton), 9))
            for bone in item.changes:
                if bone.name in clip.skeleton.indices:
                    change[clip.skeleton.index(bone.name)] = bone.values
            found.append(WarpKey(item.frame - clip.start, change))
        return found

    def edit(self, warp_keys: list[WarpKey]) -> WarpMotion:
        """Builds the edit from some keys and the stored settings."""
        if not actions.action_of(self.obj):
            return WarpMotion(warp_keys)
        is_cubic = self.settings.interpolation == "CUBIC"
        return edits.edit_from(WarpMotion, self.settings, self.base, keys=warp_keys, is_cubic=is_cubic)

    def pose_at(self, frame: int) -> Clip:
        """Warps one frame of the clip, without planting."""
        edit, pose = self.edit(self.stored_keys()), self.base.clip.poses(slice(frame, frame + 1))
        return displaced(pose, edit.influence * edit.warp(self.base.clip).at(np.array([frame]), len(pose.skeleton)))

    def key_from_pose(self, frame: int, posed: ChannelValues | None = None) -> WarpKey:
        """Finds the key that makes the result show a pose, by default the one that the artist has given the rig."""
        rig, clip = self.base.rig, self.base.clip
        index, posed = frame_of(clip, frame), posed or channels.read(rig.nodes, (), np.zeros(1))
        posed.locations[:, rig.hierarchy.connected] = 0
        output = self.output.cut(index, index + 1)
        change = displacement(*(rig.reading_of(basis, clip.fps, frame).clip for basis in (output, posed)))
        change[np.abs(change) < ROUNDING] = 0
        if not change.any():
            raise MotionError("The pose is the take's own. With Auto Keying off, pose the rig first; or add a Zero Key")
        if abs(influence := self.edit([]).influence) < LEAST_INFLUENCE:
            raise MotionError("The warp's Influence is about 0, so a key would do nothing. Raise it first")
        whole = displacement(clip.poses(slice(index, index + 1)), displaced(self.pose_at(index), change))
        return WarpKey(index, np.where(np.abs(whole[0]) < NOTHING, 0, whole[0]) / influence)

    def _replaced(self, new_key: WarpKey | None, without: int | None) -> set[int | None]:
        return {new_key.frame if new_key else None, None if without is None else without - self.base.clip.start}

    def warped(
        self, new_key: WarpKey | None = None, without: int | None = None
    ) -> Work[tuple[ChannelValues, Clip, int]]:
        """Warps with a key set or one left out. Returns the channels, the clip, and the contacts planted again."""
        gone = self._replaced(new_key, without)
        warp_keys = [key for key in self.stored_keys() if key.frame not in gone] + ([new_key] if new_key else [])
        if not warp_keys:
            return self.base.reading.basis, self.base.clip, 0
        edited, basis = yield from edits.prepare(self.base, self.edit(warp_keys))
        return basis, edited.clip, edited.replanted

    def store_keys(self, new_key: WarpKey | None, without: int | None) -> None:
        """Stores a new key, or drops the one on a frame, and notes that the take is up to date."""
        settings, gone, start = self.settings, self._replaced(new_key, without), self.base.clip.start
        for index in reversed([index for index, item in enumerate(settings.warp_keys) if item.frame - start in gone]):
            settings.warp_keys.remove(index)
        if new_key:
            self._store_key(new_key)
        settings.active_key = min(settings.active_key, max(len(settings.warp_keys) - 1, 0))
        settings.solved_for = settings.digest()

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
