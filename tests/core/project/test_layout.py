"""Tests are found where the source is."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.quick
def test_each_folder_of_core_has_a_quick_test_in_a_folder_of_its_name():
    folders = {path.parent.name for path in ROOT.glob("core/*/__init__.py")}
    tests = ROOT.glob("tests/core/*/test_*.py")
    covered = {path.parent.name for path in tests if "pytest.mark.quick" in path.read_text(encoding="utf-8")}
    assert folders and not folders - covered
