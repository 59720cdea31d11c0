"""Curves that move no bone but belong to a take: custom properties, a mesh's shape keys, a camera's lens.

A channel's key is (owner, data path, index). The owner is `OBJECT`, or the name of a companion.
"""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ....core.clip import Channel
from . import actions, keys
from .channels import AT_REST, OBJECT

_TRANSFORM = re.compile(rf'(pose\.bones\["(?:[^"\\]|\\.)*"\]\.)?({"|".join(AT_REST)})')


def is_transform(path: str) -> bool:
    return bool(_TRANSFORM.fullmatch(path))


def companions(obj: Any) -> dict[str, Any]:
    """The animated data that must keep time with an object."""
    meshes = [child for child in (obj, *obj.children_recursive) if child.type == "MESH"]
    found = [obj.data, *(mesh.data.shape_keys for mesh in meshes)]
    return {
        f"{data.id_type} {data.name}": data for data in found if data and not data.library and actions.curves_of(data)
    }


def read(obj: Any, frames: np.ndarray) -> dict[Hashable, Channel]:
    found: dict[Hashable, Channel] = {}
    for name, owner in {OBJECT: obj, **companions(obj)}.items():
        for curve in actions.curves_of(owner):
            if not (owner == obj and is_transform(curve.data_path)) and actions.plays(curve):
                stepped = bool((keys.kinds(curve) == keys.CONSTANT).all())
                found[name, curve.data_path, curve.array_index] = Channel(keys.sample(curve, frames), stepped)
    return found


def held(values: Mapping[str, float], frames: int) -> dict[Hashable, Channel]:
    """Channels that keep the object's data paths at one value each."""
    return {(OBJECT, path, 0): Channel(np.full(frames, value), stepped=True) for path, value in values.items()}


def write(owner: Any, frames: np.ndarray, channels: Mapping[Any, Channel], name: str = OBJECT) -> None:
    """The channels of one owner, into the action that it plays. A value that is held gets no keys along the way."""
    for (owner_name, path, index), (values, stepped) in channels.items():
        if owner_name == name:
            changes = np.diff(values) != 0
            needed = np.r_[True, changes] | (np.r_[changes, False] & (not stepped))
            curve = keys.ensure_curve(actions.curve_store(owner), path, index)
            keys.write(curve, frames[needed], values[needed], kind=keys.CONSTANT if stepped else keys.LINEAR)
