"""A BVH file past the limits is refused before its frames are read."""

import io

import numpy as np
import pytest

from core import limits
from core.errors import MotionError
from core.io import bvh
from core.work import finish


def text_of(bones, stated, rows):
    joint = "JOINT j{}\n{{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\n}}\n"
    joints = "".join(map(joint.format, range(bones - 1)))
    motion = "".join(f"{row} " * bones + "\n" for row in range(rows))
    return (
        f"HIERARCHY\nROOT a\n{{\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\n{joints}}}\n"
        f"MOTION\nFrames: {stated}\nFrame Time: 0.04\n{motion}"
    )


@pytest.mark.parametrize(
    ("bones", "stated", "cause"),
    [(100, 205_000, "limit for 100 bones is 198,019"), (2, 1_000_001, "1,000,000"), (4001, 2, "4,000 bones")],
)
def test_the_header_is_enough_to_refuse(bones, stated, cause):
    with pytest.raises(MotionError, match=cause):
        finish(bvh.read_bvh(text_of(bones, stated, 2)))


@pytest.mark.parametrize("header", [400, 10_000])
def test_frames_are_counted_if_the_header_understates_them(monkeypatch, header):
    monkeypatch.setattr(limits, "MOST_POSES", 400)
    monkeypatch.setattr(bvh, "LONGEST_HEADER", header)
    monkeypatch.setattr(bvh, "BLOCK", 50)
    table = finish(bvh.read_bvh(io.StringIO(text_of(3, 1, 100)))).table
    assert np.array_equal(table, np.arange(100)[:, None].repeat(3, axis=1))
    with pytest.raises(MotionError, match="line 118 has 'x'"):
        finish(bvh.read_bvh(text_of(3, 1, 100).replace("98 98", "98 x")))
    monkeypatch.setattr(bvh, "_table", None)
    with pytest.raises(MotionError, match="101 frames"):
        finish(bvh.read_bvh(text_of(3, 1, 101)))


@pytest.mark.parametrize(
    "start", ["", "HIERARCHY", "HIERARCHY\nMOTION Frames", "HIERARCHY\nMOTION Frames 1 Frame Time"]
)
@pytest.mark.parametrize("blank", ["\n", " ", " \r\n"])
def test_blank_lines_are_refused(start, blank):
    """So many that a search which went back over them would take hours."""
    with pytest.raises(MotionError, match=r"HIERARCHY|MOTION"):
        finish(bvh.read_bvh(start + blank * 1_000_000))
