"""Where new motion from the library begins, and how it is keyed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Action

from ....core.clip import Clip
from ....core.edit.travel import rooted_like
from ....core.geometry import rotations as rot
from ....core.geometry.vectors import UP
from ....core.graph.dubins import FloorPose
from ....core.graph.routes import spot_at
from ....core.work import Work
from ..properties.access import played_action, scene_settings, take_record
from ..takes import new_takes, other_takes
from ..takes.takes import Take

Writer = Callable[[str], Action]  # keys a result into a new action of that name


def upright(host: Take, points: np.ndarray) -> np.ndarray:
    """Converts points of the world to the space of the host's clips."""
    return rot.rotate(rot.between(host.up, UP), points)


def spot_of(host: Take, frame: int) -> FloorPose:
    """Returns where the rig stands on a frame, and which way it faces."""
    return spot_at(host.clip, host.known_body, frame)


def _rooted(host: Take, clip: Clip, start: int) -> Clip:
    """With its travel on the bone that has it in the rig's own take."""
    return rooted_like(replace(clip, start=start), host.clip, host.known_body, other_takes.rest_of(host))


def keying(host: Take, clip: Clip, start: int) -> Work[Writer]:
    """Gets a clip ready to key from a frame on, and returns what writes it."""
    return new_takes.keying(host, _rooted(host, clip, start))


def set_aside(action: Action) -> None:
    """Has the file keep a new action that no rig plays, with nothing to go back to."""
    action.use_fake_user = True
    take_record(action).original, take_record(action).replaces = None, False


def preview(host: Take, clip: Clip, start: int) -> Work[None]:
    """Plays a clip on the rig, as a preview action.

    One preview replaces another, and Go Back leads to what the rig played before the first.
    """
    stored = scene_settings().graph
    yield from new_takes.give(host, _rooted(host, clip, start), "Library Preview", stored.preview)
    stored.preview = played_action(host.rig.obj)
