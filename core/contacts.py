"""Spans in which a part of the body rests on something."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np


class Kind(Enum):
    """What a part does while it is down."""

    PLANTED = "PLANTED"  # stays where it lands
    PIVOTING = "PIVOTING"  # stays down while the foot turns
    SLIDING = "SLIDING"  # stays down and keeps its path
    MOVING_FLOOR = "MOVING_FLOOR"  # goes with the floor of a walk in place


@dataclass(frozen=True)
class Contact:
    """`part` is a name such as "heel.L". Frames count from the clip's first, and `stop` is one past the last."""

    start: int
    stop: int
    part: str
    kind: Kind = Kind.PLANTED
    place: tuple[float, ...] = field(default=(0.0, 0.0, 0.0), compare=False)  # only to draw it

    def __post_init__(self) -> None:
        if self.stop <= self.start:
            raise ValueError("a contact lasts at least one frame")

    def shifted(self, frames: int) -> "Contact":
        """Moves it in time."""
        return replace(self, start=self.start + frames, stop=self.stop + frames)


def contact_mask(contacts: Iterable[Contact], frames: int, part: str, *kinds: Kind) -> np.ndarray:
    """Marks the frames on which a part is in contact; with no kinds given, any kind counts."""
    mask = np.zeros(frames, bool)
    for contact in contacts:
        if contact.part == part and (not kinds or contact.kind in kinds):
            mask[contact.start : contact.stop] = True
    return mask


def cut_contacts(contacts: Iterable[Contact], start: int, stop: int) -> tuple[Contact, ...]:
    """Keeps what lies between two frames, counted from the first of them."""
    return tuple(
        replace(contact, start=max(contact.start, start) - start, stop=min(contact.stop, stop) - start)
        for contact in contacts
        if contact.stop > start and contact.start < stop
    )


def joined_contacts(contacts: Iterable[Contact]) -> tuple[Contact, ...]:
    """Joins each contact to one like it that ends where it begins."""
    found: list[Contact] = []
    for contact in sorted(contacts, key=lambda contact: (contact.part, contact.start)):
        if found and (found[-1].part, found[-1].kind, found[-1].stop) == (contact.part, contact.kind, contact.start):
            contact = replace(found.pop(), stop=contact.stop)
        found.append(contact)
    return tuple(sorted(found, key=lambda contact: (contact.start, contact.part)))
