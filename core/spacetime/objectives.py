"""Which of all the motions that meet the goals is the best."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum


class Keep(Enum):
    """Names what the rest of the body holds on to."""

    ANGLES = "ANGLES"  # what is not asked to move goes along with its parent
    POSITIONS = "POSITIONS"  # hands and head stay where they were in the world
    VELOCITIES = "VELOCITIES"  # they keep their speed and direction, so a change spreads further


@dataclass(frozen=True)
class Objectives:
    """Says how an edit is shared out.

    An edit dies away within `spread` seconds. `stiffness` multiplies that of hips, spine, head, arms or legs.
    """

    spread: float = 1.0
    stiffness: Mapping[str, float] = field(default_factory=dict)
    keep: Keep = Keep.ANGLES
    keep_contacts: bool = True
    human_limits: bool = True

    def stiff(self, part: str) -> float:
        """Returns the factor on a part's stiffness."""
        return self.stiffness.get(part, 1.0)
