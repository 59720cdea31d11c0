"""Keys of one curve, read and written in bulk."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from bpy.types import FCurve

CONSTANT, LINEAR, BEZIER = 0, 1, 2
ALIGNED = 3
_KINDS = ("interpolation", "easing", "handle_left_type", "handle_right_type")
_POINTS = ("co", "handle_left", "handle_right")


_memories: list[dict[int, np.ndarray]] = []


@contextmanager
def read_once() -> Iterator[None]:
    """Reading keys is most of a quick tool's time. Within this block, only `write` may change them."""
    _memories.append(_memories[-1] if _memories else {})
    try:
        yield
    finally:
        _memories.pop()


def were_copied(originals: list[FCurve], copies: list[FCurve]) -> None:
    """What is known of some curves holds for their copies."""
    for memory in _memories[-1:]:
        for original, copy in zip(originals, copies, strict=False):
            memory.pop(copy.as_pointer(), None)
            if original.as_pointer() in memory:
                memory[copy.as_pointer()] = memory.pop(original.as_pointer())


def points(curve: FCurve, name: str = "co") -> np.ndarray:
    """(keys, 2): frames and values of the keys, or of their handles."""
    memory = _memories[-1] if _memories and name == "co" else {}
    if (address := curve.as_pointer()) not in memory or len(memory[address]) != len(curve.keyframe_points):
        memory[address] = np.empty((len(curve.keyframe_points), 2), np.float32)
        curve.keyframe_points.foreach_get(name, memory[address].ravel())
    return memory[address]


def kinds(curve: FCurve, name: str = "interpolation") -> np.ndarray:
    found = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get(name, found)
    return found


def _is_dense(curve: FCurve, keys: np.ndarray, frames: np.ndarray) -> bool:
    """With a key on every frame, the keys are the motion. A cycle modifier changes nothing between them."""
    return np.array_equal(keys[:, 0], frames) and all(modifier.type == "CYCLES" for modifier in curve.modifiers)


def sample(curve: FCurve, frames: np.ndarray) -> np.ndarray:
    """What Blender evaluates on these frames."""
    keys = points(curve)
    if _is_dense(curve, keys, frames):
        return keys[:, 1]
    if len(keys) and not len(curve.modifiers) and curve.extrapolation == "CONSTANT":
        between = set(np.unique(kinds(curve)[:-1]).tolist())
        if between == {CONSTANT}:
            return keys[np.searchsorted(keys[1:, 0], frames + 1e-4), 1]
        if between <= {LINEAR} or (between == {BEZIER} and _is_level(curve, keys[0, 1])):
            return np.interp(frames, keys[:, 0], keys[:, 1])
    return np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames))


def _is_level(curve: FCurve, value: float) -> bool:
    return all((points(curve, name)[:, 1] == value).all() for name in _POINTS)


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
    if changed is None or not (_is_dense(curve, keys, frames) and np.isfinite(keys).all()):
        replace(curve, frames, values, kind)
        curve.update()
        return
    step, handles = np.where(changed, values - keys[:, 1], 0), _handles(curve)
    np.copyto(keys[:, 1], values, where=changed)
    curve.keyframe_points.foreach_set("co", keys.ravel())
    for name in handles:
        table = points(curve, name)
        table[:, 1] += step
        curve.keyframe_points.foreach_set(name, table.ravel())
    if handles:
        curve.update()


def _handles(curve: FCurve) -> tuple[str, ...]:
    """Those that count. Blender works out the handles of other keys when the artist makes them Bezier."""
    return _POINTS[1:] if (kinds(curve) == BEZIER).any() else ()


def _drop_modifiers(curve: FCurve) -> None:
    """Their effect is in the sampled values."""
    for modifier in [modifier for modifier in curve.modifiers if modifier.type != "CYCLES"]:
        curve.modifiers.remove(modifier)


def replace(curve: FCurve, frames: np.ndarray, values: np.ndarray, kind: int) -> None:
    """New keys in place of all that the curve had."""
    _drop_modifiers(curve)
    table = np.column_stack([frames, values]).astype(np.float32)
    for memory in _memories[-1:]:
        memory[curve.as_pointer()] = table
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(frames))
    curve.keyframe_points.foreach_set("co", table.ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(frames), kind, np.int32))


def table_of(curve: FCurve) -> dict[str, np.ndarray]:
    return {name: kinds(curve, name) for name in _KINDS} | {name: points(curve, name) for name in _POINTS}


def set_table(curve: FCurve, table: dict[str, np.ndarray]) -> None:
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(table["co"]))
    for name, column in table.items():
        curve.keyframe_points.foreach_set(name, column.astype(np.float32 if name in _POINTS else np.int32).ravel())
    curve.update()


def copy_curve(curve: FCurve, store: Any) -> None:
    copy = ensure_curve(store, curve.data_path, curve.array_index, curve.group.name if curve.group else "")
    copy.extrapolation, copy.mute = curve.extrapolation, curve.mute
    set_table(copy, table_of(curve))


def write_bezier(
    curve: FCurve, frames: np.ndarray, values: np.ndarray, slopes: np.ndarray, whole: np.ndarray | None
) -> None:
    """Keys with aligned handles a third long. If they cover only part of the `whole` take, the rest shows as it did."""
    places, thirds = np.column_stack([frames, values]), np.diff(frames) / 3 if len(frames) > 1 else np.ones(1)
    tangents = np.column_stack([np.ones(len(frames)), slopes])
    before, after = np.r_[thirds[0], thirds][: len(frames), None], np.r_[thirds, thirds[-1]][: len(frames), None]
    table = {name: np.full(len(frames), kind) for name, kind in zip(_KINDS, (BEZIER, 0, ALIGNED, ALIGNED), strict=True)}
    table |= dict(zip(_POINTS, (places, places - before * tangents, places + after * tangents), strict=True))
    if whole is not None:
        if not _is_dense(curve, points(curve), whole):
            replace(curve, whole, sample(curve, whole), LINEAR)
        old = table_of(curve)
        early, late = old["co"][:, 0] < frames[0], old["co"][:, 0] > frames[-1]
        table = {name: np.concatenate([old[name][early], column, old[name][late]]) for name, column in table.items()}
    _drop_modifiers(curve)
    set_table(curve, table)


def move(curves: list[FCurve], pivot: float, scale: float, shift: float = 0.0) -> None:
    """Scales the keys' times about a frame, and shifts them."""
    for curve in curves:
        for name, table in {name: points(curve, name) for name in ("co", *_handles(curve))}.items():
            times = pivot + (table[:, 0].astype(float) - pivot) * scale + shift
            table[:, 0] = (
                np.where(np.abs(times - times.round()) < 0.01, times.round(), times) if name == "co" else times
            )
            curve.keyframe_points.foreach_set(name, table.ravel())
        curve.update()


def scale_values(curves: list[FCurve], scale: float) -> None:
    for curve in curves:
        for name in ("co", *_handles(curve)):
            curve.keyframe_points.foreach_set(name, (points(curve, name) * np.array([1, scale], np.float32)).ravel())
        curve.update()


def fingerprint(curves: list[FCurve]) -> str:
    """Changes when any key does, and not when a bone is renamed."""
    return f"{sum(zlib.crc32(points(curve).data) for curve in curves):x}"
