"""Finding a cycle and closing it."""

import pytest
import takes
from strolls import cmu, jerk, stroll

from core.blend.loops import close_loop, find_cycle
from core.blend.source import Source
from core.errors import MotionError
from core.feet.checking import measure_slide
from core.work import finish

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("source", [stroll, lambda: stroll(0.6), lambda: cmu("16_35"), lambda: cmu("14_37")])
def test_a_loop_closes_in_pose_and_pace(source):
    source = source()
    loop, body = finish(close_loop(source, *find_cycle(source)).planted()), source.body
    assert takes.distances(loop.move.applied(loop.clip, loop.bone).cut(0, 1), loop.clip.poses([-1])).max() < 1e-9
    many, period = loop.repeated(3), len(loop.clip) - 1
    assert len(many) == 3 * period + 1 and measure_slide(many.cut(period // 2, period * 3 // 2), body).mean < 0.001
    assert jerk(many.cut(period - 2, period + 3)) <= 1.2 * jerk(loop.clip)
    still = loop.in_place().repeated(2)
    assert takes.distances(still.poses([0]), still.poses([-1])).max() < 1e-9


def test_a_take_without_a_cycle_says_so():
    with pytest.raises(MotionError, match="no cycle"):
        find_cycle(Source(stroll().clip.cut(0, 22), stroll().body))
    with pytest.raises(MotionError, match="no cycle"):
        find_cycle(cmu("16_57"))


def test_a_sprint_that_gathers_speed_has_a_cycle():
    first, last = find_cycle(Source(*takes.real("cmu/16_56.bvh")))
    assert 0.55 < (last - first) / 120 < 0.8
