"""What was worked out from an action's keys, kept until they change. Reading them all would tell too, but slowly.

Blender reports every edit, by hand or by script, of an action that the scene uses. Imports no numpy.
"""

from collections.abc import Callable
from typing import Any

import bpy

from ..curves import actions

_GOLDEN = 0.618034
_HOLDERS = ("ACTION", "OBJECT", "COLLECTION")  # the last two can bring an action back into the scene
_known: dict[int, tuple[list[float], str]] = {}
_is_edit_waiting = False


def digest_of(action: Any, read: Callable[[], str]) -> str:
    """What `read` gives for the action. It is called only if that may have changed."""
    depsgraph = bpy.context.evaluated_depsgraph_get()  # which reports any edit that is waiting
    if not action.evaluated_get(depsgraph).is_evaluated:
        _known.pop(action.session_uid, None)
        return read()
    sample, known = _sample(action), _known.get(action.session_uid)
    if known is None or known[0] != sample:
        known = _known[action.session_uid] = sample, read()
    return known[1]


def _sample(action: Any) -> list[float]:
    """A value of each curve, each on another frame. It shows what is not reported, such as a new modifier."""
    curves: list[Any] = actions.curves_in(action)
    first, last = curves[0].range() if curves else (0, 0)
    return [curve.evaluate(first + (last - first) * (n * _GOLDEN % 1)) for n, curve in enumerate(curves, start=1)]


@bpy.app.handlers.persistent
def _evaluated(_scene: Any, depsgraph: Any) -> None:
    if _known and depsgraph.id_type_updated("ACTION"):
        for update in depsgraph.updates:
            _known.pop(update.id.original.session_uid, None)


@bpy.app.handlers.persistent
def _frame_changes(scene: Any, _depsgraph: Any) -> None:
    """A new frame reports each action that plays. That means an edit only if one was waiting."""
    global _is_edit_waiting
    graphs = [layer.depsgraph for layer in scene.view_layers if layer.depsgraph] if _known else ()
    _is_edit_waiting = any(graph.id_type_updated(kind) for graph in graphs for kind in _HOLDERS)


@bpy.app.handlers.persistent
def _frame_changed(scene: Any, depsgraph: Any) -> None:
    if _is_edit_waiting:
        _evaluated(scene, depsgraph)


@bpy.app.handlers.persistent
def forget(*_arguments: Any) -> None:
    _known.clear()


HANDLERS = [
    ("depsgraph_update_post", _evaluated),
    ("frame_change_pre", _frame_changes),
    ("frame_change_post", _frame_changed),
    *((name, forget) for name in ("undo_post", "redo_post", "load_pre")),
]
