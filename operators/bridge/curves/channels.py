"""The transform channels of an object and its bones, in whatever rotation mode each has. Node 0 is the object."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import FCurve
from bpy.utils import escape_identifier

from ....core.errors import MotionError
from ....core.frames.spans import interpolated
from ....core.geometry import eulers
from ....core.geometry import rotations as rot
from ....core.geometry.vectors import Y, dot, length, unit
from .. import notes
from ..properties.rig import OBJECT
from . import actions, keys, splicing
from .actions import AT_REST

ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class ChannelValues(NamedTuple):
    """What the channels hold: (frames, nodes, 3), (frames, nodes, 4) and (frames, nodes, 3)."""

    locations: np.ndarray
    rotations: np.ndarray
    scales: np.ndarray

    @classmethod
    def at_rest(cls, frames: int, nodes: int) -> "ChannelValues":
        return cls(np.zeros((frames, nodes, 3)), rot.identity(frames, nodes), np.ones((frames, nodes, 3)))

    def cut(self, start: int, stop: int) -> "ChannelValues":
        return ChannelValues(*(part[start:stop] for part in self))

    def copy(self) -> "ChannelValues":
        return ChannelValues(*(part.copy() for part in self))


class Node(NamedTuple):
    """An object or a pose bone. `holder` has the values that unkeyed channels show; without one they are at rest."""

    name: str
    mode: str
    holder: Any = None

    @property
    def properties(self) -> tuple[str, str, str]:
        return "location", ROTATIONS.get(self.mode, "rotation_euler"), "scale"

    def path(self, prop: str) -> str:
        return prop if self.name == OBJECT else f'pose.bones["{escape_identifier(self.name)}"].{prop}'

    def value(self, prop: str) -> tuple[float, ...]:
        return tuple(getattr(self.holder, prop)) if self.holder else AT_REST[prop]


class Keyed(NamedTuple):
    """Values (frames, components) for one property, and the frames on which they differ from what was there."""

    node: Node
    prop: str
    values: np.ndarray
    changed: np.ndarray | None = None


def by_path(curves: Sequence[FCurve]) -> dict[tuple[str, int], FCurve]:
    return {(actions.path_of(curve), curve.array_index): curve for curve in curves if actions.plays(curve)}


def sample(node: Node, prop: str, curves: dict[tuple[str, int], FCurve], frames: np.ndarray, out: np.ndarray) -> None:
    path = node.path(prop)
    for index, value in enumerate(node.value(prop)):
        curve = curves.get((path, index))
        out[index] = keys.sample(curve, frames) if curve else value


def _by_mode(nodes: Sequence[Node], chosen: Sequence[int]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index in chosen:
        groups[nodes[index].mode].append(index)
    return groups


def read(nodes: Sequence[Node], curves: Sequence[FCurve], frames: np.ndarray) -> ChannelValues:
    found = by_path(curves)

    def table(members: Sequence[int], part: int) -> np.ndarray:
        values = np.empty((len(members), len(AT_REST[nodes[members[0]].properties[part]]), len(frames)))
        for row, index in zip(values, members, strict=True):
            sample(nodes[index], nodes[index].properties[part], found, frames, row)
        return values.transpose(2, 0, 1)

    everything, rotations = range(len(nodes)), np.empty((len(frames), len(nodes), 4))
    for mode, members in _by_mode(nodes, everything).items():
        rotations[:, members] = decode(table(members, 1), mode)
    return ChannelValues(table(everything, 0), rotations, table(everything, 2))


def refuse_gaps(nodes: Sequence[Node], frames: np.ndarray, *tables: np.ndarray) -> None:
    for table in tables:
        if not np.isfinite(table.sum()):
            frame, node = np.argwhere(~np.isfinite(table))[0, :2]
            raise MotionError(
                f'"{nodes[node].name}" has a key that is not a number on frame {frames[frame]:g}. '
                "Delete that key, or run Denoise to fill it"
            )


def bridged_gaps(basis: ChannelValues) -> tuple[ChannelValues, np.ndarray]:
    """With each value that is not a number replaced by the one before it, and where those were: (frames, nodes)."""
    parts, masks = [], [~np.isfinite(part).all(axis=-1) for part in basis]
    for part, gaps, rest in zip(basis, masks, ChannelValues.at_rest(1, 1), strict=True):
        latest = np.maximum.accumulate(np.where(gaps, gaps.argmin(axis=0), np.arange(len(gaps))[:, None]), axis=0)
        parts.append(np.where(gaps.all(axis=0)[:, None], rest, np.take_along_axis(part, latest[..., None], axis=0)))
    return ChannelValues(*parts), np.any(masks, axis=0)


def decode(values: np.ndarray, mode: str) -> np.ndarray:
    if mode == "QUATERNION":
        return np.where((length(values) == 0)[..., None], rot.IDENTITY, unit(values))
    if mode == "AXIS_ANGLE":
        return rot.about(unit(values[..., 1:]), values[..., 0])
    return eulers.to_quaternions(values, mode)


def encode(rotations: np.ndarray, mode: str, near: np.ndarray) -> np.ndarray:
    """(frames, nodes, components) that never flip, and start as close as they can to `near`."""
    if mode not in ROTATIONS:
        return eulers.from_quaternions(rotations, mode, near)
    turns = rot.continuous(rotations)
    if mode == "QUATERNION":
        return turns * np.copysign(1, dot(turns[0], near))[:, None]
    turns *= np.copysign(1, turns[0, :, :1])
    # The axis keeps its side, and the angle takes the sign.
    axes = rot.continuous(np.where((length(turns[..., 1:]) < 1e-9)[..., None], Y, unit(turns[..., 1:])))
    axes *= np.copysign(1, dot(axes[0], near[:, 1:]))[:, None]
    angles = 2 * np.unwrap(np.arctan2(dot(turns[..., 1:], axes), turns[..., 0]), axis=0)
    return np.concatenate([angles[..., None], axes], axis=-1)


def differences(before: ChannelValues, after: ChannelValues, sizes: np.ndarray) -> list[np.ndarray]:
    """For location, rotation and scale: (frames, nodes), where they differ by more than a key can hold."""
    # Asking whether they are the same makes a key that is not a number count as changed.
    same_turn = 1 - np.abs(dot(before.rotations, after.rotations)) <= 1e-12
    same_place = length(after.locations - before.locations) <= 2e-6 * sizes
    return [~same_place, ~same_turn, ~(length(after.scales - before.scales) <= 2e-5 * length(before.scales))]


def _value_at(node: Node, prop: str, curves: dict[tuple[str, int], FCurve], frame: int) -> list[float]:
    found = (curves.get((node.path(prop), axis)) for axis in range(len(AT_REST[prop])))
    return [curve.evaluate(frame) if curve else rest for curve, rest in zip(found, AT_REST[prop], strict=True)]


def keyed(
    nodes: Sequence[Node], curves: Sequence[FCurve], start: int, basis: ChannelValues, changed: list[np.ndarray]
) -> Iterator[Keyed]:
    """The channels of a basis that changed on any frame, each in its node's own rotation mode."""
    for part in (0, 2):
        for index in np.flatnonzero(changed[part].any(axis=0)).tolist():
            yield Keyed(nodes[index], nodes[index].properties[part], basis[part][:, index], changed[part][:, index])
    found = by_path(curves)
    for mode, members in _by_mode(nodes, np.flatnonzero(changed[1].any(axis=0)).tolist()).items():
        prop = nodes[members[0]].properties[1]
        near = np.array([_value_at(nodes[index], prop, found, start) for index in members])
        values = encode(basis.rotations[:, members], mode, np.nan_to_num(near))
        for column, index in enumerate(members):
            yield Keyed(nodes[index], prop, values[:, column], changed[1][:, index])


