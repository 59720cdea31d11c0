"""What the plots in the corner of an editor share."""

from typing import Any

from .drawing import ui_scale

LEFT, TOPS = 24, {"VIEW_3D": 135, "GRAPH_EDITOR": 55}  # pixels at a scale of 1
BACKDROP = (0.08, 0.08, 0.08, 0.9)


def covered(context: Any, kind: str) -> int:
    """How much of the editor's width lies under its toolbar or its sidebar."""
    regions = context.area.regions if context.area.width - context.region.width < 8 else ()
    return next((region.width for region in regions if region.type == kind), 0)


def corner(context: Any, below: float = 0) -> tuple[float, float, float]:
    """The left and top of a plot, and the scale of the interface. The bottom of an editor is the redo panel's."""
    scale = ui_scale()
    return (
        covered(context, "TOOLS") + LEFT * scale,
        context.region.height - (TOPS[context.area.type] + below) * scale,
        scale,
    )
