"""A retarget beside what copying the rotations alone gives."""

from collections.abc import Callable, Sequence

import numpy as np
from bl_ext.user_default.motionwright.core.adapt.pose_copy import copy_rotations
from bl_ext.user_default.motionwright.core.feet.tracks import hips_track
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge import scenes
from bl_ext.user_default.motionwright.operators.bridge.bodies import characters
from bl_ext.user_default.motionwright.operators.bridge.takes import new_takes, takes
from bpy.types import Object

from staging import render
from staging.scenes import ops


def copy_only(source: Object, character: Object) -> float:
    """Keys the character as a frame-by-frame tool would, with the hips' path scaled. Returns its floor."""
    take, target = finish(takes.open_take(source)), finish(characters.open_character(character))
    body, rest = target.body, finish(characters.at_rest(target.rig, take.clip)).clip
    clip, path = copy_rotations(take.clip, take.known_body, body, rest), hips_track(take.clip, take.known_body)
    scale = body.size / take.known_body.size
    path = (path - take.clip.skeleton.offsets[0]) * scale + np.r_[body.skeleton.offsets[0, :2], body.floor]
    clip = clip.moved(body.root_bone, path - hips_track(clip, body))
    finish(new_takes.prepare(target.rig, clip)).write("Rotations Copied")
    return body.floor


def before_and_after(
    source: Object, character: Object, frames: Sequence[int], strip: Callable[..., render.Image] = render.strip
) -> list[render.Image]:
    """Renders strips of the source, the rotations copied, and the retarget, which the character is left playing."""
    floor = copy_only(source, character)
    rows = [strip(source, frames), strip(character, frames, floor)]
    scenes.select_only([character])
    ops.retarget(source=source.name)
    return [*rows, strip(character, frames, floor)]
