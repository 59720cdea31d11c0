"""The base of every operator that works on motion: straight through in a script, and modal with Esc in a window."""

import time
from typing import Any

import bpy

from ..core.errors import MotionError
from ..core.work import Work, finish
from .bridge.originals import why_not_editable

# Work that ends within the first slice never shows progress.
FIRST_SLICE, SLICE = 0.4, 0.08


class MotionOperator(bpy.types.Operator):
    """Subclasses give `work`, which changes nothing before its last yield and returns what to tell the artist."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    needs_armature = True
    writes = True

    @classmethod
    def why_not(cls, context: Any) -> str:
        obj = context.active_object
        if obj is None or (cls.needs_armature and obj.type != "ARMATURE"):
            return "Select an armature" if cls.needs_armature else "Select an animated object"
        if cls.writes:
            return why_not_editable(obj)
        return "Leave Edit Mode first" if obj.mode == "EDIT" else ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.why_not(context):
            cls.poll_message_set(reason)
        return not reason

    def work(self, context: Any) -> Work[str]:
        raise NotImplementedError

    def warn(self, message: str) -> None:
        self.report({"WARNING"}, message)

    def execute(self, context: Any) -> set[Any]:
        try:
            return self._done(context, finish(self.work(context)))
        except MotionError as error:
            return self._failed(error)

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background:
            return self.execute(context)
        self._work = self.work(bpy.context)
        outcome = self._advance(context, FIRST_SLICE)
        if outcome == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Any, event: Any) -> set[Any]:
        # Other events are swallowed, so that the scene cannot change under the work.
        outcome: set[Any] = {"CANCELLED"}
        try:
            if event.type != "ESC":
                outcome = self._advance(context, SLICE) if event.type == "TIMER" else {"RUNNING_MODAL"}
        finally:
            if outcome != {"RUNNING_MODAL"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        self._work.close()
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)

    def _advance(self, context: Any, seconds: float) -> set[Any]:
        deadline = time.perf_counter() + seconds
        try:
            share = next(self._work)
            while time.perf_counter() < deadline:
                share = next(self._work)
        except StopIteration as end:
            return self._done(context, end.value)
        except MotionError as error:
            return self._failed(error)
        context.workspace.status_text_set(f"{self.bl_label}: {share:.0%}    Esc to cancel")
        return {"RUNNING_MODAL"}

    def _done(self, context: Any, message: str) -> set[Any]:
        self.report({"INFO"}, message)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}

    def _failed(self, error: MotionError) -> set[Any]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}
