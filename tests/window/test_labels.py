"""A label is cut off if its line has less ink at the sidebar's default width than in a far wider one."""

import subprocess

import numpy as np
import pytest

SCREEN = 1100, 12_000


def ink(run, name):
    """How many pixels of each row belong to words."""
    words = ["convert", run["pictures"] / f"panel-{name}.png", "-depth", "8", "ppm:-"]
    _, size, _, data = subprocess.run(words, capture_output=True, check=True).stdout.split(b"\n", 3)
    red, green, blue = np.frombuffer(data, np.uint8).reshape(*map(int, size.split()[::-1]), 3).astype(int).T
    return (np.minimum(red, blue) > green + 40).sum(axis=0)


def cut_off(run, name):
    """The rows of the picture, from its top."""
    narrow, wide = ink(run, name), ink(run, f"{name}-wide")
    assert narrow.sum() > 1000 and not narrow[-100:].any(), "the panels must show, to the last"
    return np.flatnonzero(narrow != wide).tolist()


@pytest.mark.parametrize("state", ["empty", "take", "everything", "longest"])
def test_no_label_is_cut_off(run, state):
    assert cut_off(run, state) == []


def test_a_label_that_is_too_long_is_noticed(run):
    assert run["widths"][1] > run["widths"][0] + 200 and cut_off(run, "too-long")


def test_no_panel_fails_to_draw(run):
    assert not any(word in run["log"] for word in ("Traceback", "unknown operator", "property not found")), run["log"]
