"""Keys of one curve, read and written in bulk."""

import zlib
from typing import Any

import numpy as np
from bpy.types import FCurve

CONSTANT, LINEAR, BEZIER = 0, 1, 2
FREE, ALIGNED = 0, 3


def points(curve: FCurve, name: str = "co") -> np.ndarray:
    """(keys, 2): frames and values of the keys, or of their handles."""
    flat = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get(name, flat)
    return flat.reshape(-1, 2)


def interpolations(curve: FCurve) -> np.ndarray:
    kinds = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get("interpolation", kinds)
    return kinds


def _is_dense(curve: FCurve, keys: np.ndarray, frames: np.ndarray) -> bool:
    """With a key on every frame, the keys are the motion. A cycle modifier changes nothing between them."""
    return np.array_equal(keys[:, 0], frames) and all(modifier.type == "CYCLES" for modifier in curve.modifiers)


def sample(curve: FCurve, frames: np.ndarray) -> np.ndarray:
    """What Blender evaluates on these frames."""
    keys = points(curve)
    if _is_dense(curve, keys, frames):
        return keys[:, 1]
    plain = len(keys) > 0 and not len(curve.modifiers) and curve.extrapolation == "CONSTANT"
    if plain and ((keys[:, 1] == keys[0, 1]).all() and len(keys) < 3 or (interpolations(curve) == LINEAR).all()):
        return np.interp(frames, keys[:, 0], keys[:, 1])
    return np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames))


def ensure_curve(store: Any, path: str, index: int, group: str = "") -> FCurve:
    if curve := store.fcurves.find(path, index=index):
        return curve
    curve = store.fcurves.new(path, index=index)
    if group:
        curve.group = store.groups.get(group) or store.groups.new(group)
    return curve


def write(
    curve: FCurve, frames: np.ndarray, values: np.ndarray, changed: np.ndarray | None = None, kind: int = LINEAR
) -> None:
    """Make the curve show these values. Where it has a key on every frame, only the `changed` ones are touched."""
    keys = points(curve)
    curve.mute = False
    if changed is not None and _is_dense(curve, keys, frames):
        step = np.where(changed, values - keys[:, 1], 0)
        if curve.keyframe_points[0].interpolation == "BEZIER":
            for name in ("handle_left", "handle_right"):
                handles = points(curve, name)
                handles[:, 1] += step
                curve.keyframe_points.foreach_set(name, handles.ravel())
        keys[changed, 1] = values[changed]
        curve.keyframe_points.foreach_set("co", keys.ravel())
    else:
        replace(curve, frames, values, kind)
    curve.update()


def replace(curve: FCurve, frames: np.ndarray, values: np.ndarray, kind: int) -> None:
    """New keys in place of all that the curve had. Its modifiers' effect is in the values, so they go."""
    for modifier in [modifier for modifier in curve.modifiers if modifier.type != "CYCLES"]:
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(frames))
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(frames), kind, np.int32))


def copy_curve(curve: FCurve, store: Any) -> None:
    copy = ensure_curve(store, curve.data_path, curve.array_index, curve.group.name if curve.group else "")
    copy.extrapolation, copy.mute = curve.extrapolation, curve.mute
    copy.keyframe_points.clear()
    copy.keyframe_points.add(len(curve.keyframe_points))
    for name in ("interpolation", "easing", "handle_left_type", "handle_right_type"):
        kinds = np.empty(len(curve.keyframe_points), np.int32)
        curve.keyframe_points.foreach_get(name, kinds)
        copy.keyframe_points.foreach_set(name, kinds)
    for name in ("co", "handle_left", "handle_right"):
        copy.keyframe_points.foreach_set(name, points(curve, name).ravel())
    copy.update()


def fingerprint(curves: list[FCurve]) -> str:
    """Changes when any key does, and not when a bone is renamed."""
    return f"{sum(zlib.crc32(points(curve).data) for curve in curves):x}"
