"""The motion graph, drawn in a corner of the viewport."""

from typing import Any

import blf
import bpy

from ..operators.bridge import diagrams
from . import drawing

BACK, KEPT, PRUNED = (0.08, 0.08, 0.08, 0.85), (0.3, 0.9, 0.6, 1.0), (1.0, 0.35, 0.25, 1.0)
FAINT, OF_TAKE, PICKED = (0.7, 0.7, 0.7, 0.16), (0.3, 0.65, 1.0, 0.9), (1.0, 0.85, 0.2, 1.0)
RADIUS, MARGIN, MOST_NAMES = 125, 80, 28  # pixels, pixels, takes


def draw() -> None:
    context: Any = bpy.context
    settings = context.scene.motionwright
    if not (settings.graph.show_graph and context.space_data.overlay.show_overlays):
        return
    scale = context.preferences.system.ui_scale
    blf.size(0, 10 * scale)
    blf.color(0, 0.9, 0.9, 0.9, 1)
    if (shown := diagrams.SHOWN.get(context.scene.name)) is None:
        blf.position(0, 70 * scale, 44 * scale, 0)
        blf.draw(0, "Press Build Graph to draw it")
        return
    import numpy as np

    diagram, radius, corner = shown.diagram, RADIUS * scale, (60 + 36j) * scale
    reach = complex(radius + MARGIN * scale, radius + 25 * scale)
    drawing.rectangle(corner.real, corner.imag, (corner + 2 * reach).real, (corner + 2 * reach).imag, BACK)

    def lines(points: Any, colour: drawing.Colour, width: float) -> None:
        points = corner + reach + radius * points
        drawing.lines(np.column_stack([points.real, points.imag, 0 * points.real]).astype(np.float32), colour, width)

    places = {uid: take for take, (uid, *_) in enumerate(shown.takes)}
    active = next((places.get(item.uid) for item in _highlighted(settings.library, "takes", "active_take")), None)
    lines(diagram.curves, FAINT, 1)
    if active is not None:
        lines(diagram.out_of(active), OF_TAKE, 1.2)
    for row in _highlighted(settings.graph, "transitions", "active_transition"):
        if row.take in places and row.other_take in places:
            ends = (places[row.take], row.frame), (places[row.other_take], row.other_frame)
            nodes = [diagram.graph.nodes.nearest(n, (at - shown.takes[n][2]) / shown.takes[n][3]) for n, at in ends]
            lines(diagram.across(np.array([nodes])), PICKED, 3)
    lines(diagram.kept, KEPT, 4 * scale)
    lines(diagram.pruned, PRUNED, 4 * scale)
    for take, middle in enumerate(diagram.middles):
        if len(places) <= MOST_NAMES or take == active:
            name = shown.takes[take][1]
            name, way = name if len(name) < 14 else f"…{name[-12:]}", middle / max(abs(middle), 1e-6)
            width, height = blf.dimensions(0, name)
            spot = corner + reach + (radius + 10 * scale) * way
            blf.position(0, spot.real - width * (1 - np.clip(5 * way.real, -1, 1)) / 2, spot.imag - height / 2, 0)
            blf.draw(0, name)


def _highlighted(owner: Any, items: str, active: str) -> list[Any]:
    index = getattr(owner, active)
    return getattr(owner, items)[index : index + 1] if index >= 0 else []


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_PIXEL")]
