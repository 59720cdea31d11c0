"""Other objects as a constraint sees them: where they are on each frame, and their shape."""

from typing import cast

import bpy
import numpy as np
from bpy.types import Armature, Object

from ....core.errors import MotionError
from ....core.geometry.meshes import Mesh
from ....core.geometry.surfaces import RoundedBox, Shape
from ....core.work import Work
from ..curves import actions
from ..rigs.evaluation import evaluate, needs_evaluation
from ..rigs.hierarchy import Hierarchy
from ..rigs.matrices import transform

HAS_FACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
GRAINS = 100  # across a piece of furniture; smaller faces than that are still found
OPEN_SHARE = 1e-3  # of its area; a mesh whose faces add up to less closes round a volume


def matrices(target: Object, bone: str, frames: np.ndarray) -> Work[np.ndarray]:
    """Returns the world matrices (frames, 4, 4) of an object, or of one of its bones."""
    if bone and not (target.pose and bone in target.pose.bones):
        raise MotionError(f'"{target.name}" has no bone named "{bone}"')
    if not (actions.action_of(target) or needs_evaluation(target) or bone):
        # A hidden object's own world matrix is never brought up to date.
        return np.broadcast_to(_unmoved(target), (len(frames), 4, 4))
    hierarchy = Hierarchy(cast(Armature, target.data) if target.pose else None)
    shown = yield from evaluate(target, hierarchy, frames)
    return shown.placement @ shown.bones[:, hierarchy.index[bone] if bone else 0]


def _unmoved(obj: Object) -> np.ndarray:
    own = np.array(obj.matrix_basis)
    return _unmoved(obj.parent) @ np.array(obj.matrix_parent_inverse) @ own if obj.parent else own


def triangles(target: Object) -> tuple[np.ndarray, bool]:
    """Returns an object's triangles (n, 3, 3) in its space, with modifiers; and whether they close round a volume."""
    if target.type not in HAS_FACES:
        raise MotionError(f'"{target.name}" has no faces')
    shown = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        if (mesh := shown.to_mesh()) is None or not len(mesh.polygons):
            raise MotionError(f'"{target.name}" has no faces')
        mesh.calc_loop_triangles()
        points = np.empty((len(mesh.vertices), 3), np.float32)
        corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.vertices.foreach_get("co", points.ravel())
        mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    finally:
        shown.to_mesh_clear()
    found = points[corners].astype(float)
    # An importer splits a solid along its sharp edges, but its faces still add up to nothing.
    areas = np.cross(found[:, 1] - found[:, 0], found[:, 2] - found[:, 0])
    return found, bool(np.linalg.norm(areas.sum(axis=0)) < OPEN_SHARE * np.linalg.norm(areas, axis=1).sum())


def shape_of(target: Object, kind: str, scale: np.ndarray, grain: float, focus: np.ndarray) -> Shape:
    """Makes a shape in the object's space, with its scale applied. `focus` is where in that space the body goes."""
    if kind == "MESH" and target.type != "EMPTY":
        corners, is_solid = triangles(target)
        return Mesh(corners * scale, grain, is_solid, focus)
    if target.type == "EMPTY":
        corners = np.outer([-1, 1], np.full(3, target.empty_display_size))
    else:
        corners = np.array(target.evaluated_get(bpy.context.evaluated_depsgraph_get()).bound_box)
    low, high = (corners * scale).min(axis=0), (corners * scale).max(axis=0)
    halves = (high - low) / 2
    rounded = {"SPHERE": RoundedBox.sphere(halves.max()), "CAPSULE": RoundedBox.capsule(halves)}
    fitted = rounded.get(kind, RoundedBox(halves))
    return RoundedBox(fitted.halves, fitted.radius, (high + low) / 2)


def furniture_named(name: str) -> Mesh:
    """Gathers the faces of an object and its children, where they are in the world now."""
    if (obj := bpy.data.objects.get(name)) is None:
        raise MotionError(f'There is no object named "{name}" to rest on')
    pieces = [own for own in (obj, *obj.children_recursive) if own.type in HAS_FACES] or [obj]
    corners = np.vstack([transform(_unmoved(own), triangles(own)[0]) for own in pieces])
    try:
        return Mesh(corners, float(np.ptp(corners, axis=(0, 1)).max()) / GRAINS, is_solid=False)
    except MotionError as error:
        raise MotionError(f'"{name}" cannot be rested on: {error}') from None
