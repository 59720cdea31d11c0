"""The drawing of each scene's graph, as it was last built. Imports no numpy."""

from typing import TYPE_CHECKING, NamedTuple

from .. import cache

if TYPE_CHECKING:
    from ....core.graph.diagram import Diagram


class DrawnGraph(NamedTuple):
    """For each take: its uid, its name, its first frame, and its own frames in one of the library's."""

    diagram: "Diagram"
    takes: list[tuple[int, str, int, float]]


SHOWN: dict[str, DrawnGraph] = cache.kept({})
