"""Where new motion from the library begins, and how it is keyed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....core.clip import Clip
from ....core.edit.travel import path_of, rooted_like
from ....core.feet.detection import continuous_spans
from ....core.feet.tracks import hips_track
from ....core.geometry import rotations as rot
from ....core.geometry.vectors import UP
from ....core.graph.approaches import Spot
from ....core.work import Work
from ..takes import new_takes, other_takes
from ..takes.takes import Take


def upright(host: Take, points: np.ndarray) -> np.ndarray:
    """Points of the world, as the host's clips have them."""
    return rot.rotate(rot.between(host.up, UP), points)


def spot_of(host: Take, frame: int) -> Spot:
    """Where the rig stands on a frame, and which way it faces."""
    clip, body = host.clip, host.known_body
    spans = continuous_spans(clip, body)[1] or [(0, len(clip))]
    at = int(np.clip(frame - clip.start, spans[0][0], spans[-1][1] - 1))
    return Spot(complex(*hips_track(clip, body)[at, :2]), float(path_of(clip, body)[1][at] - np.pi / 2))


def _rooted(host: Take, clip: Clip, start: int) -> Clip:
    """With its travel on the bone that has it in the rig's own take."""
    return rooted_like(replace(clip, start=start), host.clip, host.known_body, other_takes.rest_of(host))


def keying(host: Take, clip: Clip, start: int) -> Work[Callable[[str], Any]]:
    return new_takes.prepare_upright(host, _rooted(host, clip, start))


def preview(host: Take, clip: Clip, start: int) -> Work[None]:
    """One preview replaces another, and Go Back leads to what the rig played before the first."""
    scene: Any = bpy.context.scene
    stored = scene.motionwright.graph
    yield from new_takes.assign_new_action(host, _rooted(host, clip, start), "Library Preview", stored.preview)
    stored.preview = host.rig.obj.animation_data.action
