"""Reads a BVH file as people have it, and says what is wrong with one that cannot be read."""

import io
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TextIO

import numpy as np

from ..errors import MotionError
from ..geometry import rotations as rot
from ..limits import MOST_BONES, most_frames
from ..work import Work

_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}
_MOTION = re.compile(r"(?im)^[^\S\n]*MOTION\s++Frames\s*+:?\s*+(\S+)\s++Frame\s*+Time\s*+:?\s*+(\S+)")
_COMMENT = re.compile(r"(?m)^[ \t]*(#|//).*")
BLOCK = 250_000  # characters that are read at once
LONGEST_HEADER = 8_000_000  # characters; 2,000 for each bone that a rig may have
SHORTEST_PERIOD, LONGEST_PERIOD = 0.0005, 10  # seconds a frame; no capture is faster or slower
USUAL_RATES = (24, 25, 30, 50, 60, 100, 120, 240)
FEWEST_DIGITS = 3  # decimals of a frame time; one with fewer is taken as exact
NTSC = 1.001  # 30 frames a second over this is 29.97
SAME_RATE = 2e-4  # as a share; well under the step to an NTSC rate
LINES_PER_YIELD = 1000  # some hundredths of a second


class Joint(NamedTuple):
    """Holds a joint's offset from its parent, and the names of its channels in lower case."""

    offset: np.ndarray
    channels: list[str]


@dataclass(frozen=True, eq=False)
class Bvh:
    """Holds a file.

    `hierarchy` is in the one form that Blender's importer reads rightly; `table` is (frames, channels).
    """

    hierarchy: list[str]
    joints: list[Joint]
    table: np.ndarray
    rate: float

    def text(self) -> str:
        """Returns the file's text."""
        rows = (" ".join(map(repr, row)) for row in self.table.tolist())
        motion = ["MOTION", f"Frames: {len(self.table)}", f"Frame Time: {1 / self.rate}", *rows]
        return "\n".join(["HIERARCHY", *self.hierarchy, *motion, ""])

    def tracks(self) -> Iterator[np.ndarray]:
        """Yields each joint's shifts from its offset (frames, 3) and rotations (frames, 4), where it has them."""
        columns = iter(self.table.T)
        for joint in self.joints:
            shifts, turns = np.zeros((len(self.table), 3)), rot.IDENTITY
            for channel, values in zip(joint.channels, columns, strict=False):
                axis = "xyz".index(channel[0])
                if channel.endswith("position"):
                    shifts[:, axis] = values - joint.offset[axis]
                else:
                    turns = rot.multiply(turns, rot.about(np.eye(3)[axis], np.radians(values)))
            kinds = {channel[1:] for channel in joint.channels}
            yield from (track for kind, track in (("position", shifts), ("rotation", turns)) if kind in kinds)


def read_bvh(source: str | TextIO) -> Work[Bvh]:
    """Reads a file's text, or an open file. One that is past the limits is refused before its frames are read."""
    file = io.StringIO(source, newline=None) if isinstance(source, str) else source
    text = _COMMENT.sub("", file.read(LONGEST_HEADER) + file.readline(LONGEST_HEADER))
    if not (start := re.search(r"(?im)^[^\S\n]*HIERARCHY\b", text)):
        raise MotionError("it does not start with HIERARCHY, so it is not BVH in UTF-8")
    if (bones := len(re.findall(r"(?im)(?:^|[{}])[^\S\n]*(?:ROOT|JOINT)\s", text))) > MOST_BONES:
        raise MotionError(f"it has more than the {MOST_BONES:,} bones that a rig may have")
    if not (motion := _MOTION.search(text)):
        raise MotionError('it lacks the lines "MOTION", "Frames:" and "Frame Time:"')
    lines, joints = _hierarchy(text[start.end() : motion.start()], text.count("\n", 0, start.end()) + 1)
    line = text.count("\n", 0, motion.end()) + 1
    stated, period = _numbers([motion[1]], line - 1)[0], _numbers([motion[2]], line)[0]
    if not SHORTEST_PERIOD <= period <= LONGEST_PERIOD:
        raise MotionError(f"line {line} gives a frame time of {period:g} s")
    channels, text = sum(len(joint.channels) for joint in joints), text[motion.end() :]
    _check_length(stated, bones)
    # The stated number may be wrong, and counting words takes no memory.
    frames = (len(text.split()) + (yield from _count_words(file))) // channels
    _check_length(frames, bones)
    table = yield from _table(chain(text.removesuffix("\n").split("\n"), file), line, channels, frames)
    # Exporters often count one frame too many; more than that means the end is lost.
    if not len(table) or len(table) < stated - 1:
        raise MotionError(f"it should have {stated:g} frames, but ends after {len(table)}")
    return Bvh(lines, joints, table, _rate(period, len(motion[2].replace(",", ".").partition(".")[2])))


