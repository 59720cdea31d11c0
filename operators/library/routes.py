"""New motion from the graph: along a path, to a goal, or anywhere."""

from bpy.props import FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context

from ...core.errors import MotionError
from ...core.wording import counted, millimetres
from ...core.work import Work, stage
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.properties.access import active_object, current_scene, played_action, scene_settings
from ..bridge.properties.graph import GoOptions, WalkOptions, speed_option
from ..bridge.properties.search import gait_option
from ..bridge.takes.originals import why_not_editable


class MOTIONWRIGHT_OT_follow_path(MotionOperator):
    """Make motion from the library that goes along a curve or a drawn stroke"""

    bl_idname = "motionwright.follow_path"
    bl_label = "Follow Path"

    curve: StringProperty(
        name="Path",
        description="A curve or Grease Pencil object. If empty, the panel's, or else the last annotation",
        options={"SKIP_SAVE"},
    )
    labels: StringProperty(
        name="Labels",
        description='Such as "walk, run, stop", for equal parts of the path. If empty, the parts in the panel',
        options={"SKIP_SAVE"},
    )
    speed: speed_option()
    family: gait_option(options={"SKIP_SAVE"})

    def work(self, context: Context) -> Work[str]:
        from ...core.graph.course import Part, PathGoal, equal_parts
        from ...core.graph.travelling import GraphPlanner, Planner, follow
        from ...core.library.labels import tidy
        from ..bridge.library import target_rigs
        from ..bridge.viewport import paths
        from ..shared import synthesis

        stored, start = scene_settings(context.scene).graph, current_scene(context).frame_start
        points = paths.points_named(self.curve) if self.curve else paths.points_of(stored.curve)
        if labels := [tidy(label) for label in self.labels.split(",") if label.strip()]:
            parts = equal_parts(labels)
        else:
            parts = [Part(tidy(row.label), row.speed, row.until / 100) for row in stored.parts]
        planner: Planner
        if self.family:
            host, planner = yield from stage(synthesis.open_gait(active_object(context), self.family), 0, 0.3)
            opened = None
        else:
            host, opened = yield from stage(synthesis.open_graph(active_object(context)), 0, 0.3)
            planner = GraphPlanner(opened.graph, opened.library)
        body = host.known_body
        course = PathGoal(target_rigs.upright(host, points), body.size, parts, self.speed)
        journey = yield from stage(follow(planner, body, course), 0.3, 0.9)
        summary = yield from stage(synthesis.deliver(self, host, opened, journey.clip, start, "Follow Path"), 0.9, 1)
        self.warn(*journey.warnings(body.size, start, course.parts))
        miss = f"{millimetres(journey.mean_miss)} off the path on average"
        if opened is None or not isinstance(planner, GraphPlanner):
            return f"{summary}; {miss}"
        opened.list_transitions(planner.transitions, start + journey.marks)
        self.warn(*(f'There was no room to "{label}". Make that part longer' for label in planner.unmet))
        return f"{summary}; {counted(len(planner.transitions), 'transition')}, {miss}"


class MOTIONWRIGHT_OT_add_path_part(QuickOperator):
    """Add a part to the path, which can ask for a label or a speed"""

    bl_idname = "motionwright.add_path_part"
    bl_label = "Add Part"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).graph
        parts = stored.parts
        if parts and parts[-1].until >= 100:
            parts[-1].until = (100 + (parts[-2].until if len(parts) > 1 else 0)) / 2
        parts.add()
        stored.active_part = len(parts) - 1
        return ""


class MOTIONWRIGHT_OT_remove_path_part(QuickOperator):
    """Remove the highlighted part of the path"""

    bl_idname = "motionwright.remove_path_part"
    bl_label = "Remove Part"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).graph
        stored.active_part = self.remove_from(stored.parts, stored.active_part, "part")
        return ""


