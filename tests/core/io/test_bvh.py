import numpy as np
import pytest
import takes

from core.errors import MotionError
from core.io.bvh import read_bvh
from core.work import finish

pytestmark = pytest.mark.quick

CLEAN = """HIERARCHY
ROOT Hips
{
  OFFSET 0 1.5 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  End Site
  {
    OFFSET 0 2 0
  }
}
MOTION
Frames: 2
Frame Time: 0.0083333
1.5 2 3 10 20 30
4 5 6 40 50 60
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("End Site", "End Hips_End"),
        ("Hips\n{\n", "Hips { "),
        ("CHANNELS", "channels"),
        (".", ","),
        (" ", "\t"),
        ("\n", "\n\n"),
        ("3 10", "3\n10"),
        ("HIERARCHY", "# A note\nHIERARCHY"),
        ("0.0083333", "0.0083"),
        ("Frames: 2", "Frames: 3"),
    ],
)
def test_other_spellings_read_the_same(old, new):
    clean, clip = takes.parse(CLEAN), takes.parse(CLEAN.replace(old, new))
    assert (
        clip.fps == 120
        and np.array_equal(clip.pose.positions, clean.pose.positions)
        and np.array_equal(clip.rotations, clean.rotations)
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("20 30", "20", "near line 15"),
        ("0 1.5 0", "0 nan 0", "line 4 has 'nan'"),
        ("20 30", "20 30 1 2 3", "near line 14"),
        ("40", "x", "line 15 has 'x'"),
        ("Frames: 2", "Frames: 9", "ends after 2"),
        ("0.0083333", "0", "frame time"),
        ("}\nMOTION", "MOTION", "brackets"),
        ("CHANNELS 6", "CHANNELS 5", "line 5"),
    ],
)
def test_faults_are_named(old, new, cause):
    with pytest.raises(MotionError, match=cause):
        finish(read_bvh(CLEAN.replace(old, new)))


@pytest.mark.parametrize(
    ("changes", "rows", "note"),
    [
        ({"50 60": "50"}, 1, "cut off"),
        ({"30\n": "30 0\n", "60\n": "60 0\n"}, 2, "1 surplus value"),
        ({"6 Xposition": "7 Xscale Xposition", "1.5 2": "1 1.5 2", "4 5": "1 4 5"}, 2, "scale channels"),
    ],
)
def test_small_faults_are_read_with_a_note(changes, rows, note):
    text, clean = CLEAN, finish(read_bvh(CLEAN))
    for old, new in changes.items():
        text = text.replace(old, new)
    bvh = finish(read_bvh(text))
    assert np.array_equal(bvh.table, clean.table[:rows]) and bvh.hierarchy == clean.hierarchy
    assert len(bvh.warnings) == 1 and note in bvh.warnings[0]


def test_gaps_are_filled_the_short_way_round():
    rows = "0 1.5 0 170 0 0\nnan nan nan nan nan nan\n2 1.5 0 -170 0 0\n"
    bvh = finish(read_bvh(CLEAN.partition("1.5 2 3")[0] + rows))
    shifts, turns = bvh.tracks()
    assert np.allclose(shifts[1], [1, 0, 0]) and np.allclose(np.abs(turns[1]), [0, 0, 0, 1])
    assert "1 frame" in bvh.warnings[0]


@pytest.mark.parametrize(("height", "read_as"), [(0.01, 1.51), (0.15, 0.15)])
def test_a_root_that_would_be_in_the_floor_counts_from_its_offset(height, read_as):
    text = CLEAN.replace("1.5 2 3", f"1.5 {height} 3").replace("4 5 6", f"4 {height} 6")
    assert finish(read_bvh(text)).table[:, 1] == pytest.approx(read_as)
