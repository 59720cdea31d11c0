"""What the viewport shows of the active rig: its contacts, volumes and sole points."""

from typing import TYPE_CHECKING, cast

import bpy
from bpy.types import Armature, Object, Pose
from mathutils import Matrix

from ..operators.bridge.properties.access import current_scene, scene_settings
from ..operators.bridge.properties.take import TakeRecord
from ..operators.bridge.viewport import outlines
from .base import record_of
from .contact_table import contact_table, nearest_contacts
from .drawing import Sketch, shows_overlays
from .memory import remembered

if TYPE_CHECKING:
    from numpy import ndarray

LEFT, RIGHT, HIGHLIGHTED, VOLUME = (0.2, 0.6, 1.0), (1.0, 0.35, 0.25), (1.0, 1.0, 1.0, 1.0), (0.3, 0.9, 0.6, 0.6)
RING, SIDES, HALO = 0.022, 12, 1.4  # of the rig's extent at rest; of a ring; times wider when highlighted


def draw_contacts() -> None:
    """Draws a ring at each contact of the active rig that is near in time."""
    if (obj := _shown_rig()) and scene_settings().show_contacts and (record := record_of(obj)) and len(record.contacts):
        _rings(obj, record, len(record.contacts), current_scene().frame_current, record.active_contact).draw()


def draw_body() -> None:
    """Draws the volumes and sole points of the active rig, if they were asked for."""
    if (obj := _shown_rig()) and (outline := outlines.SHOWN.get(obj.name)):
        for name, sketch in _outlines(obj, id(outline.volumes)):
            bone = cast(Pose, obj.pose).bones.get(name)
            sketch.draw_in(obj.matrix_world @ bone.matrix if bone else obj.matrix_world)


def _shown_rig() -> Object | None:
    obj = bpy.context.active_object
    return obj if obj and obj.pose and shows_overlays() else None


@remembered(through_drags=True)
def _outlines(obj: Object, _version: int) -> list[tuple[str, Sketch]]:
    """Each in the space of the bone that carries it."""
    outline, found = outlines.SHOWN[obj.name], []
    for lines, colour, width in ((outline.volumes, VOLUME, 1), (outline.soles, HIGHLIGHTED, 2)):
        for name, points in lines.items():
            found.append((name, Sketch()))
            found[-1][1].lines(points.astype("float32", order="C"), colour, width)
    return found


@remembered(through_drags=True)
def _ring(obj: Object) -> "ndarray":
    """The object's own dimensions would grow as a body walks away from its root."""
    import numpy as np

    bones = cast(Armature, obj.data).bones
    heads = np.empty((len(bones), 3), np.float32)
    bones.foreach_get("head_local", heads.ravel())
    extent = np.ptp(heads, axis=0).max() * max(obj.matrix_world.to_scale()[:], key=abs) if len(heads) else 0
    angles = np.repeat(np.linspace(0, 2 * np.pi, SIDES + 1), 2)[1:-1]
    return np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * RING * extent


@remembered()
def _rings(obj: Object, record: TakeRecord, count: int, frame: int, active: int) -> Sketch:
    """A ring for each, bold while it lasts."""
    import numpy as np

    table, ring, sketch, moved = contact_table(record, count), _ring(obj), Sketch(), np.eye(4)
    if not record.moves_object and any(home := record.home[:]):
        moved = np.array(obj.matrix_world @ Matrix([home[n : n + 4] for n in range(0, 16, 4)]).inverted_safe())
    near, away = nearest_contacts(record, count, frame)

    def rings(chosen: np.ndarray | slice, scale: float = 1.0) -> "ndarray":
        places = table.places[chosen] @ moved[:3, :3].T + moved[:3, 3]
        return (places[:, None] + ring * scale).reshape(-1, 3).astype(np.float32)

    for side, colour in enumerate((LEFT, RIGHT)):
        is_side = table.parts[near] % 2 == side
        sketch.lines(rings(near[is_side & (away > 0)]), (*colour, 0.5))
        sketch.lines(rings(near[is_side & (away == 0)]), (*colour, 1.0), 4)
    sketch.lines(rings(slice(active, active + 1), HALO), HIGHLIGHTED, 1)
    return sketch


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_VIEW") for draw in (draw_contacts, draw_body)]
