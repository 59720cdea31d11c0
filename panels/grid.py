"""The distance grid of two takes, in the corner of the viewport: bright where they are alike."""

from typing import Any

import bpy
import gpu
from gpu_extras.presets import draw_texture_2d

from ..operators.bridge import grids
from . import drawing
from .plots import BACKDROP, corner, label

SIZE = 260  # pixels at a scale of 1
PATH, MATCH = (1.0, 0.45, 0.1, 1.0), (0.2, 1.0, 0.4, 1.0)


def draw() -> None:
    if not grids.SHOWN:
        return
    context: Any = bpy.context
    grid, (left, bottom, scale) = grids.SHOWN[0], corner(context)
    bottom += 210 * scale * context.scene.motionwright.show_spectrum
    size = SIZE * scale
    if grid.texture is None:
        pixels = gpu.types.Buffer("FLOAT", grid.pixels.size, grid.pixels.ravel())
        grid.texture = gpu.types.GPUTexture(grid.pixels.shape[1::-1], data=pixels)
    drawing.rectangle(
        left - 10 * scale, bottom - 38 * scale, left + size + 10 * scale, bottom + size + 24 * scale, BACKDROP
    )
    draw_texture_2d(grid.texture, (left, bottom), size, size)
    drawing.lines([(left + size * x, bottom + size * y, 0) for x, y in grid.path], PATH, 2.5, "LINE_STRIP")
    for x, y in ((left + size * x, bottom + size * y) for x, y in grid.matches):
        drawing.rectangle(x - 3 * scale, y - 3 * scale, x + 3 * scale, y + 3 * scale, MATCH)
    label(grid.verdict.capitalize(), left, bottom + size + 7 * scale, PATH)
    label(f"Across: {grid.across}", left, bottom - 15 * scale)
    label(f"Up: {grid.up}", left, bottom - 30 * scale)


OVERLAYS = [(bpy.types.SpaceView3D, draw, "POST_PIXEL")]
