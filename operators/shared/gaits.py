"""A turning family as the source of Follow Path's and steering's motion."""

from typing import Any

from ...core.family.gaits import Gait
from ...core.work import Work, stage
from ..bridge.library import families
from ..bridge.takes.takes import Take


def opened(obj: Any, name: str) -> Work[tuple[Take, Gait]]:
    host, item = (yield from stage(families.TargetRig.open(obj), 0, 0.1)), families.find_item(name)
    found = yield from stage(families.open_family(host, item, item.examples, families.MARGIN), 0.1, 0.7)
    return host.take, (yield from stage(Gait.of(found.family), 0.7, 1))
