"""What the artist asks of a steered character on each frame, and a run of that as text."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import MotionError

LONGEST = 600.0  # seconds


class SteeringCommand(NamedTuple):
    """`heading` is in whole degrees, left of -Y. With none, the body stands, if it can."""

    heading: int | None = None
    label: str = ""


def written(wishes: Sequence[SteeringCommand]) -> str:
    return "; ".join(
        f"{len(list(run))} {'stop' if heading is None else heading} {label}".strip()
        for (heading, label), run in itertools.groupby(wishes)
    )


def read(text: str, fps: float) -> list[SteeringCommand]:
    found = list[SteeringCommand]()
    for part in filter(str.strip, text.split(";")):
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s+(stop|-?\d{1,9})(?:\s+(.*?))?\s*", part)):
            raise MotionError(f'"{part.strip()}" is no move. Give frames, a heading or stop, and a label: "48 90 walk"')
        if len(found) + int(match[1]) > LONGEST * fps + 1:
            raise MotionError(f"A run can last {LONGEST / 60:g} minutes at most")
        found += [SteeringCommand(None if match[2] == "stop" else int(match[2]), match[3] or "")] * int(match[1])
    return found


def check_recorded(frames: int) -> None:
    if frames < 4:
        raise MotionError("Nothing was recorded. Hold a key or the left button to go, and then press Enter")
