"""Puts a base's own keys back wherever its live edits changed nothing, so that reduced or hand-made keys survive."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FCurve
from scipy.optimize import brentq

from ....core.spans import closed, distance_to
from ..curves import actions, channels, keys
from ..curves.channels import Basis
from ..rigs.rigs import PlainRig, Reading

Table = dict[str, np.ndarray]
FREE = 0
FLIPPED = 0.1  # a value that differs by this on an unchanged frame has wrapped, or changed its sign


def restore_keys(rig: PlainRig, base: Sequence[FCurve], before: Reading, basis: Basis) -> bool:
    """`before` is what the base's curves give, and `basis` what was just keyed. Returns whether any curve changed."""
    frames, own, theirs = before.frames, channels.by_path(actions.curves_of(rig.obj)), channels.by_path(base)
    # Only a curve that an edit has written has other keys than the base's.
    written = {
        path
        for (path, index), old in theirs.items()
        if (path, index) in own and len(old.keyframe_points) != len(own[path, index].keyframe_points)
    }
    changes = channels.differences(before.basis, basis, rig.key_sizes) if written else []
    for part, changed in enumerate(changes):
        for node, mask in zip(rig.nodes, changed.T, strict=True):
            if (path := node.path(prop := node.properties[part])) in written:
                places = [(path, index) for index in range(len(channels.AT_REST[prop]))]
                if all(place in own and place in theirs and _is_plain(theirs[place]) for place in places):
                    _restore([own[place] for place in places], [theirs[place] for place in places], frames, mask)
    return bool(written)


def _is_plain(curve: FCurve) -> bool:
    return curve.extrapolation == "CONSTANT" and all(modifier.type == "CYCLES" for modifier in curve.modifiers)


def _restore(curves: list[FCurve], bases: list[FCurve], frames: np.ndarray, changed: np.ndarray) -> None:
    """For the components of one property."""
    changed = closed(changed, 2)
    new, old = (np.array([keys.sample(curve, frames) for curve in group]) for group in (curves, bases))
    if np.abs(new - old)[:, ~changed].max(initial=0) < FLIPPED:
        for curve, base, values in zip(curves, bases, np.where(changed, new, old), strict=True):
            table = keys.table_of(base)
            for frame in frames[distance_to(changed) == 1].tolist():
                table = _divided(table, frame, base.evaluate(frame))
            keys.set_table(curve, _spliced(table, frames, values, frames[changed]))


def _divided(table: Table, frame: float, value: float) -> Table:
    """The same curve with a key on this frame, if its kind of interpolation allows that."""
    times = table["co"][:, 0]
    if np.abs(times - frame).min() < 0.01:
        return table
    place = int(np.searchsorted(times, frame))
    kind = table["interpolation"][place - 1] if 0 < place < len(times) else keys.CONSTANT
    result = {name: np.insert(column, place, 0, axis=0) for name, column in table.items()}
    co, left, right = result["co"], result["handle_left"], result["handle_right"]
    co[place] = left[place] = right[place] = frame, value
    result["interpolation"][place] = kind
    _free(result, slice(max(place - 1, 0), place + 2))
    if kind == keys.BEZIER:
        hull = np.array([co[place - 1], right[place - 1], left[place + 1], co[place + 1]], float)
        if np.ptp(hull[:, 0]) > hull[3, 0] - hull[0, 0]:  # Blender shortens such handles as it plays them
            return table
        share = brentq(lambda share: _between(_between(_between(hull, share), share), share)[0, 0] - frame, 0, 1)
        right[place - 1], _, left[place + 1] = inner = _between(hull, share)
        left[place], right[place] = _between(inner, share)
    return result if kind <= keys.BEZIER else table


def _between(points: np.ndarray, share: float) -> np.ndarray:
    return points[:-1] + share * np.diff(points, axis=0)


def _free(table: Table, chosen: slice | np.ndarray) -> None:
    """Automatic handles would turn towards their new neighbours."""
    table["handle_left_type"][chosen] = table["handle_right_type"][chosen] = FREE


def _spliced(old: Table, frames: np.ndarray, values: np.ndarray, changed: np.ndarray) -> Table:
    """The old keys, with a key on each frame of the stretches between them that hold a changed frame."""
    times = old["co"][:, 0].astype(float)
    edges = np.r_[-np.inf, times, np.inf]
    # Stretch n ends on key n. A change is felt up to the frames on either side of it.
    is_touched = np.searchsorted(changed, edges[1:] + 1) > np.searchsorted(changed, edges[:-1] - 1, "right")
    is_kept = ~(is_touched[:-1] & is_touched[1:])
    kept = {name: column.copy() for name, column in old.items()}
    kept["interpolation"][is_touched[1:]] = keys.LINEAR
    _free(kept, is_touched[:-1] != is_touched[1:])

    is_new = is_touched[np.searchsorted(times, frames)] & ~np.isin(frames, times[is_kept])
    points = np.column_stack([frames, values])[is_new]
    new = {name: points if column.ndim == 2 else np.zeros(len(points)) for name, column in old.items()}
    new["interpolation"] = np.full(len(points), keys.LINEAR)
    order = np.argsort(np.r_[times[is_kept], points[:, 0]])
    return {name: np.concatenate([kept[name][is_kept], new[name]])[order] for name in old}
