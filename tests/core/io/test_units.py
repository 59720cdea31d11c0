"""Guessing a file's unit from the size of its body."""

import pytest

from core.io.units import likely_unit

pytestmark = pytest.mark.quick

METRES = {"metres": 1, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "CMU units": 0.0254 / 0.45}


@pytest.mark.parametrize("unit", METRES)
@pytest.mark.parametrize("size", [0.8, 1.1])
def test_a_person_s_unit_is_found(unit, size):
    assert likely_unit(size / METRES[unit], False) == (f"from {unit}", pytest.approx(METRES[unit], rel=1e-4))


def test_a_body_that_fits_no_unit_is_brought_to_life_size():
    words, factor = likely_unit(1e6, False)
    assert words == "scaled to life size" and 0.8 < 1e6 * factor < 1.1
