"""Writes an edit into a curve and keeps the keys that it does not concern, hand-made or on sub-frames.

Edits are worked out on whole frames. What a curve does between them, apart from going straight, is its detail.
"""

import numpy as np
from bpy.types import FCurve

from ....core.frames.spans import distance_to, fill_gaps
from . import keys, modifiers
from .keys import SAME_FRAME, Table

SAME_VALUE = 1e-4  # in a channel's own units; well above what single precision loses
SHORT_GAP = 2  # frames; the old keys in so short a gap between changed frames are not worth keeping
DETAIL_FRAMES = 7  # over which an edit's effect on quick movement is measured


def write(curve: FCurve, frames: np.ndarray, values: np.ndarray, changed: np.ndarray) -> None:
    """Makes a curve show these values, which differ from its own on the `changed` frames alone."""
    points = keys.points(curve)
    is_replaced = changed.all() and not (_sub_frames(curve).size or modifiers.shaping(curve))
    if is_replaced or not len(points) or keys.is_dense(curve, points, frames) or not np.isfinite(points).all():
        keys.write(curve, frames, values, changed)
        return
    shown = keys.sample(curve, frames)
    if np.array_equal(shown.astype(np.float32), values.astype(np.float32)) or not changed.any():
        return
    changed = fill_gaps(changed, SHORT_GAP)
    values = np.where(changed, values, shown)
    gains = _detail_gains(shown, values)
    if modifiers.shaping(curve) and changed.all() and gains.mean() < 0.5:  # the edit is there to undo their effect
        keys.write(curve, frames, values)
        return
    with modifiers.bypassed(curve):
        _displace(curve, frames, values - shown, changed, gains)
    # Extrapolation, a repeat, or a modifier that does more than add, may not let the keys have their way.
    if not np.allclose(keys.sample(curve, frames), values, rtol=1e-5, atol=SAME_VALUE):
        keys.write(curve, frames, values)


def _sub_frames(curve: FCurve) -> np.ndarray:
    """(keys, 2): those that lie between whole frames."""
    points = keys.points(curve)
    return points[np.abs(points[:, 0] - points[:, 0].round()) >= SAME_FRAME].astype(float)


