"""Real takes and characters. They are not part of the project, so tests that need them skip, except in CI."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("MOTIONWRIGHT_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


def path(name):
    if not FOLDER.is_dir():
        message = f"there is no test data in {FOLDER}; set MOTIONWRIGHT_DATA"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    return FOLDER / name