class MOTIONWRIGHT_OT_go_to(GoOptions, MotionOperator):
    """Make motion from the library that leads from where the rig is now to a place and heading"""

    bl_idname = "motionwright.go_to"
    bl_label = "Go To"

    location: FloatVectorProperty(
        name="Place",
        description="Where to arrive. Unless given, at the panel's goal or the 3D cursor",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    heading: FloatProperty(
        name="Heading",
        description="Which way to face there, left of -Y. Unless given, as the panel's goal does, or away from here",
        subtype="ANGLE",
        options={"SKIP_SAVE"},
    )

    def work(self, context: Context) -> Work[str]:
        import numpy as np

        from ...core.graph.commands import FEWEST_FRAMES
        from ...core.graph.dubins import FloorPose
        from ...core.graph.travelling import GraphPlanner, go_to
        from ...core.library.labels import tidy
        from ..bridge.library import target_rigs
        from ..shared import synthesis

        scene, start = current_scene(context), current_scene(context).frame_current
        frames, is_set = self.frame - start if self.use_frame else 0, self.properties.is_property_set
        if self.use_frame and frames < FEWEST_FRAMES:
            raise MotionError(f"The motion begins on the current frame, {start}. Arrive on a later one")
        host, opened = yield from stage(synthesis.open_graph(active_object(context)), 0, 0.3)
        target = None if is_set("location") else scene_settings(scene).graph.go.target
        if not is_set("location"):
            self.location = target.matrix_world.translation if target else scene.cursor.location
        here, place = target_rigs.spot_of(host, start), complex(*target_rigs.upright(host, np.array(self.location))[:2])
        if not is_set("heading"):
            ahead = complex(*target_rigs.upright(host, -np.array(target.matrix_world)[:3, 1])[:2]) if target else 0
            self.heading = np.angle(1j * (ahead or place - here.place))
        planner, body = GraphPlanner(opened.graph, opened.library), host.known_body
        goal = FloorPose(place, self.heading - np.pi / 2)
        work = go_to(planner, body, here, goal, tidy(self.label), frames, self.stops)
        journey = yield from stage(work, 0.3, 0.9)
        spare = frames + 1 - len(journey.clip) if self.use_frame else 0
        start += max(spare, 0)
        summary = yield from stage(synthesis.deliver(self, host, opened, journey.clip, start, "Go To"), 0.9, 1)
        opened.list_transitions(planner.transitions, start + journey.marks)
        self.warn(*journey.warnings(body.size, start))
        if spare < 0:
            self.warn(f"It arrives {counted(-spare, 'frame')} late. Allow more time, or add a faster take")
        elif spare:
            self.warn(f"The takes are too quick to fill the time, so it sets off on frame {start}")
        return f"{summary}; ends {millimetres(journey.last_miss)} from the goal"


class MOTIONWRIGHT_OT_random_walk(WalkOptions, MotionOperator):
    """Give each selected rig its own random motion from the library, for idles and crowds"""

    bl_idname = "motionwright.random_walk"
    bl_label = "Random Walk"

    def work(self, context: Context) -> Work[str]:
        from dataclasses import replace

        from ...core.graph.wandering import random_walk
        from ...core.library.labels import tidy
        from ...core.stack.reports import planting_report
        from ..bridge.library import target_rigs
        from ..shared import synthesis

        active, start, made = active_object(context), current_scene(context).frame_start, []
        others = (obj for obj in context.selected_objects or () if obj.type == "ARMATURE" and obj != active)
        rigs = [active, *sorted(others, key=lambda obj: obj.name)]
        if reason := next(filter(None, map(why_not_editable, rigs)), ""):
            raise MotionError(reason)
        for count, obj in enumerate(rigs):
            shares = [(count + share) / len(rigs) for share in (0, 0.2, 0.85, 1)]
            host, opened = yield from stage(synthesis.open_graph(obj), *shares[:2])
            host.rig.check_size(range(round(self.seconds * opened.library.fps)))
            request = self.seconds, (self.seed, count), tidy(self.label), target_rigs.spot_of(host, start)
            clip, joins = yield from stage(random_walk(opened.graph, opened.library, *request), *shares[1:3])
            write = yield from stage(target_rigs.keying(host, clip, start), *shares[2:])
            made.append((write, opened, joins, planting_report(replace(clip, start=start), host.known_body)))
        for write, opened, _, report in made:
            write("Random Walk")
            self.warn(*opened.warnings, *report.warnings)
        _, opened, joins, report = made[0]
        opened.remember()
        opened.list_transitions([join.transition for join in joins], [start + join.frame for join in joins])
        whom = f"{len(rigs)} rigs" if len(rigs) > 1 else f'"{played_action(active).name}"'
        return f"{whom}, {synthesis.frames_of(start, clip)}: {report.summary}; {counted(len(joins), 'transition')}"