def _check_length(frames: float, bones: int) -> None:
    if frames > (most := most_frames(bones + 1)):
        raise MotionError(
            f"it has {frames:,.0f} frames, and the limit for {bones:,} bones is {most:,}. Split it into shorter files"
        )


def _count_words(file: TextIO) -> Work[int]:
    """Of the rest of a file, which is left where it was."""
    place, count = file.tell(), 0
    while block := file.read(BLOCK) + file.readline(BLOCK):
        count += len(block.split())
        yield 0
    file.seek(place)
    return count


def _rate(period: float, digits: int) -> float:
    """A frame time is printed with few digits: 0.0083 is 120 a second."""
    for usual in USUAL_RATES:
        if digits >= FEWEST_DIGITS and abs(1 / usual - period) < 10.0**-digits:
            return float(usual)
    rate = 1 / period
    nearest = min((round(rate), round(rate * NTSC) / NTSC), key=lambda option: abs(option - rate))
    return float(nearest if abs(nearest / rate - 1) < SAME_RATE else rate)


def _numbers(words: list[str], line: int) -> np.ndarray:
    try:
        values = np.fromiter(map(float, " ".join(words).replace(",", ".").split()), float)
    except ValueError as error:
        raise MotionError(f"line {line} has {str(error).rpartition(': ')[2]} where a number should be") from None
    if not np.isfinite(values).all():
        raise MotionError(f"line {line} has {words[int(np.isfinite(values).argmin())]!r} where a number should be")
    return values


def _hierarchy(text: str, first_line: int) -> tuple[list[str], list[Joint]]:
    lines, names, joints, offset, depth = [], set[str](), list[Joint](), np.zeros(3), 0
    for number, line in enumerate(text.split("\n"), start=first_line):
        if not line.strip():
            continue
        for keyword, *words in filter(None, map(str.split, re.split(r"([{}]|(?i:\b(?=OFFSET\s|CHANNELS\s)))", line))):
            keyword, channels = keyword.upper(), [word.lower() for word in words[1:]]
            if keyword in ("ROOT", "JOINT") and words:
                name = "_".join(words)
                while name in names:  # Blender would merge the two
                    name += "_"
                names.add(name)
                words = [name]
            elif keyword == "END":
                words = ["Site"]
            elif keyword == "OFFSET" and len(words) == 3:
                offset = _numbers(words, number)
                words = [repr(value) for value in offset.tolist()]
            elif keyword == "CHANNELS" and words[:1] == [str(len(channels))] and _CHANNELS.issuperset(channels):
                joints.append(Joint(offset, channels))
            elif keyword in "{}":
                depth += 1 if keyword == "{" else -1
            else:
                raise MotionError(f"line {number} makes no sense in a hierarchy: {line.strip()[:60]!r}")
            lines.append(" ".join([keyword, *words]))
    if depth or not any(joint.channels for joint in joints):
        raise MotionError("its curly brackets do not pair up" if depth else "its hierarchy has no channels")
    return lines, joints


def _table(lines: Iterator[str], first_line: int, channels: int, frames: int) -> Work[np.ndarray]:
    """A row for each of about so many `frames`, even where the file breaks a frame over several lines."""
    values, pending = array("d"), 0
    for number, line in enumerate(lines, start=first_line):
        if (words := line.split()) and not _COMMENT.match(line):
            pending += len(words)
            if pending > channels:
                needed = f"the {channels} values that the hierarchy needs"
                raise MotionError(f"the frame that ends near line {number} does not have {needed}")
            values.frombytes(_numbers(words, number).tobytes())
            pending %= channels
        if number % LINES_PER_YIELD == 0:
            yield len(values) / channels / (frames + 1)
    if pending:
        raise MotionError(f"its last frame has {pending} values, and the hierarchy needs {channels}")
    return np.frombuffer(values).reshape(-1, channels)
