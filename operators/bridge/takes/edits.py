"""Edits of an object's own channels, for tools that need no body. Stored contacts are planted again afterwards."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....core.adapt.upright import turned_upright
from ....core.blend.looped import loop_of, planted_whole
from ....core.clip import Clip
from ....core.edit.replanting import replant
from ....core.edit.scope import Scope, frames_of
from ....core.errors import MotionError
from ....core.work import Work, stage
from ..bodies.adapters import adapted, keyed_rig, plain_rig
from ..curves import keys
from ..curves.channels import ChannelValues
from ..rigs.rigs import PlainRig, Reading
from . import records
from .takes import Take, take_span, with_any_body


def open_keys(obj: Any, allow_gaps: bool = False, every_bone: bool = False) -> Work[Take]:
    """On a control rig the clip's bones are the controls themselves, so a selection means what it shows."""
    span, rig = take_span(obj), (plain_rig if every_bone else keyed_rig)(obj)
    with keys.read_once():
        take = Take.of(rig, (yield from rig.read_keys(span, records.rate_of(obj), allow_gaps)))
    if not take.clip.contacts and records.has_stale_contacts(obj):
        body = adapted(rig)
        seen = with_any_body(Take.of(body, (yield from body.showing(take.reading))))
        take.clip = replace(take.clip, contacts=seen.located(seen.clip).contacts)
    return take


def selected_bones(rig: PlainRig) -> np.ndarray:
    """A mask over the skeleton."""
    mask = np.zeros(len(rig.skeleton), bool)
    for bone in rig.obj.pose.bones if rig.obj.pose else ():
        # Blender 5 moved the selection from the bone to the pose bone.
        if (bone if hasattr(bone, "select") else bone.bone).select:
            mask[rig.joint_of(bone.name)] = True
    if rig.obj.pose and not mask.any():
        raise MotionError("No bones are selected. Select some in Pose Mode, or switch Selected Bones off")
    return mask if rig.obj.pose else ~mask


def scope_of(take: Take, options: Any) -> Scope:
    """From an operator's or the panel's properties; those that it lacks leave the scope open."""
    span = (
        frames_of(take.clip, options.frame_start, options.frame_end)
        if getattr(options, "use_range", True)
        else (0, len(take.clip))
    )
    bones = selected_bones(take.rig) if getattr(options, "only_selected", False) else None
    return Scope(*span, bones, getattr(options, "easing", 0.0))


def commit(
    take: Take, clip: Clip, keep_contacts: bool, scope: Scope | None = None, frames: np.ndarray | None = None
) -> Work[int]:
    """Returns how many contacts were planted again. If the clip has new frames, `frames` are those it came from."""
    before = take.reading if frames is None else take.reading.picked(frames, clip)
    basis, clip, count = yield from prepared(take, before, clip, keep_contacts, scope)
    take.write(before.stored_basis, basis, clip, frames)
    return count


def prepared(
    take: Take, before: Reading, clip: Clip, keep_contacts: bool, scope: Scope | None
) -> Work[tuple[ChannelValues, Clip, int]]:
    """Works out what an edit writes, as `replanted` gives it. `before` is the take's reading on the clip's frames."""
    basis = take.rig.pose_basis(before, clip)
    if not keep_contacts:
        return basis, clip, 0
    return (yield from replanted(take.rig, before if before is take.reading else None, basis, clip, scope))


def replanted(
    plain: PlainRig,
    before: Reading | None,
    basis: ChannelValues,
    clip: Clip,
    scope: Scope | None = None,
    firm_hips: bool = False,
) -> Work[tuple[ChannelValues, Clip, int]]:
    """The channel values with the contacts holding, the clip with their new places, and how many were disturbed."""
    if not clip.contacts:
        return basis, clip, 0
    rig = adapted(plain)
    new = yield from stage(rig.showing(plain.reading_of(basis, clip.fps, clip.start, clip.channels)), 0, 0.15)
    old = new if before is None else (yield from stage(rig.showing(before), 0.15, 0.3))
    take = with_any_body(replace(Take.of(rig, old), clip=replace(old.clip, contacts=clip.contacts)))
    if take.body is None:
        return basis, clip, 0
    edited = replace(turned_upright(new.clip, take.up), fps=take.clip.fps, contacts=take.clip.contacts)
    planted, count = yield from stage(
        replant(edited, take.body, None if before is None else take.clip, scope, firm_hips), 0.3, 0.7
    )
    if count and (planted.rotations[[0, -1]] != edited.rotations[[0, -1]]).any() and loop_of(edited, take.body):
        planted = yield from stage(planted_whole(edited, take.body), 0.7, 0.7)
    if count:
        basis = yield from stage(take.basis_for(planted, new), 0.7, 1)
    return basis, replace(clip, contacts=take.located(planted).contacts), count
