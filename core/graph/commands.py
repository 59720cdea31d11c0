"""What the artist asks of a steered character on each frame, and a run of that as text."""

import itertools
import re
from collections.abc import Sequence
from math import radians
from typing import NamedTuple

from ..errors import MotionError
from .nodes import wrapped

LONGEST = 600.0  # seconds
FEWEST_FRAMES = 4  # of new motion, since less cannot be planted


class SteeringCommand(NamedTuple):
    """What is asked on one frame.

    `heading` is in whole degrees, left of -Y. With none, the body stands, if it can.
    """

    heading: int | None = None
    label: str = ""

    def heading_error(self, facing: float) -> float:
        """Returns the radians that a body must turn left, from a facing that is an angle from X."""
        return 0.0 if self.heading is None else float(wrapped(radians(self.heading - 90) - facing))


def written(commands: Sequence[SteeringCommand]) -> str:
    """Writes a command for each frame as text, such as "48 0 walk; 40 stop"."""
    return "; ".join(
        f"{len(list(run))} {'stop' if heading is None else heading} {label}".strip()
        for (heading, label), run in itertools.groupby(commands)
    )


def read(text: str, fps: float) -> list[SteeringCommand]:
    """Parses the text of a run into a command for each frame."""
    found = list[SteeringCommand]()
    for part in filter(str.strip, text.split(";")):
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s+(stop|-?\d{1,9})(?:\s+(.*?))?\s*", part)):
            raise MotionError(f'"{part.strip()}" is no move. Give frames, a heading or stop, and a label: "48 90 walk"')
        if len(found) + int(match[1]) > LONGEST * fps + 1:
            raise MotionError(f"A run can last {LONGEST / 60:g} minutes at most")
        found += [SteeringCommand(None if match[2] == "stop" else int(match[2]), match[3] or "")] * int(match[1])
    return found


def check_recorded(frames: int) -> None:
    """Refuses a recording that is too short to use."""
    if frames < FEWEST_FRAMES:
        raise MotionError("Nothing was recorded. Hold a key or the left button to go, and then press Enter")
