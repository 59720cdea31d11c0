"""Curves that repeat for ever."""

from typing import Any

from . import actions, other_channels


def _cycles(curve: Any) -> Any | None:
    return next((modifier for modifier in curve.modifiers if modifier.type == "CYCLES"), None)


def is_cyclic(obj: Any) -> bool:
    return any(map(_cycles, actions.curves_of(obj)))


def make_cyclic(obj: Any) -> None:
    """For a loop that was just written. Places and Euler angles go on from where each cycle ends."""
    for owner in (obj, *other_channels.companions(obj).values()):
        for curve in (curve for curve in actions.curves_of(owner) if len(curve.keyframe_points) > 1):
            modifier = _cycles(curve) or curve.modifiers.new("CYCLES")
            goes_on = owner == obj and curve.data_path.endswith(("location", "rotation_euler"))
            modifier.mode_before = modifier.mode_after = "REPEAT_OFFSET" if goes_on else "REPEAT"


def end_cycles(obj: Any) -> None:
    for owner in (obj, *other_channels.companions(obj).values()):
        for curve in actions.curves_of(owner):
            if modifier := _cycles(curve):
                curve.modifiers.remove(modifier)
