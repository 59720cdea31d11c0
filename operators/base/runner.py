"""The base of every operator that works on motion: straight through in a script, and modal with Esc in a window."""

import time
from typing import Any

import bpy

from ...core.errors import MotionError
from ...core.work import Work, finish
from ..bridge import notes
from ..bridge.takes.originals import why_not_editable
from ..bridge.viewport import previews

# Work that ends within the first slice never shows progress.
FIRST_SLICE, SLICE, LONGEST_SLICE = 0.4, 0.08, 0.5
OUT_OF_MEMORY = "There is not enough memory for this. Split the take, and work on its parts"


class QuickOperator(bpy.types.Operator):
    """Subclasses give `run`, which returns what to tell the artist.

    `needs` is the kind of active object that it takes: "ARMATURE", any "OBJECT", or None.
    """

    bl_options = {"REGISTER", "UNDO"}
    needs: str | None = "ARMATURE"
    writes = True

    @classmethod
    def why_not(cls, context: Any) -> str:
        obj = context.active_object
        if cls.needs is None:
            return ""
        if obj is None or cls.needs not in ("OBJECT", obj.type):
            return "Select a rig" if cls.needs == "ARMATURE" else "Select an animated object"
        if cls.writes:
            return why_not_editable(obj)
        return "Leave Edit Mode first" if obj.mode == "EDIT" else ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.why_not(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Any) -> str:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        # The redo panel runs an operator straight after an undo, when no matrix has been evaluated yet.
        context.view_layer.update()
        notes.pop_warnings()
        try:
            return self._done(context, self.run(context))
        except (MotionError, MemoryError) as error:
            return self._failed(error)

    def warn(self, *messages: str) -> None:
        for message in messages:
            notes.add(message)

    @staticmethod
    def remove_from(items: Any, index: int, noun: str) -> int:
        """Removes the highlighted item of a list, and returns the one to highlight next."""
        if not 0 <= index < len(items):
            raise MotionError(f"Highlight a {noun} first")
        items.remove(index)
        return max(min(index, len(items) - 1), 0)

    def _done(self, context: Any, message: str) -> set[Any]:
        warnings = notes.pop_warnings()
        # The status bar shows the last report alone, which must not be a success that hides a warning.
        if message:
            self.report({"INFO"}, message)
        for warning in reversed(warnings):
            self.report({"WARNING"}, warning)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}

    def _failed(self, error: Exception) -> set[Any]:
        self.report({"ERROR"}, OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error))
        return {"CANCELLED"}


class MotionOperator(QuickOperator):
    """Subclasses give `work`, which changes nothing before its last yield and returns what to tell the artist.

    One that `asks_first` shows its options before it starts.
    """

    asks_first = False
    _is_asking = False
    _paused = 0.0  # when the work last gave way to Blender

    def work(self, context: Any) -> Work[str]:
        raise NotImplementedError

    def run(self, context: Any) -> str:
        previews.stop()
        return finish(self.work(context))

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background:
            return self.execute(context)
        return self.ask(context) if self.asks_first else self._start(context)

    def ask(self, context: Any, for_files: bool = False) -> set[Any]:
        self._is_asking = True
        if not for_files:
            return context.window_manager.invoke_props_dialog(self)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[Any]:
        """A dialog ends here too, and its work must still show progress."""
        was_asking, self._is_asking = self._is_asking, False
        return self._start(context) if was_asking else super().execute(context)

    def _start(self, context: Any) -> set[Any]:
        previews.stop()
        notes.pop_warnings()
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
                # A slow viewport must not take most of the time.
                seconds = min(max(SLICE, 3 * (time.perf_counter() - self._paused)), LONGEST_SLICE)
                outcome = self._advance(context, seconds) if event.type == "TIMER" else {"RUNNING_MODAL"}
        finally:
            if outcome != {"RUNNING_MODAL"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        if not hasattr(self, "_timer"):  # a dialog was dismissed
            return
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
        except (MotionError, MemoryError) as error:
            return self._failed(error)
        context.workspace.status_text_set(f"{self.bl_label}: {share:.0%}    Esc to cancel")
        self._paused = time.perf_counter()
        return {"RUNNING_MODAL"}
