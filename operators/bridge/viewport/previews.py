"""The one preview for sliders: the rig is posed from arrays on the current frame, and no key is written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import bpy
from bpy.types import Depsgraph, Object, Scene

from .. import cache
from ..cache import Event
from ..curves import actions
from ..properties.access import current_layer, current_scene

if TYPE_CHECKING:
    from ....core.clip import Clip
    from ..takes.takes import Take


@dataclass
class Preview:
    """Poses a rig without keys.

    `pose_at` gives the one-frame clip for a frame of the take. `kind` and `action` tell what it was made for.
    """

    kind: str
    take: "Take"
    pose_at: Callable[[int], "Clip"]
    action: str = ""
    posed: frozenset[int] = frozenset()
    last_frame: int | None = None

    def show(self, frame: int, as_keyed: bool = False, corrects: bool = False) -> None:
        """Poses the rig for a frame.

        One that `corrects` a control rig asks Blender what became of the last pose, so repeated calls close in.
        """
        import numpy as np

        from ..controls.control_rig import ControlRig
        from ..curves import channels

        rig, clip = self.take.rig, self.take.clip
        index = min(max(frame - clip.start, 0), len(clip) - 1)
        before = self.take.reading.picked(np.array([index]), clip)
        if as_keyed:
            basis = before.basis
        elif corrects and isinstance(rig, ControlRig) and self.last_frame == frame:
            current_layer().update()
            basis = rig.pose_basis(before, self.pose_at(index), rig.evaluated())
        else:
            basis = rig.pose_basis(before, self.pose_at(index))
        self.last_frame = frame
        changed = np.any(channels.differences(before.basis, basis, rig.key_sizes), axis=(0, 1))
        self.posed |= set(np.flatnonzero(changed).tolist())
        channels.show(rig.nodes, basis, sorted(self.posed))


_running: list[Preview] = cache.kept([])


def running(kind: str, obj: Object | None) -> Preview | None:
    """Returns the running preview, if it is of this kind and object."""
    preview = _running[0] if _is_valid() else None
    return preview if preview and preview.kind == kind and preview.take.rig.obj == obj else None


def is_running() -> bool:
    """Tells whether any preview is shown."""
    return _is_valid()


def start(preview: Preview) -> Preview:
    """Runs a preview in place of any other. It also shows while the animation plays."""
    stop()
    preview.action = _action_name(preview.take.rig.obj)
    _running.append(preview)
    return preview


def stop() -> None:
    """Puts back the pose that the keys give."""
    if _is_valid():
        _running[0].show(current_scene().frame_current, as_keyed=True)
        _running[0].take.rig.obj.update_tag(refresh={"TIME"})
    _running.clear()


def _action_name(obj: Object) -> str:
    return action.name if (action := actions.action_of(obj)) else ""


def _is_valid() -> bool:
    try:
        obj = _running[0].take.rig.obj
        # Edit Mode frees the pose bones that the preview holds.
        return obj.mode != "EDIT" and _action_name(obj) == _running[0].action
    except (IndexError, ReferenceError):
        return False


@cache.on(Event.AFTER_FRAME)
def _frame_changed(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    if _running and scene == bpy.context.scene and _is_valid() and not bpy.app.is_job_running("RENDER"):
        _running[0].show(scene.frame_current)


@cache.on(Event.DATA_CHANGED)
def _data_changed(*_arguments: object) -> None:
    if _running and not _is_valid():
        _running.clear()


@cache.on(Event.FILE_CLOSED, Event.BEFORE_UNDO, Event.BEFORE_SAVE)
def _data_replaced(*_arguments: object) -> None:
    stop()
