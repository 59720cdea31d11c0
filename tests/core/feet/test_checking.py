"""Sinking and pops are found where they are. Many other tests rely on these measures to find nothing."""

import numpy as np
import pytest
import takes

from core.feet.checking import find_pops, measure_sinking
from core.feet.detection import with_contacts
from core.feet.ground import estimate_ground
from core.feet.planting import plant
from core.work import finish

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def walk():
    clip, body = takes.walking()
    return finish(plant(with_contacts(clip, body), body)), body


def test_sinking_is_measured_in_full(walk):
    clip, body = walk
    ground = estimate_ground(clip, body)
    dip = 0.04 * np.exp(-(((np.arange(len(clip)) - 100) / 20) ** 2))
    fault = measure_sinking(clip.moved(body.root_bone, np.outer(dip, [0, 0, -1])), body, ground)
    assert measure_sinking(clip, body, ground).amount < 0.002
    assert fault.amount * body.size == pytest.approx(0.04, abs=0.004) and abs(fault.frame - clip.start - 100) < 8


def test_a_pop_is_found_on_its_frame(walk):
    clip, body = walk
    shifts = np.zeros((len(clip), 3))
    shifts[100, 0] = 0.08
    assert not find_pops(clip, body)
    assert [pop.frame - clip.start for pop in find_pops(clip.moved(body.root_bone, shifts), body)] == [100]
