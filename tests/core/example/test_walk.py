"""The walk that the example and many tests are made from."""

import numpy as np
import pytest
from strolls import pace, turn

from core.adapt.bodies import body_of
from core.example.figures import PERSON, skeleton_of
from core.example.walk import walk
from core.feet.checking import find_pops

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("fps", [24, 120])
def test_it_is_a_smooth_walk_that_turns_either_way(fps):
    one, straight, other = (walk(skeleton_of(PERSON), 4, fps, turning) for turning in (0.2, 0, -0.2))
    body = body_of(straight)
    assert len(straight) == 4 * fps + 1 and 0.8 < pace(straight, body) < 1.8 and not find_pops(straight, body)
    # The hips swing with each step, so even a straight walk ends on another heading.
    turns = [turn(clip, body) - turn(straight, body) for clip in (one, other)]
    assert turns == pytest.approx(np.degrees([0.8, -0.8]), abs=3)
