"""Lines, flat shapes and words, through `gpu` and `blf`, and the places of plots in an editor."""

from collections.abc import Sized
from typing import Any, cast

import blf
import bpy
import gpu
from bpy.types import Area, Preferences, Region, SpaceView3D
from gpu_extras.presets import draw_texture_2d
from mathutils import Matrix

Colour = tuple[float, float, float, float]
TEXT, BACKDROP = (0.85, 0.85, 0.85, 1.0), (0.08, 0.08, 0.08, 0.9)
FONT_SIZE = 11  # pixels at a scale of 1, as in Blender's own labels
LEFT, TOPS = 24, {"VIEW_3D": 135, "GRAPH_EDITOR": 55}  # pixels at a scale of 1, which clear the editor's own text
BORDER = 8  # pixels; a main region that is this near its editor's width lies under the side regions
matrices: Any = gpu.matrix  # the stubs know none of its context managers


def ui_scale() -> float:
    """Returns the scale of the interface."""
    return cast(Preferences, bpy.context.preferences).system.ui_scale


def shows_overlays() -> bool:
    """Tells whether the viewport that is being drawn has its overlays on."""
    return cast(SpaceView3D, bpy.context.space_data).overlay.show_overlays


def free_edges() -> tuple[int, int]:
    """Returns the left and right of the part of the editor that its toolbar and its sidebar leave free."""
    area, width = cast(Area, bpy.context.area), cast(Region, bpy.context.region).width
    covers = {region.type: region.width for region in area.regions} if area.width - width < BORDER else {}
    return covers.get("TOOLS", 0), width - covers.get("UI", 0)


def corner(below: float = 0) -> tuple[float, float, float]:
    """Returns the left and top of a plot, and the scale of the interface. An editor's bottom is the redo panel's."""
    area, height, scale = cast(Area, bpy.context.area), cast(Region, bpy.context.region).height, ui_scale()
    return free_edges()[0] + LEFT * scale, height - (TOPS[area.type] + below) * scale, scale


class Sketch:
    """Shapes that are made once, and drawn on any number of redraws. Points have three coordinates, also on screen."""

    def __init__(self) -> None:
        self._shapes: list[tuple[gpu.types.GPUShader, gpu.types.GPUBatch, Colour, str, float]] = []
        self._words: list[tuple[str, float, float, Colour]] = []
        self._image: tuple | None = None

    def lines(self, points: Sized, colour: Colour, width: float = 1.5, kind: str = "LINES") -> None:
        """Adds lines: between pairs of points, or through all of them for a "LINE_STRIP"."""
        self._add("POLYLINE_UNIFORM_COLOR", kind, points, colour, width)

    def dots(self, points: Sized, colour: Colour, size: float) -> None:
        """Adds a dot at each point."""
        name = "POINT_UNIFORM_COLOR" if bpy.app.version >= (4, 5) else "UNIFORM_COLOR"
        self._add(name, "POINTS", points, colour, size * ui_scale())

    def rectangle(self, left: float, bottom: float, right: float, top: float, colour: Colour) -> None:
        """Adds a filled rectangle."""
        corners = [(left, bottom, 0), (right, bottom, 0), (left, top, 0), (right, top, 0)]
        self._add("UNIFORM_COLOR", "TRI_STRIP", corners, colour, 0)

    def label(self, text: str, x: float, y: float, colour: Colour = TEXT) -> None:
        """Adds a line of text."""
        self._words.append((text, x, y, colour))

    @staticmethod
    def measure(text: str) -> tuple[float, float]:
        """Returns the width and height of a text, in pixels."""
        blf.size(0, FONT_SIZE * ui_scale())
        return blf.dimensions(0, text)

    def _add(self, shader: Any, kind: Any, points: Any, colour: Colour, size: float) -> None:
        if len(points):
            layout = gpu.types.GPUVertFormat()
            layout.attr_add(id="pos", comp_type="F32", len=3, fetch_mode="FLOAT")
            vertices = gpu.types.GPUVertBuf(layout, len(points))
            vertices.attr_fill("pos", points)
            batch = gpu.types.GPUBatch(type=kind, buf=vertices)
            self._shapes.append((gpu.shader.from_builtin(shader), batch, colour, kind, size))

    def flatten(self, left: int, bottom: int, width: int, height: int) -> None:
        """Turns the shapes so far into one image of this part of the screen, as quick however many they are."""
        # From Blender 5, the shader that draws an image decodes its colours itself.
        kind: Any = "RGBA8" if bpy.app.version >= (5, 0) else "SRGB8_A8"
        texture = gpu.types.GPUTexture((width, height), format=kind)
        canvas: Any = gpu.types.GPUFrameBuffer(color_slots=texture)
        with canvas.bind(), matrices.push_pop(), matrices.push_pop_projection():
            canvas.clear(color=(0, 0, 0, 0))
            matrices.load_matrix(Matrix.Translation((-left - width / 2, -bottom - height / 2, 0)))
            matrices.load_projection_matrix(Matrix.Diagonal((2 / width, 2 / height, 1, 1)))
            self._draw_shapes()
        self._shapes, self._image = [], (texture, (left, bottom), width, height)

    def draw_in(self, space: Matrix) -> None:
        """Draws it in another space, such as a bone's."""
        with matrices.push_pop():
            matrices.multiply_matrix(space)
            self.draw()

    def draw(self) -> None:
        if self._image:
            gpu.state.blend_set("ALPHA_PREMULT")
            draw_texture_2d(*self._image)
        self._draw_shapes()
        if self._words:
            blf.size(0, FONT_SIZE * ui_scale())
        for text, x, y, colour in self._words:
            blf.color(0, *colour)
            blf.position(0, x, y, 0)
            blf.draw(0, text)

    def _draw_shapes(self) -> None:
        gpu.state.blend_set("ALPHA")
        viewport = gpu.state.viewport_get()[2:]
        for shader, batch, colour, kind, size in self._shapes:
            shader.uniform_float("color", colour)
            if kind == "POINTS":
                gpu.state.point_size_set(size)
            elif kind != "TRI_STRIP":
                shader.uniform_float("viewportSize", viewport)
                shader.uniform_float("lineWidth", size)
            batch.draw(shader)
        gpu.state.point_size_set(1)
        gpu.state.blend_set("NONE")
