"""The active take as arrays, kept for overlays and the drag tool. Importing this loads no numpy.

Drawing may not read keys or change scenes, so a sight is made by a timer, and checked again after any change.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import bpy

from ....core.errors import MotionError
from ....core.work import Work, finish
from .. import cache
from ..cache import Event
from ..curves import actions
from . import previews

if TYPE_CHECKING:
    import numpy as np

    from ....core.clip import Clip
    from ....core.spacetime.steps import Footstep
    from ..takes.takes import Take


@dataclass(eq=False)
class OverlayCache:
    """`before` is the take without its constraints, if it has any. A drag that is under way sets `session`."""

    name: str
    stamp: tuple
    take: "Take"
    before: "Clip | None"
    is_live: bool
    is_checked: bool = True
    session: Any = None
    joints: dict[str, int | None] = field(default_factory=dict)

    def in_world(self, points: "np.ndarray") -> "np.ndarray":
        return points @ self._turn

    def upright(self, points: "np.ndarray") -> "np.ndarray":
        return points @ self._turn.T

    @cached_property
    def _turn(self) -> "np.ndarray":
        from ..live.goals import to_upright

        return to_upright(self.take)[:3, :3]

    @cached_property
    def places(self) -> "np.ndarray":
        """(frames, bones, 3) in Blender's world."""
        return self.in_world(self.take.clip.pose.positions)

    @cached_property
    def places_before(self) -> "np.ndarray":
        return self.in_world(self.before.pose.positions) if self.before else self.places

    @cached_property
    def sticks(self) -> list[tuple[int, int]]:
        """The pairs of joints that make a stick figure."""
        skeleton, body = self.take.clip.skeleton, self.take.body
        bones = skeleton.tree.pruned(body.anatomy.main_bones)[0] if body else range(len(skeleton))
        return [
            (bone, int(skeleton.parents[bone]))
            for bone in bones
            if skeleton.parents[bone] >= (body.anatomy.hips if body else 1)
        ]

    @cached_property
    def steps(self) -> "list[Footstep]":
        from ....core.spacetime.steps import Plan

        return Plan(self.take.clip, self.take.body).steps if self.take.body else []

    def steps_on(self, frames: range) -> "list[Footstep]":
        starts, stops = self._step_spans
        return [self.steps[index] for index in ((stops > frames.start) & (starts < frames.stop)).nonzero()[0]]

    @cached_property
    def _step_spans(self) -> "np.ndarray":
        import numpy as np

        return np.array([[step.start for step in self.steps], [step.stop for step in self.steps]])

    def joint_of(self, name: str) -> int | None:
        if name not in self.joints:
            self.joints[name] = self.take.rig.joint_of(name)
        return self.joints[name]


_kept: list[OverlayCache] = cache.kept([])
_failed: set[str] = cache.kept(set(), Event.BEFORE_UNDO)


def shown_take(obj: Any) -> "Work[Take]":
    """With its body and contacts, if it is one."""
    from ..live import evaluated_body
    from ..takes import edits

    keyed = yield from edits.open_keys(obj)
    return (yield from evaluated_body.body_take(keyed, keyed.reading.basis, keyed.clip))


def _stamp(obj: Any) -> tuple:
    """All that a sight is made from."""
    from ..bodies.adapters import plain_rig
    from ..curves.revisions import cached_revision
    from ..takes import records

    rig, record, action = plain_rig(obj), records.record_of(obj), obj.animation_data.action
    keys = action.name, cached_revision(action, actions.slot_of(obj))
    contacts = [(item.part, item.frame_start, item.frame_end) for item in record.contacts] if record else []
    shape = rig.home.tobytes(), rig.hierarchy.rest.tobytes(), rig.hierarchy.names
    paths = {curve.data_path for curve in actions.curves_of(obj)}
    unkeyed = [node.value(prop) for node in rig.nodes[1:] for prop in node.properties if node.path(prop) not in paths]
    roles = [row.bone for row in obj.motionwright.bone_map]
    return keys, records.rate_of(obj), shape, contacts, roles, unkeyed, bool(record and record.warp.base)


def of(obj: Any) -> OverlayCache:
    """Made now, if need be."""
    from ..live import entries, live
    from ..live.remaking import unconstrained

    earlier = _kept[0] if _kept and _kept[0].name == obj.name else None
    stamp = _stamp(obj)
    if not (earlier and earlier.stamp == stamp):
        take, before = finish(shown_take(obj)), None
        if (is_live := live.is_live(obj)) and entries.settings_of(obj).solved_for:
            before = unconstrained(obj)
        _kept[:] = [
            OverlayCache(obj.name, stamp, take, before if before and len(before) == len(take.clip) else None, is_live)
        ]
    _kept[0].is_checked = True
    return _kept[0]


def latest(obj: Any) -> OverlayCache | None:
    """For drawing. It may be a moment out of date."""
    sight = _kept[0] if _kept and _kept[0].name == obj.name else None
    if not (sight and sight.is_checked) and obj.name not in _failed and not bpy.app.timers.is_registered(_refresh):
        bpy.app.timers.register(_refresh, first_interval=0.15 if sight else 0.0)
    return sight


def is_busy() -> bool:
    """Whether the artist is in the middle of moving something."""
    running = (
        operator.bl_idname for window in bpy.context.window_manager.windows for operator in window.modal_operators
    )
    return any(name.upper().startswith(("TRANSFORM", "MOTIONWRIGHT")) for name in running)


def _refresh() -> float | None:
    obj, windows = bpy.context.view_layer.objects.active, bpy.context.window_manager.windows
    if previews.is_running() or is_busy():
        return 0.15
    if obj and obj.pose and obj.mode != "EDIT" and actions.action_of(obj):
        _failed.add(obj.name)
        with suppress(MotionError):  # the tool says why when it is used
            of(obj)
            _failed.clear()
        if _failed:
            _kept.clear()
        for area in (area for window in windows for area in window.screen.areas if area.type == "VIEW_3D"):
            area.tag_redraw()
    return None


@cache.on(Event.DATA_CHANGED)
def _data_changed(scene: Any, _depsgraph: Any) -> None:
    if scene == bpy.context.scene:
        _failed.clear()
        for sight in _kept:
            sight.is_checked = False


@cache.on(Event.BEFORE_UNDO)
def _undone(*_arguments: Any) -> None:
    """The arrays still serve for drawing, but the object that they were read from may be gone."""
    for sight in _kept:
        sight.is_checked, sight.stamp = False, ()


@cache.on(Event.FILE_CLOSED)
def stop_refreshing(*_arguments: Any) -> None:
    if bpy.app.timers.is_registered(_refresh):
        bpy.app.timers.unregister(_refresh)
