"""Finding contacts and planting feet."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st

from core.contacts import Kind
from core.feet.checking import measure_slide
from core.feet.detection import with_contacts
from core.feet.planting import plant
from core.work import finish

pytestmark = pytest.mark.quick


@settings(max_examples=12)
@given(
    scale=st.sampled_from([0.01, 1, 100]),
    fps=st.sampled_from([24, 30, 120]),
    noise=st.floats(0, 0.3),
    skate=st.floats(0.85, 1.15),
)
def test_steps_are_found_and_planted_at_any_scale_and_rate(scale, fps, noise, skate):
    clip = takes.noisy(takes.walking(4, fps)[0], noise)
    skeleton = replace(clip.skeleton, offsets=clip.skeleton.offsets * scale, tails=clip.skeleton.tails * scale)
    offsets = clip.offsets * scale
    offsets[:, 1, :2] *= skate
    clip = replace(clip, skeleton=skeleton, offsets=offsets)
    body = takes.body_of(clip)
    planted = finish(plant(with_contacts(clip, body), body))
    slide = measure_slide(planted, body)
    assert 7 <= slide.steps <= 10 and slide.mean < 0.001
    assert np.allclose(planted.offsets[:, 2:], clip.offsets[:, 2:]), "nothing stretches"


def test_a_slide_on_purpose_still_slides():
    clip, body = takes.walking()
    still = clip.poses(np.full(180, 12))
    glide = np.clip(np.arange(180) - 60, 0, 60)[:, None] * [0, -0.02, 0]
    clip = with_contacts(still.moved(1, glide), body)
    assert Kind.SLIDING in {contact.kind for contact in clip.contacts}
    assert takes.distances(finish(plant(clip, body)), clip).max() < 0.1
