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
from ..wording import counted
from ..work import Work
from .end_sites import with_limb_ends
from .file_take import check_size
from .joints import bridged, gap_warnings, is_gap

_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation", "scale")}
_MOTION = re.compile(r"(?im)^[^\S\n]*MOTION\s++Frames\s*+:?\s*+(\S+)\s++Frame\s*+Time\s*+:?\s*+(\S+)")
_COMMENT = re.compile(r"(?m)^[ \t]*(#|//).*")
BLOCK = 250_000  # characters that are read at once
LONGEST_HEADER = 8_000_000  # characters; 2,000 for each bone that a rig may have
SHORTEST_PERIOD, LONGEST_PERIOD = 0.0005, 10  # seconds a frame; no capture is faster or slower
USUAL_RATES = (24, 25, 30, 50, 60, 100, 120, 240)
FEWEST_DIGITS = 3  # decimals of a frame time; one with fewer is taken as exact
NTSC = 1.001  # 30 frames a second over this is 29.97
SAME_RATE = 2e-4  # as a share; well under the step to an NTSC rate
MOST_SURPLUS = 2  # values at the end of each row; three would be a joint that the hierarchy has lost
UPRIGHT = 0.98  # a cosine; the offset of a root that stands over the origin is this near an axis
LOWEST_HIPS = 0.04  # of their standing height; those of somebody who lies on the floor are twice as high
LINES_PER_YIELD = 1000  # some hundredths of a second


class Joint(NamedTuple):
    """Holds a joint's offset from its parent, and the names of its channels in lower case."""

    offset: np.ndarray
    channels: list[str]

    @property
    def kinds(self) -> set[str]:
        """Returns what its channels move: "position", "rotation" or both."""
        return {channel[1:] for channel in self.channels}


@dataclass(frozen=True, eq=False)
class Bvh:
    """Holds a file.

    `hierarchy` is in the one form that Blender's importer reads rightly; `table` is (frames, channels), and is
    not a number where the file has a gap.
    """

    hierarchy: list[str]
    joints: list[Joint]
    table: np.ndarray
    rate: float
    warnings: tuple[str, ...] = ()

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
            both = {"position": shifts, "rotation": turns}
            yield from (bridged(track) for kind, track in both.items() if kind in joint.kinds)


def read_bvh(source: str | TextIO) -> Work[Bvh]:
    """Reads a file's text, or an open file. One that is past the limits is refused before its frames are read."""
    file = io.StringIO(source, newline=None) if isinstance(source, str) else source
    text = _COMMENT.sub("", file.read(LONGEST_HEADER) + file.readline(LONGEST_HEADER))
    if not (start := re.search(r"(?im)^[^\S\n]*HIERARCHY\b", text)):
        raise MotionError("it does not start with HIERARCHY, so it is not BVH in UTF-8")
    check_size(0, bones := len(re.findall(r"(?im)(?:^|[{}])[^\S\n]*(?:ROOT|JOINT)\s", text)))
    if not (motion := _MOTION.search(text)):
        raise MotionError('it lacks the lines "MOTION", "Frames:" and "Frame Time:"')
    lines, joints = _hierarchy(text[start.end() : motion.start()], text.count("\n", 0, start.end()) + 1)
    line = text.count("\n", 0, motion.end()) + 1
    stated, period = _numbers([motion[1]], line - 1)[0], _numbers([motion[2]], line)[0]
    if not SHORTEST_PERIOD <= period <= LONGEST_PERIOD:
        raise MotionError(f"line {line} gives a frame time of {period:g} s")
    channels, text = [channel for joint in joints for channel in joint.channels], text[motion.end() :]
    check_size(stated, bones)
    rows = text.removesuffix("\n").split("\n")
    width = len(next(filter(None, map(str.split, rows)), ()))
    width = width if 0 < width - len(channels) <= MOST_SURPLUS else len(channels)
    # The stated number may be wrong, and counting words takes no memory.
    frames = (len(text.split()) + (yield from _count_words(file))) // width
    check_size(frames, bones)
    table, is_cut = yield from _table(chain(rows, file), line, width, frames)
    # Exporters often count one frame too many; more than that means the end is lost.
    if not len(table) or len(table) < stated - 1:
        raise MotionError(f"it should have {stated:g} frames, but ends after {len(table)}")
    kept = [column for column, channel in enumerate(channels) if not channel.endswith("scale")]
    warnings = []
    if len(kept) < len(channels):
        warnings.append("Left out its scale channels")
    if width > len(channels):
        warnings.append(f"Left out {counted(width - len(channels), 'surplus value')} at the end of each frame")
    if is_cut:
        warnings.append("Left out its last frame, which is cut off")
    table = table[:, kept] if len(kept) < width else table
    table[is_gap(table[..., None])] = np.nan
    rate = _rate(period, len(motion[2].replace(",", ".").partition(".")[2]))
    lines, joints = _hierarchy("\n".join(with_limb_ends(lines)), 1)
    if _counts_from_offset(root := joints[0], table):
        for column, channel in enumerate(root.channels):
            if channel.endswith("position"):
                table[:, column] += root.offset["xyz".index(channel[0])]
        warnings.append("Took the root's positions to count from its offset, since the body would be under the floor")
    return Bvh(lines, joints, table, rate, (*warnings, *gap_warnings(is_gap(table))))


