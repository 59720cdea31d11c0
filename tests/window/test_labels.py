"""A label is cut off if its line has less ink at the sidebar's default width than in a far wider one."""

import subprocess

import numpy as np
import pytest

SCREEN = 830, 14_400
LINE = 16  # pixels


@pytest.mark.parametrize("state", ["empty", "take", "everything"])
def test_no_label_is_cut_off_but_the_last_which_is_meant_to_be(run, state):
    words = ["convert", run["pictures"] / f"panel-{state}.png", "-depth", "8", "ppm:-"]
    _, size, _, data = subprocess.run(words, capture_output=True, check=True).stdout.split(b"\n", 3)
    red, green, blue = np.frombuffer(data, np.uint8).reshape(*map(int, size.split()[::-1]), 3).T
    is_ink = np.minimum(red, blue) > green.astype(np.int16) + 40
    narrow, wide = (is_ink[left:right].sum(axis=0) for left, right in run["columns"])
    # A lost letter changes many rows, and the soft edge of an icon one.
    rows, last = np.flatnonzero(np.convolve(narrow != wide, np.ones(5), "same") >= 3), np.flatnonzero(wide)[-1]
    assert len(rows) and last < len(wide) - 100, "the panels must show, to the last"
    assert rows[rows < last - LINE].tolist() == [], "rows of the picture, from its top"


def test_no_panel_fails_to_draw(run):
    assert not any(word in run["log"] for word in ("Traceback", "unknown operator", "property not found")), run["log"]
