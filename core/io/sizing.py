"""Tells the unit and the up axis of a skeleton whose file does not state them."""

from collections.abc import Callable

from ..adapt.bodies import body_of, find_anatomy
from ..adapt.upright import find_up, turned_upright
from ..errors import UnknownBodyError
from ..geometry import rotations as rot
from ..geometry.vectors import dot
from .file_take import AXES, Conventions, FileTake, ReadOptions
from .units import likely_unit

FRAMES_TO_TELL = 20_000  # minutes of any take, which is plenty to tell its size and which way is up


def life_size(build: Callable[[Conventions], FileTake], rate: float, options: ReadOptions) -> Conventions:
    """Finds the conventions by which `build` makes a standing body. Anything else is in metres, with Y up."""
    plain = options.over(rate, 1.0, "Y")
    clip = build(plain).clip
    clip = clip.cut(0, min(len(clip), FRAMES_TO_TELL))
    try:
        anatomy = find_anatomy(clip.skeleton, clip)
        up = find_up(clip, anatomy).axis
        body = body_of(turned_upright(clip, up), anatomy=anatomy)
    except UnknownBodyError:
        return plain
    axis = max(AXES, key=lambda name: float(dot(rot.rotate(plain.upright, AXES[name]), up)))
    return options.over(rate, likely_unit(body.size, body.is_quadruped)[1], axis)
