"""The base of the operators whose options are dragged in the viewport, with the rig posed live."""

import time
from typing import Any, Protocol

import bpy

from ...core.errors import MotionError
from ...core.work import Work
from ..base.runner import SLICE, MotionOperator
from ..bridge import notes
from ..bridge.viewport import previews
from ..bridge.viewport.pointing import Mouse

NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}
# Work that ends within this many seconds of the release never shows the old pose.
RELEASE_SLICE = 2.0
# Points that the viewport marks while a drag is on: what can be grabbed, or where it has been taken.
HANDLES: list[tuple[float, ...]] = []


class Pull(Protocol):
    preview: previews.Preview

    def grab(self, mouse: Mouse) -> None: ...

    def move(self, mouse: Mouse, notches: int) -> str:
        """Poses the rig, and says what it shows."""
        ...

    def options(self) -> dict[str, Any]: ...


class PullOperator(MotionOperator):
    """Subclasses give `pull`, which gets a drag ready. On release, `work` runs with the options that the drag gives.

    One that starts with the button down calls `listen` itself, and has its own `react`, `chosen` and `let_go`.
    """

    hint = ""
    _pull: Any = None
    _region: Any = None  # where the button is held
    _is_released = False
    _work: Work[Any]  # the set-up, and after the release the work itself

    def pull(self, context: Any) -> Work[Pull]:
        raise NotImplementedError

    def react(self, context: Any, event: Any) -> set[Any]:
        """To an event while the button is held."""
        if event.type in ("LEFTMOUSE", "MOUSEMOVE", "WHEELUPMOUSE", "WHEELDOWNMOUSE"):
            notches = (event.type == "WHEELUPMOUSE") - (event.type == "WHEELDOWNMOUSE")
            shown = self._pull.move(Mouse(self._region, event), notches)
            self.say(context, f"{shown}    Release to keep, Esc to cancel")
        return {"RUNNING_MODAL"}

    def chosen(self, context: Any) -> dict[str, Any] | None:
        """The options at the release. None if there is nothing to do."""
        return self._pull.options()

    def let_go(self, context: Any) -> None:
        self._pull.preview.show(context.scene.frame_current, as_keyed=True)
        HANDLES.clear()
        if context.window:
            context.window.cursor_modal_restore()

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background:
            return self.execute(context)
        previews.stop()
        self._work = self.pull(bpy.context)
        return self.listen(context)

    def listen(self, context: Any, pull: Any = None, region: Any = None) -> set[Any]:
        self._pull, self._region = pull, region
        self._timer = context.window_manager.event_timer_add(1 / 60, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if self._is_released:
            return super().modal(context, event)
        outcome: set[Any] = {"CANCELLED"}
        try:
            if not (event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"):
                phase = self._held if self._region else self._waiting if self._pull else self._setting_up
                outcome = phase(context, event)
        except MotionError as error:
            self._failed(error)
        finally:
            if outcome & {"CANCELLED", "FINISHED"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        if self._pull and not self._is_released:
            self.let_go(context)
        if hasattr(self, "_work"):
            self._work.close()
        context.window_manager.event_timer_remove(self._timer)
        self.say(context, None)

    def _setting_up(self, context: Any, event: Any) -> set[Any]:
        deadline = time.perf_counter() + SLICE
        try:
            while event.type == "TIMER" and time.perf_counter() < deadline:
                self.say(context, f"{self.bl_label}: {next(self._work):.0%}    Esc to cancel")
        except StopIteration as end:
            self._pull = end.value
            context.window.cursor_modal_set("CROSSHAIR")
            self.say(context, f"{self.hint}    Esc to cancel")
        return {"RUNNING_MODAL"}

    def _waiting(self, context: Any, event: Any) -> set[Any]:
        if (event.type, event.value) != ("LEFTMOUSE", "PRESS"):
            is_navigation = event.type in NAVIGATION or event.type.startswith("NUMPAD")
            return {"PASS_THROUGH"} if is_navigation else {"RUNNING_MODAL"}
        if (region := _view_under(context, event)) is None:
            return {"CANCELLED"}
        self._region = region
        self._pull.grab(Mouse(region, event))
        return self.react(context, event)

    def _held(self, context: Any, event: Any) -> set[Any]:
        outcome = self.react(context, event)
        if (event.type, event.value) != ("LEFTMOUSE", "RELEASE"):
            return outcome
        if (options := self.chosen(context)) is None:
            return {"CANCELLED"}
        for name, value in options.items():
            setattr(self, name, value)
        self._is_released = True
        self.let_go(context)
        notes.pop_warnings()
        self._work = self.work(bpy.context)
        return self._advance(context, RELEASE_SLICE)

    @staticmethod
    def say(context: Any, text: str | None) -> None:
        context.workspace.status_text_set(text)
        for area in context.screen.areas if context.screen else ():
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _view_under(context: Any, event: Any) -> Any | None:
    """None over anything else, such as the sidebar, which lies on top of a view."""
    regions = [
        region
        for area in context.screen.areas
        for region in area.regions
        if area.type == "VIEW_3D"
        and 0 <= event.mouse_x - region.x < region.width
        and 0 <= event.mouse_y - region.y < region.height
    ]
    is_covered = any(region.type == "UI" for region in regions)
    return next((region for region in regions if region.type == "WINDOW" and not is_covered), None)
