"""The manual's links and pictures."""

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
