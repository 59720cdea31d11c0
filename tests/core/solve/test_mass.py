import numpy as np
import pytest
import takes

from core.solve.mass import GRAVITY, centre_of_mass


def test_a_person_s_weight_lies_just_above_the_hips():
    clip, body = takes.walking()
    above = centre_of_mass(clip, body) - clip.pose.positions[:, body.anatomy.hips]
    assert np.abs(above[:, :2]).max() < 0.05 and np.abs(above[:, 2]).max() < 0.1


@pytest.mark.parametrize("name", ["16_01", "16_03", "16_05"])
def test_in_a_real_jump_it_falls_as_gravity_has_it(name):
    clip, body = takes.real(f"cmu/{name}.bvh")
    heights = centre_of_mass(clip, body)[1:, 2] * 0.056444
    frames = np.arange(-14, 15)
    curve = np.polyfit(frames / clip.fps, heights[heights.argmax() + frames], 2)
    assert -2 * curve[0] == pytest.approx(GRAVITY, rel=0.12)
