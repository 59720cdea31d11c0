"""The distance grid of two takes, in the corner of the viewport: bright where they are alike."""

import bpy
import gpu
from gpu_extras.presets import draw_texture_2d

from ..operators.bridge.properties.access import scene_settings
from ..operators.bridge.viewport import grids
from .drawing import BACKDROP, Sketch, corner
from .memory import remembered

SIZE, UNDER_SPECTRUM = 260, 206  # pixels at a scale of 1
PATH, MATCH = (1.0, 0.45, 0.1, 1.0), (0.2, 1.0, 0.4, 1.0)


def draw() -> None:
    if not grids.SHOWN:
        return
    left, top, scale = corner(UNDER_SPECTRUM if scene_settings().show_spectrum else 0)
    grid, size = grids.SHOWN[0], SIZE * scale
    if grid.texture is None:
        pixels = gpu.types.Buffer("FLOAT", grid.pixels.size, grid.pixels.ravel())  # type: ignore[arg-type]
        grid.texture = gpu.types.GPUTexture(grid.pixels.shape[1::-1], data=pixels)
    behind, in_front = _sketches(grid.texture, left, top - size, scale)
    behind.draw()
    draw_texture_2d(grid.texture, (left, top - size), size, size)
    in_front.draw()


@remembered()
def _sketches(_texture: gpu.types.GPUTexture, left: float, bottom: float, scale: float) -> tuple[Sketch, Sketch]:
    grid, size, behind, in_front = grids.SHOWN[0], SIZE * scale, Sketch(), Sketch()
    right, top = left + size, bottom + size
    behind.rectangle(left - 10 * scale, bottom - 38 * scale, right + 10 * scale, top + 24 * scale, BACKDROP)
    in_front.lines([(left + size * x, bottom + size * y, 0) for x, y in grid.path], PATH, 2.5, "LINE_STRIP")
    in_front.dots([(left + size * x, bottom + size * y, 0) for x, y in grid.matches], MATCH, 6)
    in_front.label(grid.verdict.capitalize(), left, top + 7 * scale, PATH)
    in_front.label(f"Across: {grid.across}", left, bottom - 15 * scale)
    in_front.label(f"Up: {grid.up}", left, bottom - 30 * scale)
    return behind, in_front


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_PIXEL")]
