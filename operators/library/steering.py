"""Steering a character live, and recording the run."""

import time
from typing import TYPE_CHECKING, cast

import bpy
from bpy.props import StringProperty
from bpy.types import Area, Context, Event, Screen, WorkSpace

from ...core.errors import MotionError
from ...core.work import Work, stage
from ..base.runner import MotionOperator, Outcome
from ..bridge.properties.access import active_object, current_scene
from ..bridge.properties.graph import SteerOptions
from ..bridge.properties.search import gait_option

if TYPE_CHECKING:
    from ...core.family.gaits import Walker
    from ...core.graph.commands import SteeringCommand
    from ...core.graph.steering import GraphDriver
    from ..bridge.takes.takes import Take

NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "NDOF", "NUMPAD")
LONGEST_WAIT = 0.2  # seconds; a slower viewport slows the character down, rather than making it leap


class _Run:
    """Plays a driver by the clock."""

    def __init__(self, area: Area, host: "Take", driver: "GraphDriver | Walker", fps: float, follows: bool) -> None:
        from ..bridge.library.puppets import LivePoser
        from ..shared.controls import Controls

        self.area, self.driver, self.fps, self.follows, self.poser = area, driver, fps, follows, LivePoser(host)
        self.controls = Controls(area, driver.labels, host.known_body.floor, host.known_body.size)
        self._seen_from = self.controls.view.view_location.copy()
        self.commands: list[SteeringCommand] = []
        self.is_over, self._clock, self._owed = False, 0.0, 1.0

    def tick(self) -> None:
        """Plays the frames that are due, and shows the last."""
        from ...core.graph.commands import LONGEST

        now, pose, before = time.perf_counter(), None, self.driver.spot.place
        self._owed, self._clock = self._owed + min(now - (self._clock or now), LONGEST_WAIT) * self.fps, now
        while self._owed >= 1 and not self.is_over:
            command = self.controls.command(self.driver.spot.place)
            # The recording begins with the first move.
            if len(self.commands) == 1 and command.heading is None:
                self._owed = 0
                break
            self.commands.append(command)
            pose, self._owed = self.driver.advance(command), self._owed - 1
            self.is_over = len(self.commands) >= LONGEST * self.fps
        if pose:
            self.poser.show(pose)
        if pose and self.follows:
            step = self.driver.spot.place - before
            self.controls.view.view_location.x += step.real
            self.controls.view.view_location.y += step.imag
        self.area.header_text_set(f"Steer: {self.controls.label}    {(len(self.commands) - 1) / self.fps:.1f} s")

    def end(self) -> None:
        """Puts the rig and the view back."""
        self.poser.let_go()
        if self.follows:  # the rig goes back to where it set off
            self.controls.view.view_location = self._seen_from
        self.area.header_text_set(None)


class MOTIONWRIGHT_OT_steer(SteerOptions, MotionOperator):
    """Steer the active rig through the library's motion with the keyboard or the pointer, and record the run"""

    bl_idname = "motionwright.steer"
    bl_label = "Steer"

    moves: StringProperty(
        name="Moves",
        description='The run, as frames, a heading in degrees left of -Y, and a label: "48 0 walk; 30 90 run; 40 stop"',
        options={"SKIP_SAVE"},
    )
    family: gait_option(options={"SKIP_SAVE"})
    _area: Area | None = None
    _run: _Run | None = None

    def invoke(self, context: Context, event: Event) -> Outcome:
        if not (bpy.app.background or self.moves):
            screen = cast(Screen, context.screen)
            self._area = next((area for area in (context.area, *screen.areas) if area and area.type == "VIEW_3D"), None)
            if screen.is_animation_playing:
                bpy.ops.screen.animation_cancel(restore_frame=False)
        return super().invoke(context, event)

    def work(self, context: Context) -> Work[str]:
        from ...core.family.gaits import Walker
        from ...core.graph import commands
        from ...core.graph.steering import GraphDriver
        from ..bridge import scenes
        from ..bridge.library import target_rigs
        from ..shared import synthesis

        start, fps = current_scene(context).frame_current, scenes.scene_rate()
        script = commands.read(self.moves, fps)
        if not (script or self._area):
            raise MotionError('Steering needs a 3D Viewport, or moves such as "48 0 walk; 30 90 run; 40 stop"')
        driver: GraphDriver | Walker
        if self.family:
            host, gait = yield from stage(synthesis.open_gait(active_object(context), self.family), 0, 0.7)
            driver, opened = Walker(gait, target_rigs.spot_of(host, start)), None
        else:
            host, opened = yield from stage(synthesis.open_graph(active_object(context)), 0, 0.3)
            work = GraphDriver.prepare(opened.graph, opened.library, target_rigs.spot_of(host, start))
            driver = yield from stage(work, 0.3, 0.7)
        for count, command in enumerate(script):
            driver.advance(command)
            yield 0.7 + 0.1 * count / len(script)
        if self._area and not script:
            self._run = run = _Run(self._area, host, driver, fps, self.follow_view)
            try:
                while not run.is_over:
                    yield 0.8
            finally:
                self._run = self._area = None
                run.end()
            self.moves = commands.written(run.commands)
        clip = yield from stage(driver.recording(), 0.8, 0.95)
        summary = yield from stage(synthesis.deliver(self, host, opened, clip, start, "Steered"), 0.95, 1)
        if opened is None or isinstance(driver, Walker):
            return summary
        opened.list_transitions([join.transition for join in driver.joins], [start + j.frame for j in driver.joins])
        if not driver.can_stand:
            self.warn("The character cannot stop. Add takes that come to a stand and set off from one")
        return summary

    def modal(self, context: Context, event: Event) -> Outcome:
        run = self._run
        if run is None or run.is_over or event.type == "ESC":
            return super().modal(context, event)
        if event.type in ("RET", "NUMPAD_ENTER", "SPACE"):
            run.is_over = event.value == "PRESS"
        elif event.type == "TIMER":
            run.tick()
            cast(WorkSpace, context.workspace).status_text_set(run.controls.hints)
        elif not run.controls.take(event) and event.type.startswith(NAVIGATION):
            return {"PASS_THROUGH"}
        return {"RUNNING_MODAL"}
