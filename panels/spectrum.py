"""The spectrum, plotted in the corner of an editor, with the filter's cutoffs on it."""

from math import log

import bpy

from ..operators.bridge.properties.access import scene_settings
from ..operators.bridge.properties.scene import SceneSettings
from .drawing import BACKDROP, Colour, Sketch, corner
from .memory import remembered

WIDTH, HEIGHT = 360, 150  # pixels at a scale of 1
DEPTH = 80  # decibels below the strongest that are shown
GRID, CURVE, CUT = (1.0, 1.0, 1.0, 0.15), (0.35, 0.7, 1.0, 1.0), (0.0, 0.0, 0.0, 0.5)
CUTOFF, SUGGESTED = (1.0, 0.6, 0.2, 1.0), (0.4, 0.9, 0.5, 1.0)
TICKS, LAST_TICK = (0.5, 1, 2, 5, 10, 20, 50, 100), 0.9  # Hz; of the highest, to leave room for the label


def draw() -> None:
    settings = scene_settings()
    if settings.show_spectrum and len(points := settings.spectrum) > 1:
        options = settings.filter
        shown = options.kind, options.cutoff, options.low_cutoff, settings.suggested_cutoff, points[-1].level
        _plot(settings, *corner(), shown).draw()


@remembered()
def _plot(settings: SceneSettings, left: float, top: float, scale: float, _shown: tuple) -> Sketch:
    points, options, sketch = settings.spectrum, settings.filter, Sketch()
    right, bottom = left + WIDTH * scale, top - HEIGHT * scale
    lowest, highest = points[0].hertz, points[-1].hertz

    def across(hertz: float) -> float:
        return left + (right - left) * log(min(max(hertz, lowest), highest) / lowest) / log(highest / lowest)

    def upright(hertz: float, colour: Colour, width: float) -> None:
        sketch.lines([(across(hertz), bottom, 0), (across(hertz), top, 0)], colour, width)

    sketch.rectangle(left - 10 * scale, bottom - 22 * scale, right + 10 * scale, top + 24 * scale, BACKDROP)
    for hertz in (hertz for hertz in TICKS if lowest <= hertz <= highest * LAST_TICK):
        upright(hertz, GRID, 1)
        sketch.label(f"{hertz:g}", across(hertz) - 4 * scale, bottom - 15 * scale)
    curve = [(across(point.hertz), top + (top - bottom) * max(point.level / DEPTH, -1), 0) for point in points]
    sketch.lines(curve, CURVE, 2, "LINE_STRIP")
    low = {"HIGHPASS": options.cutoff, "BANDPASS": options.low_cutoff}.get(options.kind)
    for edge, end in ((low, left), (None if options.kind == "HIGHPASS" else options.cutoff, right)):
        if edge is not None:
            sketch.rectangle(min(across(edge), end), bottom, max(across(edge), end), top, CUT)
            upright(edge, CUTOFF, 2)
    upright(settings.suggested_cutoff, SUGGESTED, 1)
    sketch.label(f"{DEPTH} dB against Hz", left, top + 7 * scale)
    sketch.label(f"Cutoff {options.cutoff:.3g}", left + 150 * scale, top + 7 * scale, CUTOFF)
    sketch.label(f"Suggested {settings.suggested_cutoff:.3g}", left + 250 * scale, top + 7 * scale, SUGGESTED)
    return sketch


OVERLAYS = [(space, draw, "POST_PIXEL") for space in (bpy.types.SpaceView3D, bpy.types.SpaceGraphEditor)]