def _detail_gains(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """For each frame, the share of the quickest movement that an edit keeps: 1 for a warp, and 0 for smoothing.

    It is the least-squares factor between their second differences. Detail, being quicker still, gets the same.
    """
    if len(old) < 3:
        return np.ones(len(old))
    before, after = (np.pad(np.diff(values, 2), 1 + DETAIL_FRAMES // 2, "edge") for values in (old, new))
    shared, own = (np.convolve(before * other, np.ones(DETAIL_FRAMES), "valid") for other in (after, before))
    return np.clip((shared + SAME_VALUE**2) / (own + SAME_VALUE**2), 0, 1)


def _displace(curve: FCurve, frames: np.ndarray, steps: np.ndarray, changed: np.ndarray, gains: np.ndarray) -> None:
    old, table, (times, heights) = keys.sample(curve, frames), keys.table_of(curve), _sub_frames(curve).T
    for frame in frames[distance_to(changed) == 1].tolist():
        # Keys on sub-frames already hold the curve up to the edit.
        if not (np.abs(times - frame) < 1).any():
            table = _divided(table, frame, curve.evaluate(frame))
    is_inside = np.interp(times, frames, changed.astype(float)) == 1
    detail = (heights - np.interp(times, frames, old)) * np.interp(times, frames, gains)
    moved = np.column_stack([times, np.interp(times, frames, old + steps) + detail])
    keys.set_table(curve, _spliced(table, np.column_stack([frames, old + steps]), changed, moved[is_inside]))


def _spliced(old: Table, points: np.ndarray, changed: np.ndarray, between: np.ndarray) -> Table:
    """The old keys, with `points` on each frame of the stretches between them that the change reaches.

    `between` replaces the keys on sub-frames within it.
    """
    times, frames = old["co"][:, 0].astype(float), points[:, 0]
    times = np.where(np.abs(times - times.round()) < SAME_FRAME, times.round(), times)
    is_kept = ~np.isin(times, np.r_[frames[changed], between[:, 0]])
    # Stretch n ends on key n.
    is_touched = np.zeros(len(times) + 1, bool)
    for side in ("left", "right"):
        is_touched[np.searchsorted(times, frames[changed], side)] = True
    kept = {name: column.copy() for name, column in old.items()}
    kept["interpolation"][is_touched[1:]] = keys.LINEAR
    _free(kept, is_touched[:-1] != is_touched[1:])

    is_new = changed | (is_touched[np.searchsorted(times, frames)] & ~np.isin(frames, times))
    added = np.vstack([points[is_new], between])
    new = {name: added if column.ndim == 2 else np.zeros(len(added)) for name, column in old.items()}
    new["interpolation"] = np.full(len(added), keys.LINEAR)
    order = np.argsort(np.r_[times[is_kept], added[:, 0]])
    return {name: np.concatenate([kept[name][is_kept], new[name]])[order] for name in old}


def _has_key(table: Table, frame: float) -> bool:
    return bool(np.abs(table["co"][:, 0] - frame).min() < SAME_FRAME)


def _divided(table: Table, frame: float, value: float) -> Table:
    """The same curve with a key on this frame, if its kind of interpolation allows that."""
    times = table["co"][:, 0]
    if _has_key(table, frame):
        return table
    place = int(np.searchsorted(times, frame))
    kind = table["interpolation"][place - 1] if 0 < place < len(times) else keys.LINEAR
    result = {name: np.insert(column, place, 0, axis=0) for name, column in table.items()}
    co, left, right = result["co"], result["handle_left"], result["handle_right"]
    co[place] = left[place] = right[place] = frame, value
    result["interpolation"][max(place - 1, 0) : place + 1] = kind
    _free(result, slice(max(place - 1, 0), place + 2))
    if kind == keys.BEZIER:
        from scipy.optimize import brentq  # slow to import, and seldom needed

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
    table["handle_left_type"][chosen] = table["handle_right_type"][chosen] = keys.FREE


def with_sub_frames(
    curve: FCurve, frames: np.ndarray, values: np.ndarray, origins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the times and values for a curve that gets new frames, which came from the frames `origins`.

    Wherever it goes from one frame to the next as it did, forward or backward, its keys between them come along.
    """
    times, heights = _sub_frames(curve).T
    if not len(times) or modifiers.shaping(curve):
        return frames, values
    shifts = values - keys.sample(curve, origins.astype(float))
    steps = np.flatnonzero((np.abs(np.diff(origins)) == 1) & (np.abs(np.diff(shifts)) < SAME_VALUE))
    earlier = np.minimum(origins[steps], origins[steps + 1])
    firsts, stops = np.searchsorted(times, [earlier, earlier + 1])
    counts = stops - firsts
    rows = np.repeat(steps, counts)
    chosen = np.arange(len(rows)) + np.repeat(stops - np.cumsum(counts), counts)
    every = np.r_[frames, frames[rows] + np.abs(times[chosen] - origins[rows])]
    order = np.argsort(every)
    return every[order], np.r_[values, heights[chosen] + shifts[rows]][order]


def write_bezier(
    curve: FCurve, frames: np.ndarray, values: np.ndarray, slopes: np.ndarray, whole: np.ndarray | None
) -> None:
    """Writes keys with aligned handles a third long. If they cover only part of the `whole` take, the rest stays."""
    if curve.mute:
        return
    places, thirds = np.column_stack([frames, values]), np.diff(frames) / 3 if len(frames) > 1 else np.ones(1)
    tangents = np.column_stack([np.ones(len(frames)), slopes])
    before, after = np.r_[thirds[0], thirds][: len(frames), None], np.r_[thirds, thirds[-1]][: len(frames), None]
    kinds = {"interpolation": keys.BEZIER, "handle_left_type": keys.ALIGNED, "handle_right_type": keys.ALIGNED}
    table: Table = {name: np.full(len(frames), kind) for name, kind in kinds.items()}
    table |= dict(zip(keys.POINTS, (places, places - before * tangents, places + after * tangents), strict=True))
    if whole is not None:
        old = _pinned(curve, whole, np.intersect1d(whole, [frames[0] - 1, frames[-1] + 1]).tolist())
        early, late = old["co"][:, 0] < frames[0] - SAME_FRAME, old["co"][:, 0] > frames[-1] + SAME_FRAME
        table = {
            name: np.concatenate([column[early], table.get(name, np.zeros(len(frames))), column[late]])
            for name, column in old.items()
        }
    modifiers.drop_shaping(curve)
    keys.set_table(curve, table)


def _pinned(curve: FCurve, whole: np.ndarray, edges: list[float]) -> Table:
    """Keys that show what the curve does on the `whole` take by themselves, with one on each of some frames."""
    times = keys.points(curve)[:, 0]
    if len(times) and not modifiers.shaping(curve):
        is_held = curve.extrapolation == "CONSTANT" and not len(curve.modifiers)
        table = keys.table_of(curve)
        for frame in edges:
            table = _divided(table, frame, curve.evaluate(frame))
        if (is_held or times[0] <= whole[0] <= whole[-1] <= times[-1]) and all(_has_key(table, at) for at in edges):
            return table
    keys.replace(curve, whole, keys.sample(curve, whole), keys.LINEAR)
    return keys.table_of(curve)
