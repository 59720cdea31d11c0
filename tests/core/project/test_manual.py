"""The manual's links and pictures."""

import pkgutil
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.quick

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_every_link_leads_somewhere_and_everything_is_linked():
    links = {
        (page.parent / link).resolve()
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [link for link in links if not link.exists()] == []
    assert [path for path in (*PAGES[1:], *(ROOT / "docs" / "images").iterdir()) if path.resolve() not in links] == []


def test_every_name_in_the_table_of_the_core_exists():
    rows = [
        line for line in (ROOT / "docs" / "core.md").read_text(encoding="utf-8").splitlines() if line.startswith("|")
    ]
    names = re.findall(r"`([\w.]+)`", " ".join(rows[2:]))
    assert len(names) > 30
    for name in names:
        # A bare name is in the module of the name before it.
        if "." in name:
            module = f"core.{name.rpartition('.')[0]}"
        assert pkgutil.resolve_name(f"{module}.{name.rpartition('.')[2]}"), name
