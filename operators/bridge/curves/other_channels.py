"""Curves that move no bone but belong to a take: custom properties, a mesh's shape keys, a camera's lens.

A channel's key is (owner, data path, index). The owner is `OBJECT`, or the name of a companion.
"""

import re
from collections.abc import Hashable, Mapping
from typing import cast

import numpy as np
from bpy.types import ID, FCurve, Mesh, Object

from ....core.clip import Channel
from ..properties.access import current_scene
from . import actions, keys, modifiers, splicing
from .actions import AT_REST
from .channels import OBJECT
from .clocks import Clock

ChannelKey = tuple[str, str, int]
_TRANSFORM = re.compile(rf'(pose\.bones\["(?:[^"\\]|\\.)*"\]\.)?({"|".join(AT_REST)})')


def is_transform(path: str) -> bool:
    """Tells whether a data path is a location, rotation or scale of the object or a bone."""
    return bool(_TRANSFORM.fullmatch(path))


def companions(obj: Object) -> dict[str, ID]:
    """Returns the animated data that must keep time with an object."""
    skinned = (other for other in current_scene().objects if obj.pose and other.find_armature() == obj)
    meshes = [child.data for child in (obj, *obj.children_recursive, *skinned) if isinstance(child.data, Mesh)]
    found = [data for data in (obj.data, *(mesh.shape_keys for mesh in meshes)) if data and not data.library]
    return {f"{data.id_type} {data.name}": data for data in found if actions.curves_of(data)}


def read(obj: Object, frames: np.ndarray) -> dict[Hashable, Channel]:
    """Samples the channels that move no bone, of an object and its companions."""
    found: dict[Hashable, Channel] = {}
    for name, owner in {OBJECT: obj, **companions(obj)}.items():
        for curve in actions.curves_of(owner):
            if not (owner == obj and is_transform(curve.data_path)) and actions.plays(curve):
                stepped = bool((keys.kinds(curve) == keys.CONSTANT).all())
                found[name, curve.data_path, curve.array_index] = Channel(keys.sample(curve, frames), stepped)
    return found


def held(values: Mapping[str, float], frames: int) -> dict[Hashable, Channel]:
    """Returns channels that keep the object's data paths at one value each."""
    return {(OBJECT, path, 0): Channel(np.full(frames, value), stepped=True) for path, value in values.items()}


def write(
    owner: ID, frames: np.ndarray, channels: Mapping[Hashable, Channel], name: str = OBJECT, clock: Clock | None = None
) -> None:
    """Keys the channels of one owner into the action that it plays. A value that is held gets no keys along the way.

    With the `clock` of an edit, what its curves do beyond the take is kept in step, and so are muted curves.
    """
    if clock and clock.is_forward:
        for curve in filter(actions.is_muted, actions.curves_of(owner)):
            keys.retime(curve, clock.new_time)
    for (owner_name, path, index), (values, stepped) in cast(Mapping[ChannelKey, Channel], channels).items():
        if owner_name != name:
            continue
        curve, times = keys.ensure_curve(actions.curve_store(owner), path, index), frames
        if clock and actions.is_muted(curve):
            continue
        if clock and clock.is_steady and _repeats_by_itself(curve, clock.span):
            keys.retime(curve, clock.new_time)
            continue
        if clock and not stepped:
            times, values = splicing.with_sub_frames(curve, frames, values, clock.origins)
        if clock and not clock.is_loop:
            (early, before), (late, after) = (clock.beyond(end, keys.points(curve)[:, 0]) for end in (0, 1))
            times = np.r_[early, times, late]
            values = np.r_[keys.sample(curve, before), values, keys.sample(curve, after)]
        changes = np.diff(values) != 0
        needed = np.r_[True, changes] if stepped else np.r_[True, changes] | np.r_[changes, False]
        # A repeat starts again after the last key.
        needed[-1] |= changes.any() and len(curve.modifiers) > 0
        keys.write(curve, times[needed], values[needed], kind=keys.CONSTANT if stepped else keys.LINEAR)


def _repeats_by_itself(curve: FCurve, span: range) -> bool:
    """Like a blink, which has a period of its own."""
    is_cyclic = any(modifier.type == "CYCLES" for modifier in curve.modifiers)
    return is_cyclic and not modifiers.shaping(curve) and actions.key_range([curve]) != span
