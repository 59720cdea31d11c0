"""Curves that repeat for ever."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import cast

from bpy.types import ID, FCurve, FModifierCycles, Object

from .. import notes
from ..curves import actions, keys, other_channels
from ..curves.channels import ChannelValues
from ..rigs.rigs import PlainRig

OPENED = "The result is no straight loop, so it no longer repeats for ever. Make Loop can make it one"


def _cycles(curve: FCurve) -> FModifierCycles | None:
    return next((modifier for modifier in curve.modifiers if isinstance(modifier, FModifierCycles)), None)


def is_cyclic(obj: Object) -> bool:
    """Tells whether any of an object's curves repeats for ever."""
    return any(map(_cycles, actions.curves_of(obj)))


def _moving(obj: Object) -> dict[tuple[ID, str, int], FCurve]:
    """The curves with more than one key, of the object and of what keeps time with it."""
    return {
        (owner, curve.data_path, curve.array_index): curve
        for owner in (obj, *other_channels.companions(obj).values())
        for curve in actions.curves_of(owner)
        if len(curve.keyframe_points) > 1
    }


def make_cyclic(obj: Object, but: Container[tuple[ID, str, int]] = ()) -> None:
    """Makes a loop that was just written repeat. Places and Euler angles go on from where each cycle ends."""
    for place, curve in _moving(obj).items():
        if place not in but:
            modifier = _cycles(curve) or cast(FModifierCycles, curve.modifiers.new("CYCLES"))
            goes_on = place[0] == obj and curve.data_path.endswith(("location", "rotation_euler"))
            modifier.mode_before = modifier.mode_after = "REPEAT_OFFSET" if goes_on else "REPEAT"


def end_cycles(obj: Object) -> None:
    """Stops the curves of an object, and of what keeps time with it, from repeating."""
    for owner in (obj, *other_channels.companions(obj).values()):
        for curve in actions.curves_of(owner):
            if modifier := _cycles(curve):
                curve.modifiers.remove(modifier)


@contextmanager
def kept(rig: PlainRig, basis: ChannelValues) -> Iterator[None]:
    """Wraps the keying of `basis`, so that a loop that repeated for ever still does, unless its ends no longer meet."""
    was_loop = is_cyclic(rig.obj) and _repeats(rig, rig.sampled(actions.curves_of(rig.obj)))
    # A curve that moved already repeats, or does not, as the artist has set it.
    moved = set(_moving(rig.obj)) if was_loop else set()
    yield
    if was_loop and _repeats(rig, basis):
        make_cyclic(rig.obj, but=moved)
    elif was_loop:
        end_cycles(rig.obj)
        notes.add(OPENED)


def _repeats(rig: PlainRig, basis: ChannelValues) -> bool:
    """Whether curves can repeat these values. Places go on with an offset, but a turn cannot."""
    cycle = rig.cycle_of(basis)
    return cycle is not None and not cycle.turns


def end_on_frame(rig: PlainRig) -> None:
    """Moves the keys of a loop that ends between two frames to the whole frames that it was read on."""
    span = actions.key_range(curves := actions.curves_of(rig.obj))
    if len(span) > 1 and ((times := rig.times(span)) != span).any():
        keys.move(curves, times[0], (len(span) - 1) / (times[-1] - times[0]), span.start - times[0])
        notes.add(f"The loop ended on frame {times[-1]:.1f}, and now ends on {span[-1]} so that it stays closed")