def write(obj: Any, frames: np.ndarray, channels: Sequence[Keyed], origins: np.ndarray | None = None) -> None:
    """Keys channels into the object's action. If they have new frames, `origins` are those that they came from.

    A channel that never moves gets one key, or one at each end if it had a curve. A muted curve is left as it is.
    """
    store = actions.curve_store(obj)
    for node, prop, values, changed in channels:
        path = node.path(prop)
        is_new = not any(store.fcurves.find(path, index=index) for index in range(values.shape[1]))
        is_still = (is_new or changed is None) and np.ptp(values, axis=0).max() < 1e-7
        kept = sorted({0, (len(frames) - 1) * (not is_new)}) if is_still else slice(None)
        curves = [
            keys.ensure_curve(store, path, index, node.name.replace(OBJECT, "Object Transforms"))
            for index in range(values.shape[1])
        ]
        if changed is not None and prop.startswith("rotation") and not (is_new or changed.all()):
            old = np.column_stack([keys.sample(curve, frames) for curve in curves])
            if node.mode == "QUATERNION" and (sizes := length(old)).min() > 0:
                # Between hand-made keys a quaternion is no unit.
                values = values * interpolated(sizes, ~changed)[:, None]
            # Untouched keys that wrap or change sign would flip against the new ones.
            changed = changed | (np.abs(old - values).max(axis=1) > 0.01)
        for curve, column in zip(curves, values.T, strict=True):
            if actions.is_muted(curve):
                if changed is not None:
                    notes.add(f'"{node.name}" has muted curves, which the edit leaves out. Unmute them to include it')
            elif is_still or (changed is None and origins is None):
                keys.write(curve, frames[kept], column[kept])
            elif changed is not None:
                splicing.write(curve, frames, column, changed)
            elif origins is not None:
                keys.write(curve, *splicing.with_sub_frames(curve, frames, column, origins))


def show(nodes: Sequence[Node], basis: ChannelValues, chosen: Sequence[int]) -> None:
    """Set the first frame of a basis on the pose bones themselves, without keys."""
    for mode, members in _by_mode(nodes, chosen).items():
        prop = nodes[members[0]].properties[1]
        turns = encode(basis.rotations[:1, members], mode, np.array([nodes[index].value(prop) for index in members]))
        for index, turn in zip(members, turns[0], strict=True):
            holder = nodes[index].holder
            holder.location, holder.scale = basis.locations[0, index], basis.scales[0, index]
            setattr(holder, prop, turn)
