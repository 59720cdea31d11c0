"""The distance grid that the viewport shows. It is a cache, and is never saved."""

from dataclasses import dataclass
from typing import Any

from .. import cache


@dataclass
class Grid:
    """`pixels` are RGBA rows. `path` and `matches` are places on it, from 0 to 1."""

    pixels: Any
    path: list[tuple[float, float]]
    matches: list[tuple[float, float]]
    across: str
    up: str
    verdict: str
    texture: Any = None


SHOWN: list[Grid] = cache.kept([])
