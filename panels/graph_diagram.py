"""The motion graph, drawn in a corner of the viewport."""

import bpy

from ..operators.bridge.library import diagrams
from ..operators.bridge.properties.access import current_scene, scene_settings
from .base import highlighted
from .drawing import Colour, Sketch, free_edges, shows_overlays, ui_scale
from .memory import remembered

BACK, KEPT, PRUNED = (0.08, 0.08, 0.08, 0.85), (0.3, 0.9, 0.6, 1.0), (1.0, 0.35, 0.25, 1.0)
FAINT, OF_TAKE, PICKED = (0.7, 0.7, 0.7, 0.16), (0.3, 0.65, 1.0, 0.9), (1.0, 0.85, 0.2, 1.0)
RADIUS, MARGIN, MOST_NAMES = 125, 80, 28  # pixels, pixels, takes
LONGEST_NAME = 12  # letters; the end of a longer one is what tells takes apart


def draw() -> None:
    graph, library = scene_settings().graph, scene_settings().library
    if graph.show_graph and shows_overlays():
        take = highlighted(library.takes, library.active_take)
        row = highlighted(graph.transitions, graph.active_transition)
        ends = ((row.take, row.frame), (row.other_take, row.other_frame)) if row else ()
        _sketch(diagrams.SHOWN.get(current_scene().name), take and take.uid, ends, free_edges()[1], ui_scale()).draw()


@remembered(through_drags=True)
def _sketch(shown: diagrams.DrawnGraph | None, uid: int | None, ends: tuple, right: int, scale: float) -> Sketch:
    """With the highlighted take, and the take and frame at each end of the highlighted transition."""
    sketch = Sketch()
    if shown is None:
        sketch.label("Press Build Graph to draw it", right - 180 * scale, 20 * scale)
        return sketch
    import numpy as np

    diagram, radius = shown.diagram, RADIUS * scale
    reach = complex(round(radius + MARGIN * scale), round(radius + 25 * scale))
    corner = complex(right - 2 * reach.real - 10, 10)
    sketch.rectangle(corner.real, corner.imag, (corner + 2 * reach).real, (corner + 2 * reach).imag, BACK)

    def lines(points: np.ndarray, colour: Colour, width: float) -> None:
        points = corner + reach + radius * points
        sketch.lines(np.column_stack([points.real, points.imag, 0 * points.real]).astype(np.float32), colour, width)

    places = {entry[0]: take for take, entry in enumerate(shown.takes)}
    active = places.get(uid or 0)
    lines(diagram.curves, FAINT, 1)
    if active is not None:
        lines(diagram.out_of(active), OF_TAKE, 1.2)
    if ends and all(end in places for end, _ in ends):
        spots = [(places[end], frame) for end, frame in ends]
        nodes = [diagram.graph.nodes.nearest(n, (at - shown.takes[n][2]) / shown.takes[n][3]) for n, at in spots]
        lines(diagram.across(np.array([nodes])), PICKED, 3)
    lines(diagram.kept, KEPT, 4 * scale)
    lines(diagram.pruned, PRUNED, 4 * scale)
    sketch.flatten(*map(int, (corner.real, corner.imag, 2 * reach.real, 2 * reach.imag)))
    for take, middle in enumerate(diagram.middles):
        if len(places) <= MOST_NAMES or take == active:
            name, way = shown.takes[take][1], middle / max(abs(middle), 1e-6)
            name = name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}"
            (width, height), spot = sketch.measure(name), corner + reach + (radius + 10 * scale) * way
            sketch.label(name, spot.real - width * (1 - np.clip(5 * way.real, -1, 1)) / 2, spot.imag - height / 2)
    return sketch


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_PIXEL")]
