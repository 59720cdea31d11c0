"""A name means one thing."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.quick

ROOT = Path(__file__).parents[3]


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in (path for folder in ("core", "operators", "panels") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(ROOT)))
    assert "Clip" in homes
    assert not {name: paths for name, paths in homes.items() if len(paths) > 1}
