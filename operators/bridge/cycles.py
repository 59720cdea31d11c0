"""Curves that repeat for ever."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...core import rotations as rot
from ...core.vectors import length
from . import notes
from .curves import actions, channels, other_channels
from .curves.channels import Basis
from .rigs.rigs import PlainRig

MOST_TURN, MOST_SHIFT = 0.05, 0.01  # radians, and a share of the rig
SEAMLESS = 0.002  # radians
OPENED = "The result is no straight loop, so it no longer repeats for ever. Make Loop can make it one"


def _cycles(curve: Any) -> Any | None:
    return next((modifier for modifier in curve.modifiers if modifier.type == "CYCLES"), None)


def is_cyclic(obj: Any) -> bool:
    return any(map(_cycles, actions.curves_of(obj)))


def _moving(obj: Any) -> dict[tuple[Any, str, int], Any]:
    """The curves with more than one key, of the object and of what keeps time with it."""
    return {
        (owner, curve.data_path, curve.array_index): curve
        for owner in (obj, *other_channels.companions(obj).values())
        for curve in actions.curves_of(owner)
        if len(curve.keyframe_points) > 1
    }


def make_cyclic(obj: Any, but: Container[tuple[Any, str, int]] = ()) -> None:
    """For a loop that was just written. Places and Euler angles go on from where each cycle ends."""
    for place, curve in _moving(obj).items():
        if place not in but:
            modifier = _cycles(curve) or curve.modifiers.new("CYCLES")
            goes_on = place[0] == obj and curve.data_path.endswith(("location", "rotation_euler"))
            modifier.mode_before = modifier.mode_after = "REPEAT_OFFSET" if goes_on else "REPEAT"


def end_cycles(obj: Any) -> None:
    for owner in (obj, *other_channels.companions(obj).values()):
        for curve in actions.curves_of(owner):
            if modifier := _cycles(curve):
                curve.modifiers.remove(modifier)


@contextmanager
def kept(rig: PlainRig, basis: Basis) -> Iterator[None]:
    """For a block that keys `basis`: a loop that repeated for ever still does, unless its ends no longer meet."""
    was_loop = is_cyclic(rig.obj) and _ends_meet(_keyed_ends(rig))
    # A curve that moved already repeats, or does not, as the artist has set it.
    moved = set(_moving(rig.obj)) if was_loop else set()
    yield
    if was_loop and _ends_meet(basis):
        make_cyclic(rig.obj, but=moved)
    elif was_loop:
        end_cycles(rig.obj)
        notes.add(OPENED)


def _keyed_ends(rig: PlainRig) -> Basis:
    span = actions.key_range(curves := actions.curves_of(rig.obj))
    return channels.read(rig.nodes, curves, np.array([span.start, span.stop - 1], float))


def _ends_meet(basis: Basis) -> bool:
    """Places may differ, since they repeat with an offset."""
    return bool(rot.angle(rot.change(basis.rotations[0], basis.rotations[-1])).max() < SEAMLESS)


def closed_like(base: Basis, edited: Basis, sizes: np.ndarray) -> Basis | None:
    """The edit with the same change at both ends, so that nothing adds up. None if they are far apart."""
    shifts, turns = edited.locations - base.locations, rot.change(base.rotations[[-1, 0]], edited.rotations[[-1, 0]])
    shift, turn = shifts[0] - shifts[-1], rot.log(rot.change(*turns))
    if length(turn).max() > MOST_TURN or (length(shift) / sizes).max() > MOST_SHIFT:
        return None
    share = np.linspace(0, 1, len(shifts))[:, None, None]
    return Basis(edited.locations + share * shift, rot.multiply(rot.exp(share * turn), edited.rotations), edited.scales)
