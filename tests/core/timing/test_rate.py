"""Guessing the frame rate from the motion."""

from dataclasses import replace

import pytest
import takes

from core.timing.rate import likely_rate
from core.timing.resampling import at_rate

pytestmark = pytest.mark.quick


def test_a_wrong_frame_rate_is_noticed():
    clip, body = takes.real("cmu/02_01.bvh")
    assert likely_rate(clip, body) == likely_rate(replace(clip, fps=24), body) == 120
    assert likely_rate(at_rate(clip, 24), body) == 24
