"""A turning family as the source of Follow Path's and steering's motion."""

from typing import Any

from ...core.family.gaits import Gait
from ...core.work import Work, stage
from ..bridge import families
from ..bridge.takes import Take

MARGIN = 0.4  # seconds around each match, so that even one of a single stride has room to loop


def opened(obj: Any, name: str) -> Work[tuple[Take, Gait]]:
    host, item = (yield from stage(families.Host.open(obj), 0, 0.1)), families.find_item(name)
    found = yield from stage(families.open_family(host, item, item.examples, MARGIN), 0.1, 0.7)
    return host.take, (yield from stage(Gait.of(found.family), 0.7, 1))
