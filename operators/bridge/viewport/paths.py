"""Lines that the artist has drawn, as points in the world."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Curve, Object

from ....core.errors import MotionError
from ..properties.access import current_layer, current_scene

RESOLUTION = 24  # points for each segment of a spline, at least, so that a walk along it has no corners


def points_named(name: str) -> np.ndarray:
    """Reads the line of the object with this name or, with none given, the latest annotation stroke."""
    if name and name not in bpy.data.objects:
        raise MotionError(f'There is no object named "{name}"')
    return points_of(bpy.data.objects[name] if name else None)


def points_of(obj: Object | None) -> np.ndarray:
    """Reads points (n, 3) along a curve's longest spline or a Grease Pencil's last stroke. None is the annotation."""
    if obj is None:
        points = _last_stroke(getattr(current_scene(), "annotation" if bpy.app.version >= (5, 0) else "grease_pencil"))
        if len(points) < 2:
            raise MotionError("Choose a curve, or draw a line on the floor with the Annotate tool")
        return points
    if obj.type not in ("CURVE", "GPENCIL", "GREASEPENCIL"):
        raise MotionError(f'"{obj.name}" is not a curve. Choose a curve or a Grease Pencil stroke')
    points = _longest_spline(cast(Curve, obj.data)) if obj.type == "CURVE" else _last_stroke(obj.data)
    if len(points) < 2 or not np.ptp(points, axis=0).any():
        raise MotionError(f'"{obj.name}" is empty. Give it at least two points apart')
    current_layer().update()
    matrix = np.array(obj.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _longest_spline(curve: Curve) -> np.ndarray:
    """Blender evaluates it, on a copy that has no thickness."""
    if not curve.splines:
        return np.zeros((0, 3))
    bare = cast(Curve, curve.copy())
    holder = bpy.data.objects.new("Motionwright", bare)
    try:
        bare.dimensions, bare.bevel_mode, bare.bevel_depth, bare.extrude, bare.offset = "3D", "ROUND", 0, 0, 0
        kept = max(bare.splines, key=lambda spline: spline.calc_length())
        for spline in [spline for spline in bare.splines if spline != kept]:
            bare.splines.remove(spline)
        kept.resolution_u = max(kept.resolution_u, RESOLUTION)
        mesh = holder.to_mesh()
        points = np.array([vertex.co for vertex in mesh.vertices] if mesh else []).reshape(-1, 3)
        return np.vstack([points, points[:1]]) if kept.use_cyclic_u else points
    finally:
        bpy.data.batch_remove([holder, bare])


def _last_stroke(pencil: Any) -> np.ndarray:
    frames = [frame for layer in (pencil.layers if pencil else ()) for frame in layer.frames]
    # Grease Pencil objects have had drawings since Blender 4.3; annotations never do.
    strokes = [stroke for frame in frames for stroke in getattr(frame, "drawing", frame).strokes]
    points = strokes[-1].points if strokes else ()
    return np.array([point.co if hasattr(point, "co") else point.position for point in points]).reshape(-1, 3)
