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
        ("50 60", "50", "last frame has 5"),
        ("20 30", "20", "near line 15"),
        ("40", "nan", "line 15 has 'nan'"),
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
