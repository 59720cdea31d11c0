"""Writes docs/operators.md from the operators' own tooltips: python3 tools/blender.py tools/reference.py"""

from pathlib import Path
from typing import Any

import bpy

PAGE = Path(__file__).resolve().parents[1] / "docs" / "operators.md"
OPENING = """# Operators

All are under `bpy.ops.motionwright`; see [Scripting](scripting.md). Times are in seconds, angles in radians and lengths
in scene units. `tools/reference.py` writes this page.
"""


def _default(prop: Any) -> str:
    if prop.type == "ENUM":
        return ", ".join(f"**{item}**" if item == prop.default else item for item in prop.enum_items.keys())  # noqa: SIM118
    values = prop.default_array if getattr(prop, "is_array", False) else [prop.default]
    return ", ".join(f"{value:.4g}" if isinstance(value, float) else str(value) for value in values)


def text() -> str:
    tools: Any = bpy.ops.motionwright  # type: ignore[attr-defined]
    lines = [OPENING]
    for name in sorted(dir(tools)):
        kind = getattr(tools, name).get_rna_type()
        lines.append(f"## `{name}`\n\n**{kind.name}.** {kind.description}.\n")
        if options := [prop for prop in kind.properties if prop.identifier != "rna_type" and not prop.is_hidden]:
            rows = [f"| `{prop.identifier}` | {_default(prop)} | {prop.description} |" for prop in options]
            lines.append("\n".join(["| Option | Default | Meaning |", "|---|---|---|", *rows, ""]))
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
