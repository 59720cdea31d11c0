"""What the plots in the corner of an editor share."""

from typing import Any

import blf
import bpy

from .drawing import Colour

MARGIN = 36  # pixels at a scale of 1
BACKDROP, TEXT = (0.08, 0.08, 0.08, 0.9), (0.85, 0.85, 0.85, 1.0)


def corner(context: Any) -> tuple[float, float, float]:
    """The left and bottom of a plot, clear of the toolbar, and the scale of the interface."""
    scale = context.preferences.system.ui_scale
    tools = next((region.width for region in context.area.regions if region.type == "TOOLS"), 0)
    return tools + MARGIN * scale, 1.5 * MARGIN * scale, scale


def label(text: str, x: float, y: float, colour: Colour = TEXT) -> None:
    blf.size(0, 11 * bpy.context.preferences.system.ui_scale)
    blf.color(0, *colour)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
