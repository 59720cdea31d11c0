"""What the viewport shows of the active rig: its contacts, volumes and sole points."""

from typing import Any

import bpy

from ..operators.bridge import outlines
from . import drawing
from .base import record_of

LEFT, RIGHT, HIGHLIGHTED, VOLUME = (0.2, 0.6, 1.0), (1.0, 0.35, 0.25), (1.0, 1.0, 1.0, 1.0), (0.3, 0.9, 0.6, 0.6)
MOST_CONTACTS = 120  # the nearest in time; a long take would bury its floor


def draw() -> None:
    context: Any = bpy.context
    obj = context.active_object
    if obj is None or not obj.pose or not context.space_data.overlay.show_overlays:
        return
    if context.scene.motionwright.show_contacts and (record := record_of(obj)) and len(record.contacts):
        _draw_contacts(obj, record, context.scene.frame_current)
    if outline := outlines.SHOWN.get(obj.name):
        drawing.lines(_carried(obj, outline.volumes), VOLUME, 1)
        drawing.lines(_carried(obj, outline.soles), HIGHLIGHTED, 2)


def _carried(obj: Any, lines: dict[str, Any]) -> Any:
    import numpy as np

    parts = [np.zeros((0, 3))]
    for name, points in lines.items():
        bone = obj.pose.bones.get(name)
        matrix = np.array(obj.matrix_world @ bone.matrix if bone else obj.matrix_world)
        parts.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.vstack(parts).astype(np.float32)


def _draw_contacts(obj: Any, record: Any, frame: int) -> None:
    """A ring for each, bold while it lasts."""
    import numpy as np

    count = len(record.contacts)
    places, (parts, starts, ends) = np.empty((count, 3), np.float32), np.empty((3, count), np.int32)
    for name, column in (("place", places.ravel()), ("part", parts), ("frame_start", starts), ("frame_end", ends)):
        record.contacts.foreach_get(name, column)
    if not record.moves_object and any(record.home):
        moved = np.array(obj.matrix_world) @ np.linalg.pinv(np.array(record.home).reshape(4, 4))
        places = places @ moved[:3, :3].T + moved[:3, 3]
    away = np.maximum(np.maximum(starts - frame, frame - ends), 0)
    shown = away <= np.sort(away)[:MOST_CONTACTS][-1]
    angles = np.repeat(np.linspace(0, 2 * np.pi, 13), 2)[1:-1]
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * 0.022 * max(obj.dimensions)

    def rings(chosen: Any, scale: float = 1.0) -> Any:
        return (places[chosen, None] + ring * scale).reshape(-1, 3).astype(np.float32)

    for side, colour in enumerate((LEFT, RIGHT)):
        drawing.lines(rings(shown & (parts % 2 == side) & (away > 0)), (*colour, 0.5))
        drawing.lines(rings((parts % 2 == side) & (away == 0)), (*colour, 1.0), 4)
    drawing.lines(rings(np.arange(count) == record.active_contact, 1.4), HIGHLIGHTED, 1)


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_VIEW")]
