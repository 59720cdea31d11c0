"""What the drag tool can take hold of, and which paths are shown."""

from typing import Any, NamedTuple

import numpy as np

from ..live import entries
from ..live.new_entries import selected_bones
from .overlay_cache import OverlayCache

PATH_REACH, PATH_DOTS = 1.5, 15  # seconds either side of the current frame; dots a second
MOST_JOINTS, MOST_PATHS = 80, 8


class Handle(NamedTuple):
    """`kind` is "PIN" (the list's `entry`), "JOINT", "FOOTPRINT" or "PATH". `frame` counts from the take's first."""

    kind: str
    place: np.ndarray
    bone: int = 0
    frame: int = 0
    entry: int | None = None


def main_joints(sight: OverlayCache) -> list[int]:
    if (body := sight.take.body) is None:
        return list(range(1, min(len(sight.take.clip.skeleton), MOST_JOINTS + 1)))
    anatomy = body.anatomy
    return sorted(
        {anatomy.hips, anatomy.chest, anatomy.head, *(b for limb in anatomy.limbs for b in limb.joints[1:])} - {0}
    )


def path_joints(sight: OverlayCache, obj: Any) -> list[int]:
    """The one being dragged, that of the highlighted constraint, and those of the selected bones."""
    settings, names = entries.settings_of(obj), selected_bones(obj) if obj.mode == "POSE" else []
    if 0 <= settings.active < len(settings.entries):
        names = [settings.entries[settings.active].bone, *names]
    found = [sight.session.bone] if sight.session else []
    found += [joint for name in names[: 4 * MOST_PATHS] if name and (joint := sight.joint_of(name))]
    return list(dict.fromkeys(found))[:MOST_PATHS]


def shown_frames(sight: OverlayCache, scene: Any) -> range:
    """Those whose motion is drawn, counted from the take's first. They hold still while an edit cycles."""
    clip = sight.take.clip
    if sight.session:
        return sight.session.drag.span
    now, reach = scene.frame_current - clip.start, round(PATH_REACH * clip.fps)
    first, last = now - reach, now + reach
    if scene.use_preview_range and scene.frame_preview_end - scene.frame_preview_start < 10 * reach:
        first, last = scene.frame_preview_start - clip.start, scene.frame_preview_end - clip.start
    return range(min(max(first, 0), len(clip) - 1), min(max(last + 1, 1), len(clip)))


def dotted(sight: OverlayCache, frames: range) -> range:
    step = max(round(sight.take.clip.fps / PATH_DOTS), 1)
    return range(-(-frames.start // step) * step, frames.stop, step)


def all_handles(sight: OverlayCache, obj: Any, scene: Any) -> list[Handle]:
    """Where two lie on the same spot, the earlier is meant."""
    clip, body, settings = sight.take.clip, sight.take.body, entries.settings_of(obj)
    now, frames = scene.frame_current - clip.start, shown_frames(sight, scene)
    found = [
        Handle("PIN", np.array(item.place), entry=index)
        for index, item in enumerate(settings.entries if settings.show_constraints else ())
        if item.is_used and item.kind == "PLACE"
    ]
    if 0 <= now < len(clip):
        found += [Handle("JOINT", sight.places[now, bone], bone, now) for bone in main_joints(sight)]
    found += [
        Handle("FOOTPRINT", sight.in_world(step.place), body.feet[step.foot].limb.end, step.frame)
        for step in sight.steps_on(frames)
        if body
    ]
    return found + [
        Handle("PATH", sight.places[frame, bone], bone, frame)
        for bone in path_joints(sight, obj)
        for frame in dotted(sight, frames)
    ]


def on_screen(places: np.ndarray, region: Any, view: Any) -> np.ndarray:
    """(n, 2) pixels; NaN behind the eye."""
    seen = np.column_stack([places, np.ones(len(places))]) @ np.array(view.perspective_matrix).T
    return (seen[:, :2] / np.where(seen[:, 3:] > 0, seen[:, 3:], np.nan) + 1) / 2 * (region.width, region.height)


def pick(handles: list[Handle], region: Any, view: Any, mouse: tuple[float, float], reach: float) -> Handle | None:
    """The handle within `reach` pixels of the mouse."""
    if not handles:
        return None
    pixels = on_screen(np.array([handle.place for handle in handles]), region, view)
    away = np.nan_to_num(np.linalg.norm(pixels - mouse, axis=1), nan=np.inf)
    # A path's dots lie thick around its joint.
    penalties = [{"PIN": 0.0, "JOINT": 0.05, "FOOTPRINT": 0.1, "PATH": 0.6}[handle.kind] * reach for handle in handles]
    best = int(np.argmin(np.where(away <= reach, away + penalties, np.inf)))
    return handles[best] if away[best] <= reach else None
