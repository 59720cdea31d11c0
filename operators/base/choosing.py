"""How operators name other takes, and the frames that match."""

import re
from typing import Any

import bpy
from bpy.props import StringProperty

from ...core.errors import MotionError
from .forms import FormOperator


def _actions(_operator: Any, _context: Any, _text: str) -> list[str]:
    return [action.name for action in bpy.data.actions if not action.name.startswith(".")]


def action_name(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, search=_actions, options={"SKIP_SAVE"})


def curve_name(description: str) -> Any:
    def curves(_operator: Any, context: Any, _text: str) -> list[str]:
        return [obj.name for obj in context.scene.objects if obj.type in ("CURVE", "GPENCIL", "GREASEPENCIL")]

    return StringProperty(name="Curve", description=description, search=curves)


def matches_text() -> Any:
    return StringProperty(
        name="Matches",
        description='Frames that must meet, the rig\'s own first: "12=30, 80=95". The rest is matched for you',
        options={"SKIP_SAVE"},
    )


def chosen_takes(context: Any, name: str, matches: str, only_active: bool = False) -> list[tuple[Any, list]]:
    """Actions with their matching frames: the one named, or else those of the Blend list."""
    from ..bridge.takes.other_takes import find_action

    if name:
        found = [re.fullmatch(r"\s*(-?\d+)\s*=\s*(-?\d+)\s*", entry) for entry in matches.split(",") if entry.strip()]
        if not all(found):
            raise MotionError(f'"{matches}" is not a list of matching frames such as "12=30, 80=95"')
        return [(find_action(name), [(int(match[1]), int(match[2])) for match in found if match])]
    settings = context.scene.motionwright.blend
    items = [item for item in ([settings.active] if only_active else settings.takes) if item and item.action]
    if not items:
        raise MotionError("Choose another take, in the Blend list")
    return [(item.action, [(pair.frame, pair.other_frame) for pair in item.matches]) for item in items]


class TakeOperator(FormOperator):
    """Started without the takes that it needs, it asks for them."""

    def is_ready(self, context: Any) -> bool:
        return bool(self.other or any(item.action for item in context.scene.motionwright.blend.takes))  # type: ignore[attr-defined]

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return super().invoke(context, event) if self.is_ready(context) or bpy.app.background else self.ask(context)
