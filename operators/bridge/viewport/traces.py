"""The lines and dots that show a take's motion, in Blender's world. A line is a pair of points."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, Scene

from ....core.geometry.vectors import UP, cross, length
from ..live.sessions import Session
from ..properties.constraint_kinds import FOOTPRINT, KINDS, PIN
from ..properties.constraints import ConstraintItem
from . import handles
from .overlay_cache import OverlayCache

# A sole on a person: metres ahead and to the left.
SOLE = np.array([(-0.11, 0.03), (0.07, 0.05), (0.15, 0.02), (0.15, -0.02), (0.07, -0.05), (-0.11, -0.03)])
MET = 0.02  # metres on a person, while a drag is still rough


def _flat(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, np.float32).reshape(-1, 3)


def _joined(tracks: np.ndarray) -> np.ndarray:
    """(frames, any number, 3) as lines from frame to frame."""
    return _flat(np.stack([tracks[:-1], tracks[1:]], axis=2))


class Traces:
    """Works out the lines for one redraw. During a drag they show the motion as it would be on release."""

    def __init__(self, overlay: OverlayCache, obj: Object, scene: Scene) -> None:
        self.overlay, self.obj, self.frames = overlay, obj, handles.shown_frames(overlay, scene)
        self.clip, self.body, self.now = (
            overlay.take.clip,
            overlay.take.body,
            scene.frame_current - overlay.take.clip.start,
        )
        self.places = overlay.places[self.frames.start : self.frames.stop]
        if session := overlay.session:
            self.places = overlay.in_world(session.drag.moved().pose.positions)

    def _at(self, frame: int) -> np.ndarray:
        return self.places[frame - self.frames.start] if frame in self.frames else self.overlay.places[frame]

    def paths(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the lines before and after the edit, and the dots that can be dragged."""
        overlay, frames, bones = self.overlay, self.frames, handles.path_joints(self.overlay, self.obj)
        before = overlay.places_before[frames.start : frames.stop, bones]
        dots = np.array(handles.dotted(overlay, frames), int) - frames.start
        return _joined(before), _joined(self.places[:, bones]), _flat(self.places[dots][:, bones])

    def strobes(self, seconds: float, most: int) -> list[np.ndarray]:
        """Returns stick figures before the current frame, and after it."""
        step = max(round(seconds * self.clip.fps), 1, len(self.frames) // most)
        frames = np.arange(-(-self.frames.start // step) * step, self.frames.stop, step)
        sticks = self.places[frames - self.frames.start][:, self.overlay.sticks]
        return [_flat(sticks[frames < self.now]), _flat(sticks[frames > self.now])]

    def joints(self) -> np.ndarray:
        """Returns the joints that can be dragged on the current frame."""
        is_in_take = 0 <= self.now < len(self.clip)
        return _flat(self._at(self.now)[handles.main_joints(self.overlay)] if is_in_take else np.zeros(0))

    def footprints(self) -> np.ndarray:
        """Returns the outline of a sole for each step."""
        overlay, session = self.overlay, self.overlay.session
        steps = overlay.steps_on(self.frames)
        if not (steps and self.body):
            return _flat(np.zeros(0))
        places, ahead = np.array([step.place for step in steps]), np.array([step.ahead for step in steps])
        if session and session.entry.kind == FOOTPRINT:
            places[length(places - overlay.upright(session.start)).argmin()] = overlay.upright(session.place)
        corners = places + self.body.size * np.tensordot(np.vstack([SOLE, SOLE[:1]]), [ahead, cross(UP, ahead)], axes=1)
        return _joined(overlay.in_world(corners))

    def spans(self, items: Sequence[ConstraintItem]) -> np.ndarray:
        """Traces each constrained joint while its constraint holds, with a line to a place that it misses."""
        parts, start = [_flat(np.zeros(0))], self.clip.start
        for item in items:
            if "point" in KINDS[item.kind].readers and (bone := self.overlay.joint_of(item.bone)):
                first = max(item.frame_start - start, self.frames.start)
                last = min(item.frame_end - start + 1, self.frames.stop)
                if last - first > 1:
                    parts.append(_joined(self.places[first - self.frames.start : last - self.frames.start, [bone]]))
                if item.trouble and item.kind == PIN and 0 <= item.trouble_frame - start < len(self.clip):
                    parts.append(_flat(np.array([item.place, self._at(item.trouble_frame - start)[bone]])))
        return np.concatenate(parts)

    def dragged(self, session: Session) -> tuple[np.ndarray, bool]:
        """Returns a line from the dragged place to the point that is after it, and whether that has got there."""
        reached = session.place + self.overlay.in_world(session.drag.miss())
        is_met = length(reached - session.place) < MET * session.drag.window.size
        return _flat(np.array([session.place, reached])), bool(is_met)
