"""Lines and flat shapes, through `gpu`."""

from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

Colour = tuple[float, float, float, float]


def lines(points: Any, colour: Colour, width: float = 1.5, kind: str = "LINES") -> None:
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    _draw(shader, kind, points, colour)


def dots(points: Any, colour: Colour, size: float) -> None:
    gpu.state.point_size_set(size * bpy.context.preferences.system.ui_scale)
    shader: Any = gpu.shader.from_builtin("POINT_UNIFORM_COLOR" if bpy.app.version >= (4, 5) else "UNIFORM_COLOR")
    _draw(shader, "POINTS", points, colour)
    gpu.state.point_size_set(1)


def rectangle(left: float, bottom: float, right: float, top: float, colour: Colour) -> None:
    corners = [(left, bottom, 0), (right, bottom, 0), (left, top, 0), (right, top, 0)]
    _draw(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRI_STRIP", corners, colour)


def _draw(shader: Any, kind: str, points: Any, colour: Colour) -> None:
    if len(points):
        shader.uniform_float("color", colour)
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, kind, {"pos": points}).draw(shader)  # type: ignore[arg-type]
        gpu.state.blend_set("NONE")
