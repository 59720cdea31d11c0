"""The manual agrees with the add-on."""

import re
from pathlib import Path

import bpy
import pytest
import stage

from tools import reference

SCRIPTS = {
    page.stem: scripts
    for page in sorted((Path(__file__).parents[3] / "docs").glob("*.md"))
    if (scripts := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", SCRIPTS)
def test_the_manual_s_scripts_run(page):
    for script in SCRIPTS[page]:
        exec(script.replace("from motionwright.", f"from {stage.MODULE}."), {})
    assert page == "core" or stage.action(bpy.context.active_object).motionwright.version


def test_the_list_of_operators_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.text(), "run tools/reference.py"
