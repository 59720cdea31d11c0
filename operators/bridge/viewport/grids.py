"""The distance grid that the viewport shows. It is a cache, and is never saved."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import cache

if TYPE_CHECKING:
    import numpy as np
    from gpu.types import GPUTexture


@dataclass
class Grid:
    """Holds a grid to draw. `pixels` are RGBA rows; `path` and `matches` are places on it, from 0 to 1."""

    pixels: "np.ndarray"
    path: list[tuple[float, float]]
    matches: list[tuple[float, float]]
    across: str
    up: str
    verdict: str
    texture: "GPUTexture | None" = None


SHOWN: list[Grid] = cache.kept([])
