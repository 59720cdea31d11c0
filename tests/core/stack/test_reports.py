"""What the artist is told of planted feet."""

import numpy as np
import pytest
import takes

from core.feet.detection import with_contacts
from core.feet.planting import plant
from core.stack.reports import planting_report
from core.work import finish

pytestmark = pytest.mark.quick


def test_a_foot_that_still_slides_is_named_and_a_planted_one_is_not():
    clip, body = takes.walking()
    planted = finish(plant(with_contacts(clip, body), body))
    skating = planted.moved(body.root_bone, np.outer(np.linspace(0, 0.4, len(clip)), [1, 0, 0]))
    good, bad = planting_report(planted, body), planting_report(skating, body)
    assert not good.warnings and good.figures["mean_slide_mm"] < 1
    assert "still slides" in bad.warnings[0] and bad.figures["mean_slide_mm"] > 30
