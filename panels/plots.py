"""What the plots in the corner of an editor share."""

from typing import Any

from .drawing import ui_scale

LEFT, TOP = 24, 135  # pixels at a scale of 1
BACKDROP = (0.08, 0.08, 0.08, 0.9)


def corner(context: Any, below: float = 0) -> tuple[float, float, float]:
    """The left and top of a plot, and the scale of the interface. The bottom of an editor is the redo panel's."""
    scale = ui_scale()
    tools = next((region.width for region in context.area.regions if region.type == "TOOLS"), 0)
    return tools + LEFT * scale, context.region.height - (TOP + below) * scale, scale
