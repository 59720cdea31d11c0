"""The base of the operators whose option is dragged in the viewport, with the rig posed live."""

import time
from typing import Any, Protocol

import bpy
from bpy_extras import view3d_utils
from mathutils import Vector

from ..core.errors import MotionError
from ..core.work import Work
from .bridge import previews
from .runner import SLICE, MotionOperator

NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}
DEPTH_STEP = 0.01  # of the distance from the view, for each notch of the wheel
# Points that the viewport marks while a drag is on: what can be grabbed, or where it has been taken.
HANDLES: list[tuple[float, ...]] = []


class Pointer:
    """The mouse in a 3D view."""

    def __init__(self, region: Any, event: Any) -> None:
        self.region = region
        self.place: Any = Vector((event.mouse_x - region.x, event.mouse_y - region.y))

    def beside(self, point: Any) -> Vector:
        """Under the mouse, and as far away as a point."""
        return view3d_utils.region_2d_to_location_3d(self.region, self.region.data, self.place, Vector(point))

    def on_screen(self, point: Any) -> Vector:
        """From the mouse, in pixels."""
        found = view3d_utils.location_3d_to_region_2d(self.region, self.region.data, Vector(point))
        return Vector((1e6, 1e6)) if found is None else found - self.place

    @property
    def step_away(self) -> Vector:
        way = view3d_utils.region_2d_to_vector_3d(self.region, self.region.data, self.place)
        return way * DEPTH_STEP * self.region.data.view_distance


class Pull(Protocol):
    preview: previews.Preview

    def grab(self, pointer: Pointer) -> None: ...

    def move(self, pointer: Pointer, notches: int) -> str:
        """Poses the rig, and says what it shows."""
        ...

    def options(self) -> dict[str, Any]: ...


class PullOperator(MotionOperator):
    """Subclasses give `pull`, which gets a drag ready. On release, `work` runs with the options that the drag gives."""

    hint = ""

    def pull(self, context: Any) -> Work[Pull]:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background:
            return self.execute(context)
        previews.stop()
        self._setting_up, self._is_held = self.pull(bpy.context), False
        self._pull: Any = None
        self._clock = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        outcome: set[Any] = {"CANCELLED"}
        try:
            if event.type not in ("ESC", "RIGHTMOUSE"):
                outcome = self._dragged(context, event) if self._pull else self._set_up(context, event)
        except MotionError as error:
            self._failed(error)
        finally:
            if outcome & {"CANCELLED", "FINISHED"}:
                self.cancel(context)
        if outcome == {"FINISHED"}:
            for name, value in self._pull.options().items():
                setattr(self, name, value)
            return self.execute(context)
        return outcome

    def cancel(self, context: Any) -> None:
        self._setting_up.close()
        if self._clock:
            context.window_manager.event_timer_remove(self._clock)
        if self._pull:
            self._pull.preview.show(context.scene.frame_current, as_keyed=True)
        HANDLES.clear()
        context.window.cursor_modal_restore()
        self._say(context, None)

    def _set_up(self, context: Any, event: Any) -> set[Any]:
        deadline = time.perf_counter() + SLICE
        try:
            while event.type == "TIMER" and time.perf_counter() < deadline:
                self._say(context, f"{self.bl_label}: {next(self._setting_up):.0%}    Esc to cancel")
        except StopIteration as end:
            self._pull, self._clock = end.value, context.window_manager.event_timer_remove(self._clock)
            context.window.cursor_modal_set("CROSSHAIR")
            self._say(context, f"{self.hint}    Esc to cancel")
        return {"RUNNING_MODAL"}

    def _dragged(self, context: Any, event: Any) -> set[Any]:
        pull: Pull = self._pull
        if not self._is_held:
            if (event.type, event.value) != ("LEFTMOUSE", "PRESS"):
                is_navigation = event.type in NAVIGATION or event.type.startswith("NUMPAD")
                return {"PASS_THROUGH"} if is_navigation else {"RUNNING_MODAL"}
            if (region := _view_under(context, event)) is None:
                return {"CANCELLED"}
            self._region, self._is_held = region, True
            pull.grab(Pointer(region, event))
        if event.type in ("LEFTMOUSE", "MOUSEMOVE", "WHEELUPMOUSE", "WHEELDOWNMOUSE"):
            notches = (event.type == "WHEELUPMOUSE") - (event.type == "WHEELDOWNMOUSE")
            shown = pull.move(Pointer(self._region, event), notches)
            self._say(context, f"{shown}    Release to keep, Esc to cancel")
        return {"FINISHED"} if (event.type, event.value) == ("LEFTMOUSE", "RELEASE") else {"RUNNING_MODAL"}

    @staticmethod
    def _say(context: Any, text: str | None) -> None:
        context.workspace.status_text_set(text)
        for area in (area for area in context.screen.areas if area.type == "VIEW_3D"):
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
