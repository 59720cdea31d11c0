"""The drawing of each scene's graph, as it was last built. Imports no numpy."""

from typing import TYPE_CHECKING, NamedTuple

from .. import cache

if TYPE_CHECKING:
    from ....core.graph.diagram import Diagram


class DrawnGraph(NamedTuple):
    """A diagram, with each take's uid, name, first frame, and own frames in one of the library's."""

    diagram: "Diagram"
    takes: list[tuple[int, str, int, float]]


SHOWN: dict[str, DrawnGraph] = cache.kept({})
