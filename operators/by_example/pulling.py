"""The base of the operators whose options are dragged in the viewport, with the rig posed live."""

import time
from typing import Any, Protocol, cast

import bpy
from bpy.types import Context, Event, Region, Screen, Window, WorkSpace

from ...core.errors import MotionError
from ...core.work import Work
from ..base.runner import SLICE, MotionOperator, Outcome
from ..bridge import notes
from ..bridge.properties.access import current_scene, window_manager
from ..bridge.viewport import previews
from ..bridge.viewport.pointing import Mouse

NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}
# Work that ends within this many seconds of the release never shows the old pose.
RELEASE_SLICE = 2.0
# Points that the viewport marks while a drag is on: what can be grabbed, or where it has been taken.
HANDLES: list[tuple[float, ...]] = []
FRAME = 1 / 60  # seconds between updates of a drag


class Pull(Protocol):
    """One drag, and the preview that shows it."""

    preview: previews.Preview

    def grab(self, mouse: Mouse) -> None:
        """Takes hold of what is under the mouse."""

    def move(self, mouse: Mouse, notches: int) -> str:
        """Poses the rig, and says what it shows."""

    def options(self) -> dict[str, object]:
        """Returns the operator's options for what it shows."""


class PullOperator(MotionOperator):
    """Subclasses give `pull`, which gets a drag ready. On release, `work` runs with the options that the drag gives.

    One that starts with the button down calls `listen` itself, and has its own `react`, `chosen` and `let_go`.
    """

    hint = ""
    _pull: Any = None
    _region: Region | None = None  # where the button is held
    _is_released = False
    _work: Work  # the set-up, and after the release the work itself

    def pull(self, context: Context) -> Work[Pull]:
        """Gets a drag ready."""
        raise NotImplementedError

    def react(self, context: Context, event: Event) -> Outcome:
        """Handles an event while the button is held."""
        if self._region and event.type in ("LEFTMOUSE", "MOUSEMOVE", "WHEELUPMOUSE", "WHEELDOWNMOUSE"):
            notches = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}.get(event.type, 0)
            shown = self._pull.move(Mouse(self._region, event), notches)
            self.say(context, f"{shown}    Release to keep, Esc to cancel")
        return {"RUNNING_MODAL"}

    def chosen(self, context: Context) -> dict[str, object] | None:
        """Returns the options at the release, or None if there is nothing to do."""
        return self._pull.options()

    def let_go(self, context: Context) -> None:
        """Ends the drag, and shows the rig as it is keyed."""
        self._pull.preview.show(current_scene(context).frame_current, as_keyed=True)
        HANDLES.clear()
        if context.window:
            context.window.cursor_modal_restore()

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background:
            return self.execute(context)
        previews.stop()
        self._work = self.pull(bpy.context)
        return self.listen(context)

    def listen(self, context: Context, pull: object = None, region: Region | None = None) -> Outcome:
        """Starts to receive events: for a drag that is under way if one is given, and else for the set-up."""
        self._pull, self._region = pull, region
        self._timer = window_manager(context).event_timer_add(FRAME, window=context.window)
        window_manager(context).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if self._is_released:
            return super().modal(context, event)
        outcome: Outcome = {"CANCELLED"}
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

    def cancel(self, context: Context) -> None:
        if self._pull and not self._is_released:
            self.let_go(context)
        if hasattr(self, "_work"):
            self._work.close()
        window_manager(context).event_timer_remove(self._timer)
        self.say(context, None)

    def _setting_up(self, context: Context, event: Event) -> Outcome:
        deadline = time.perf_counter() + SLICE
        try:
            while event.type == "TIMER" and time.perf_counter() < deadline:
                self.say(context, f"{self.bl_label}: {next(self._work):.0%}    Esc to cancel")
        except StopIteration as end:
            self._pull = end.value
            cast(Window, context.window).cursor_modal_set("CROSSHAIR")
            self.say(context, f"{self.hint}    Esc to cancel")
        return {"RUNNING_MODAL"}

    def _waiting(self, context: Context, event: Event) -> Outcome:
        if (event.type, event.value) != ("LEFTMOUSE", "PRESS"):
            is_navigation = event.type in NAVIGATION or event.type.startswith("NUMPAD")
            return {"PASS_THROUGH"} if is_navigation else {"RUNNING_MODAL"}
        if (region := _view_under(context, event)) is None:
            return {"CANCELLED"}
        self._region = region
        self._pull.grab(Mouse(region, event))
        return self.react(context, event)

    def _held(self, context: Context, event: Event) -> Outcome:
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
    def say(context: Context, text: str | None) -> None:
        """Puts a text in the status bar, and redraws the viewports."""
        cast(WorkSpace, context.workspace).status_text_set(text)
        for area in context.screen.areas if context.screen else ():
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _view_under(context: Context, event: Event) -> Region | None:
    """None over anything else, such as the sidebar, which lies on top of a view."""
    views = (area for area in cast(Screen, context.screen).areas if area.type == "VIEW_3D")
    regions = [own for area in views for own in area.regions if 0 <= event.mouse_x - own.x < own.width]
    regions = [own for own in regions if 0 <= event.mouse_y - own.y < own.height]
    is_covered = any(region.type == "UI" for region in regions)
    return next((region for region in regions if region.type == "WINDOW" and not is_covered), None)
