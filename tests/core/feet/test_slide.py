"""Slide is how far a planted foot strays."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given
from hypothesis import strategies as st

from core.clip import Clip
from core.contacts import Contact
from core.feet.checking import measure_slide
from core.geometry import rotations as rot
from core.geometry.vectors import UP

pytestmark = pytest.mark.quick

FRAMES, FPS = 600, 120
SECONDS = np.arange(FRAMES) / FPS


def slide_of(along, bearing=0.0, turns=None):
    """In metres, of a person who stands, and is shifted this far along a bearing on each frame."""
    walk, body = takes.walking()
    contacts = tuple(Contact(0, FRAMES, part) for foot in body.feet for part in (foot.heel_part, foot.ball_part))
    clip = replace(Clip.at_rest(walk.skeleton, FRAMES, FPS), contacts=contacts)
    shifts = along[:, None] * [np.cos(bearing), np.sin(bearing), 0]
    return measure_slide(clip.moved(body.root_bone, shifts, turns), body).worst.amount * body.size


@given(st.floats(2, 20), st.floats(0, 6))
def test_a_tremble_does_not_add_up(hertz, bearing):
    phase = 2 * np.pi * hertz * SECONDS
    assert slide_of(0.0003 * np.sin(phase), bearing, rot.about(UP, 0.001 * np.cos(phase))) < 0.001


@given(st.floats(0.002, 0.2), st.floats(0, 6))
def test_a_slide_counts_in_full_even_if_the_foot_comes_back(distance, bearing):
    for share in (np.linspace(0, 1, FRAMES), np.sin(np.linspace(0, np.pi, FRAMES))):
        assert slide_of(distance * share, bearing) == pytest.approx(distance, rel=0.005)
