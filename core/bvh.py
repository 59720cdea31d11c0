"""Checks a BVH file, and rewrites it in the one form that Blender's importer reads rightly."""

import re

import numpy as np

from .errors import MotionError

_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}
_MOTION = re.compile(r"(?im)^\s*MOTION\s+Frames\s*:?\s*(\S+)\s+Frame\s*Time\s*:?\s*(\S+)")


def tidy_bvh(text: str) -> tuple[str, float]:
    """The tidy text, and its frames a second."""
    text = re.sub(r"(?m)^[ \t]*(#|//).*", "", text)
    if not (start := re.search(r"(?im)^\s*HIERARCHY\b", text)):
        raise MotionError("it does not start with HIERARCHY, so it is not BVH in UTF-8")
    if not (motion := _MOTION.search(text)):
        raise MotionError('it lacks the lines "MOTION", "Frames:" and "Frame Time:"')
    lines, channels = _hierarchy(text[start.end() : motion.start()], text.count("\n", 0, start.end()) + 1)
    line = text.count("\n", 0, motion.end()) + 1
    stated, period = _numbers([motion[1]], line - 1)[0], _numbers([motion[2]], line)[0]
    if not 0.0005 <= period <= 10:
        raise MotionError(f"line {line} gives a frame time of {period:g} s")
    rows = _rows(text[motion.end() :], line, channels)
    # Exporters often count one frame too many; more than that means the end is lost.
    if not rows or len(rows) < stated - 1:
        raise MotionError(f"it should have {stated:g} frames, but ends after {len(rows)}")
    rate = 1 / period
    nearest = min((round(rate), round(rate * 1.001) / 1.001), key=lambda option: abs(option - rate))
    # A frame time is printed with few digits: 0.0083 is 120 a second.
    digits = len(motion[2].replace(",", ".").partition(".")[2])
    whole = [
        option for option in (24, 25, 30, 50, 60, 100, 120, 240) if abs(1 / option - period) < 10.0**-digits <= 1e-3
    ]
    rate = whole[0] if whole else nearest if abs(nearest / rate - 1) < 2e-4 else rate
    return "\n".join(
        ["HIERARCHY", *lines, "MOTION", f"Frames: {len(rows)}", f"Frame Time: {period}", *rows, ""]
    ), float(rate)


def _numbers(words: list[str], line: int) -> np.ndarray:
    try:
        values = np.fromiter(map(float, " ".join(words).replace(",", ".").split()), float)
    except ValueError as error:
        raise MotionError(f"line {line} has {str(error).rpartition(': ')[2]} where a number should be") from None
    if not np.isfinite(values).all():
        raise MotionError(f"line {line} has {words[int(np.isfinite(values).argmin())]!r} where a number should be")
    return values


def _hierarchy(text: str, first_line: int) -> tuple[list[str], int]:
    lines, names, channels, depth = [], set[str](), 0, 0
    for number, line in enumerate(text.split("\n"), start=first_line):
        for keyword, *words in filter(None, map(str.split, re.split(r"([{}]|(?i:\b(?=OFFSET\s|CHANNELS\s)))", line))):
            keyword = keyword.upper()
            if keyword in ("ROOT", "JOINT") and words:
                name = "_".join(words)
                while name in names:  # Blender would merge the two
                    name += "_"
                names.add(name)
                words = [name]
            elif keyword == "END":
                words = ["Site"]
            elif keyword == "OFFSET" and len(words) == 3:
                words = [repr(value) for value in _numbers(words, number).tolist()]
            elif (
                keyword == "CHANNELS"
                and words[:1] == [str(len(words) - 1)]
                and {word.lower() for word in words[1:]} <= _CHANNELS
            ):
                channels += len(words) - 1
            elif keyword in "{}":
                depth += 1 if keyword == "{" else -1
            else:
                raise MotionError(f"line {number} makes no sense in a hierarchy: {line.strip()[:60]!r}")
            lines.append(" ".join([keyword, *words]))
    if depth or not channels:
        raise MotionError("its curly brackets do not pair up" if depth else "its hierarchy has no channels")
    return lines, channels


def _rows(text: str, first_line: int, channels: int) -> list[str]:
    """One for each frame, even where the file breaks a frame over several lines."""
    rows, pending, number = [], list[str](), first_line
    for number, line in enumerate(text.split("\n"), start=first_line):
        words = line.split()
        _numbers(words, number)
        pending += words
        if len(pending) > channels:
            raise MotionError(
                f"the frame that ends near line {number} does not have the {channels} values that the hierarchy needs"
            )
        if len(pending) == channels:
            rows.append(" ".join(pending).replace(",", "."))
            pending = []
    if pending:
        raise MotionError(f"its last frame has {len(pending)} values, and the hierarchy needs {channels}")
    return rows
