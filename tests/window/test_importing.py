import pytest


def test_escape_cancels_an_import(run):
    assert run["escape_restores"] and "Traceback" not in run["log"], run["log"]


def test_an_import_runs_to_its_end(run):
    assert run["seconds"] == pytest.approx(40_000 / 24, abs=1)


def test_a_dropped_file_becomes_the_source(run):
    assert run["source_after_drop"] == "dropped"
