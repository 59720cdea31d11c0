"""The scripts that reach into the add-on from outside."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
SCRIPTS = [ROOT / "tools" / "demo_scene.py", *ROOT.glob("tools/*pictures.py"), *ROOT.glob("benchmarks/[a-z]*.py")]


@pytest.mark.parametrize("name", sorted(f"{path.parent.name}.{path.stem}" for path in SCRIPTS))
def test_a_script_finds_the_modules_that_it_uses(name):
    assert importlib.import_module(name).__doc__
