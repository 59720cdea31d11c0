"""A control rig as data. The kinds that are known by name are the JSON files beside this module."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Control:
    """Describes a bone that gets keys. It moves rigidly with one joint or, given three, with the plane of their limb.

    If it has a `switch`, it acts only in that `mode`.
    """

    bone: str
    follows: list[str]
    switch: str = ""
    mode: str = ""


@dataclass(frozen=True)
class Description:
    """Describes a control rig. `joints` gives each bone of the body its parent in the body, not in the rig.

    `twins` are bones that the rig keeps in the place of a joint, and `mechanism` those that must never get keys.
    `switches` has, for each data path, its value in each mode. `roles` names the joints that shape cannot tell.
    `turned_by` has the joints whose own bones do not point along the body, each with the control that does.
    """

    joints: dict[str, str | None]
    controls: list[Control]
    mechanism: set[str]
    twins: dict[str, str] = field(default_factory=dict)
    switches: dict[str, dict[str, float]] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    turned_by: dict[str, str] = field(default_factory=dict)


@cache
def _kinds() -> list[list[dict[str, Any]]]:
    """Each file is read once for each side of the body."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.json"))]
    return [[json.loads(text.replace("{side}", side)) for side in json.loads(text)["sides"]] for text in texts]


def known_description(names: set[str]) -> Description | None:
    """Describes the first kind whose needed bones are all there, without whatever else the rig lacks."""
    sides = next((kind for kind in _kinds() if all(names.issuperset(side["needs"]) for side in kind)), None)
    if sides is None:
        return None
    listed, switches, roles, turned_by = (
        {k: v for side in sides for k, v in side.get(key, {}).items()}
        for key in ("joints", "switches", "roles", "turned_by")
    )

    def present(joint: str | None) -> str | None:
        return joint if joint is None or joint in names else present(listed[joint])

    joints = {joint: present(parent) for joint, parent in listed.items() if joint in names}
    controls = {entry["bone"]: Control(**entry) for side in sides for entry in side["controls"]}
    theirs, ours = sides[0]["twin_prefixes"]
    twins = {ours + joint.removeprefix(theirs): joint for joint in joints}
    return Description(
        joints,
        [control for control in controls.values() if control.bone in names and joints.keys() >= set(control.follows)],
        {name for name in names if name.startswith(tuple(sides[0]["mechanism_prefixes"]))},
        {twin: joint for twin, joint in twins.items() if twin in names},
        switches,
        {role: joint for role, joint in roles.items() if joint in joints},
        {joint: control for joint, control in turned_by.items() if {joint, control} <= names},
    )
