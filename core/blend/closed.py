"""Takes that are loops already, as a game's clips are."""

from dataclasses import replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..edit.placing import Placing
from ..feet.planting import plant
from ..work import Work
from .loops import Loop
from .meeting import SAME, meeting


def loop_of(clip: Clip, body: Body) -> Loop | None:
    """If its last frame repeats its first."""
    ends = clip.poses(np.array([0, -1]))
    distance, move = meeting(ends.cut(0, 1), ends.cut(1, 2), body)
    return Loop(clip, body, Placing(clip, body).bone, move, distance) if len(clip) > 3 and distance < SAME else None


def unrolled(clip: Clip, body: Body, seconds: float) -> Clip:
    """A short loop is repeated to last this long, which gives transitions room. Any other take stays as it is."""
    times = int(np.ceil(seconds * clip.fps / max(len(clip) - 1, 1)))
    return replace(loop.repeated(times), markers=clip.markers) if times > 1 and (loop := loop_of(clip, body)) else clip


def planted_whole(clip: Clip, body: Body) -> Work[Clip]:
    """As `plant`, but a loop stays one."""
    loop = loop_of(clip, body)
    return (yield from loop.planted()).clip if loop and clip.contacts else (yield from plant(clip, body))
