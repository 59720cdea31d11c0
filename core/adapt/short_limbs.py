"""Finds the limbs that have fewer than three joints: no knee or elbow, no foot or hand, or neither."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from ..geometry.vectors import length
from ..skeleton import Skeleton
from .limb_search import ARM, LEG
from .names import FINGERS, Hint, read_names
from .roles import SIDES

LIMB_SHARE = 0.6  # of the next bone's length; a collar bone or half of a pelvis is shorter
LINK_SHARE = 0.4  # of the next bone's length; no thigh or upper arm is as short


class ShortLimb(NamedTuple):
    """Holds the bones that a limb has, and None for those that it lacks."""

    is_leg: bool
    side: str
    upper: int
    middle: int | None
    end: int | None


def short_limbs(skeleton: Skeleton, chosen: Mapping[str, str]) -> list[ShortLimb]:
    """Finds the limbs that lack a joint, by their names or from the bones that are `chosen` for their roles."""
    hints, found = read_names(skeleton.names), []
    for parts, side in product((LEG, ARM), SIDES):
        upper, middle, end = (skeleton.indices.get(chosen.get(f"{part}.{side}", "")) for part in parts)
        if middle is not None and end is not None:
            continue
        if upper is not None:
            line = _line(skeleton, hints, upper, parts, end)
        else:
            named = [bone for bone, hint in enumerate(hints) if hint.side == side and _is_part(hint, parts)]
            lines = [_from_top(skeleton, hints, _line(skeleton, hints, bone, parts, end), parts) for bone in named]
            line = _without_link(skeleton, hints, max(lines, key=len, default=[]), parts)
            if line and hints[line[0]][parts[2]] == 1:
                continue
        if len(line) == 1:
            found.append(ShortLimb(parts is LEG, side, line[0], None, None))
        elif len(line) == 2:
            is_end = line[1] == end or (line[1] != middle and hints[line[1]][parts[2]] == 1)
            found.append(ShortLimb(parts is LEG, side, line[0], *((None, line[1]) if is_end else (line[1], None))))
    return found


def is_digit(skeleton: Skeleton, hints: list[Hint], bone: int) -> bool:
    """Tells whether a bone is named as a finger or a toe, or as one of a palm's several bones."""
    if hints[bone].is_palm:
        return sum(hints[other].is_palm for other in skeleton.tree.children(int(skeleton.parents[bone]))) > 1
    return any(hints[bone][meaning] for meaning in (*FINGERS, "finger", "toe"))


def _is_part(hint: Hint, parts: tuple[str, ...]) -> bool:
    return any(hint[part] > 0.5 for part in parts) and not (hint.is_leaf or hint["hips"] or hint["shoulder"])


def _line(skeleton: Skeleton, hints: list[Hint], first: int, parts: tuple[str, ...], end: int | None) -> list[int]:
    """The longest line of joints from a bone down to a hand or foot."""
    lines: dict[int, list[int]] = {}
    for bone in reversed(skeleton.tree.below[first].nonzero()[0].tolist()):
        hint = hints[bone]
        is_end = bone == end or hint[parts[2]] == 1
        rest = [] if is_end else max((lines[child] for child in skeleton.tree.children(bone)), key=len, default=[])
        is_helper = hint["helper"] and not hint.is_control
        is_extra = hint["twist"] or hint.is_leaf or is_helper or is_digit(skeleton, hints, bone)
        lines[bone] = [bone, *rest] if is_end or bone == first or not is_extra else rest
    return lines[first]


def _from_top(skeleton: Skeleton, hints: list[Hint], line: list[int], parts: tuple[str, ...]) -> list[int]:
    """Adds the limb's bones above a line, which may be named for their joints ("Hip", "Shoulder") or not at all."""
    places = skeleton.rest.positions
    for above in reversed(skeleton.tree.path(0, line[0])[:-1]):
        first = hints[line[0]]
        if len(line) > 2 or first[parts[0]] == 1 or skeleton.tree.below[above, _other_side(hints, first)].any():
            break
        if not hints[above]["twist"]:
            below = length(places[line[1]] - places[line[0]] if len(line) > 1 else skeleton.tails[line[0]])
            if first[parts[0]] and length(places[line[0]] - places[above]) < LIMB_SHARE * below:
                break
            line = [above, *line]
    return line


def _without_link(skeleton: Skeleton, hints: list[Hint], line: list[int], parts: tuple[str, ...]) -> list[int]:
    """Some files lead to each limb by a short bone that is named after it, such as "Hips_LeftUpLeg"."""
    if len(line) != 3 or hints[line[2]][parts[2]] == 1:
        return line
    link, upper = length(np.diff(skeleton.rest.positions[line], axis=0))
    return line[1:] if link < LINK_SHARE * upper else line


def _other_side(hints: list[Hint], hint: Hint) -> list[int]:
    """The bones with the same meaning on the other side, which only the trunk carries too."""
    return [bone for bone, other in enumerate(hints) if other.side != hint.side and other.meanings == hint.meanings]