def _counts_from_offset(root: Joint, table: np.ndarray) -> bool:
    """Most exporters put a position in place of the offset. Some add it, and a standing root's then stays near zero."""
    axis = int(np.argmax(root.offset))
    height, channel = root.offset[axis], f"{'xyz'[axis]}position"
    if channel not in root.channels or height <= UPRIGHT * np.linalg.norm(root.offset):
        return False
    heights = table[:, root.channels.index(channel)]
    heights = heights[np.isfinite(heights)]
    return len(heights) > 0 and max(abs(heights[0]), np.median(heights)) < LOWEST_HIPS * height


def _without_scales(channels: list[str]) -> list[str]:
    return [channel for channel in channels if not channel.lower().endswith("scale")]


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


def _numbers(words: list[str], line: int, allows_gaps: bool = False) -> np.ndarray:
    try:
        values = np.fromiter(map(float, " ".join(words).replace(",", ".").split()), float)
    except ValueError as error:
        raise MotionError(f"line {line} has {str(error).rpartition(': ')[2]} where a number should be") from None
    if not (allows_gaps or np.isfinite(values).all()):
        raise MotionError(f"line {line} has {words[int(np.isfinite(values).argmin())]!r} where a number should be")
    return values


def _hierarchy(text: str, first_line: int) -> tuple[list[str], list[Joint]]:
    lines, names, joints, offset, depth = list[str](), set[str](), list[Joint](), np.zeros(3), 0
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
                kept = _without_scales(words[1:])
                words = [str(len(kept)), *kept]
            elif keyword in "{}":
                depth += 1 if keyword == "{" else -1
            else:
                raise MotionError(f"line {number} makes no sense in a hierarchy: {line.strip()[:60]!r}")
            follows_name = bool(lines) and lines[-1].startswith(("ROOT", "JOINT", "END"))
            is_outside = depth < 0 or (depth == 0 and keyword in ("OFFSET", "CHANNELS", "END"))
            if is_outside or follows_name != (keyword == "{"):
                raise MotionError(f"its curly brackets do not pair up, near line {number}")
            lines.append(" ".join([keyword, *words]))
    if depth or not any(_without_scales(joint.channels) for joint in joints):
        raise MotionError("its curly brackets do not pair up" if depth else "its hierarchy has no channels")
    return lines, joints


def _table(lines: Iterator[str], first_line: int, channels: int, frames: int) -> Work[tuple[np.ndarray, bool]]:
    """A row for each of about so many `frames`, even if broken over several lines, and whether part of one is left."""
    values, pending = array("d"), 0
    for number, line in enumerate(lines, start=first_line):
        if (words := line.split()) and not _COMMENT.match(line):
            pending += len(words)
            if pending > channels:
                needed = f"the {channels} values that the hierarchy needs"
                raise MotionError(f"the frame that ends near line {number} does not have {needed}")
            values.frombytes(_numbers(words, number, allows_gaps=True).tobytes())
            pending %= channels
        if number % LINES_PER_YIELD == 0:
            yield len(values) / channels / (frames + 1)
    return np.frombuffer(values, count=len(values) - pending).reshape(-1, channels), pending > 0
