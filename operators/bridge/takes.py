"""What operators work with: a rig's take as an upright `Clip`, and the way back to keys."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.adapt.bodies import body_of
from ...core.adapt.recognition import BoneMap
from ...core.adapt.upright import find_up, turned_upright
from ...core.body import Body
from ...core.clip import Clip
from ...core.errors import MotionError, UnknownBodyError
from ...core.timing.rate import likely_rate
from ...core.vectors import UP
from ...core.work import Work
from . import actions, bone_maps, channels, originals, records
from .adapters import rig_for
from .evaluation import follows_another_object, needs_evaluation
from .rigs import PlainRig, Reading
from .skins import read_skin


def scene_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def take_span(obj: Any) -> range:
    """The frames of the action's keys, else of the NLA strips, else the scene's for a rig that something else drives."""
    keyed, strips = actions.key_range(actions.curves_of(obj)), actions.live_strips(obj)
    if len(keyed) > 1:
        return keyed
    if strips:
        return range(round(min(s.frame_start for s in strips)), round(max(s.frame_end for s in strips)) + 1)
    holders = [obj, *(obj.pose.bones if obj.pose else ())]
    if any(map(follows_another_object, holders)) or (obj.parent and needs_evaluation(obj)):
        return range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)
    if not keyed:
        raise MotionError(f'"{obj.name}" has no animation. Import a take, or give it an action')
    return keyed


@dataclass
class Take:
    """`clip` is the reading turned upright, at the capture's rate, with its stored contacts."""

    rig: PlainRig
    reading: Reading
    clip: Clip
    up: np.ndarray
    body: Body | None = None
    bone_map: BoneMap | None = None

    @cached_property
    def obj(self) -> Any:
        return self.rig.obj

    @property
    def known_body(self) -> Body:
        assert self.body is not None
        return self.body

    def commit(self, clip: Clip) -> Work[bool]:
        """Write what differs from the reading into a working copy. Returns whether anything did."""
        basis = yield from self.rig.basis_for(self.reading, turned_upright(clip, self.up, back=True))
        changed = channels.differences(self.reading.basis, basis, self.rig.key_sizes)
        keyed = list(channels.keyed(self.rig.nodes, actions.curves_of(self.obj), clip.start, basis, changed))
        if keyed:
            originals.start_edit(self.obj)
            originals.remember_unkeyed(self.obj, (item.node.path(item.prop) for item in keyed))
            channels.write(self.obj, self.reading.frames, keyed)
        self.remember(clip)
        return bool(keyed)

    def remember(self, clip: Clip) -> None:
        """Store what is known of the take, and leave its keys alone."""
        action = actions.action_of(self.obj)
        if action is None or action.library:
            originals.start_edit(self.obj)
        store_take(self.rig, clip)
        if self.bone_map:
            bone_maps.store_map(self.rig, self.bone_map)


def store_take(rig: PlainRig, clip: Clip) -> None:
    record = records.describe(rig)
    records.store_contacts(record, clip.contacts, clip.start)
    if abs(clip.fps - scene_rate()) > 1e-3:
        record.rate = clip.fps
    rig.obj.update_tag(refresh={"TIME"})


def open_take(obj: Any, span: range | None = None, with_skin: bool = True) -> Work[Take]:
    """The take of a rig that must be a body."""
    take = yield from open_motion(obj, span)
    return with_body(take, with_skin)


def open_motion(obj: Any, span: range | None = None) -> Work[Take]:
    """The take of any animated object."""
    span, record = span or take_span(obj), records.record_of(obj)
    rig = rig_for(obj)
    reading = yield from rig.read(span, (record and record.rate) or scene_rate())
    return Take(rig, reading, replace(reading.clip, contacts=records.stored_contacts(obj, reading.clip)), UP)


def with_body(take: Take, with_skin: bool = True) -> Take:
    rig, clip = take.rig, take.clip
    skin = read_skin(rig) if with_skin else None
    found = bone_maps.find_map(rig, clip, skin)
    anatomy = bone_maps.anatomy_from(rig, found)
    up = find_up(clip, anatomy)
    clip = turned_upright(clip, up)
    try:
        body = body_of(clip, skin, anatomy)
    except UnknownBodyError as error:
        raise bone_maps.unknown_body(rig, error) from None
    record = records.record_of(rig.obj)
    if not (record and record.rate):
        clip = replace(clip, fps=likely_rate(clip, body))
    contacts = tuple(contact for contact in clip.contacts if contact.part in body.parts)
    return Take(rig, take.reading, replace(clip, contacts=contacts), up, body, found)
