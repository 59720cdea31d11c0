"""Loops, and takes that start or end in a given pose."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty

from ...core.wording import counted
from ...core.work import Work, stage
from ..base.choosing import TakeOperator, action_name
from ..base.forms import FormOperator
from ..bridge.properties.blending import LoopOptions
from ..bridge.properties.options import RangeOptions


class MOTIONWRIGHT_OT_make_loop(LoopOptions, RangeOptions, FormOperator):
    """Keep the take's best cycle, or a range, and make its end run on into its start"""

    bl_idname = "motionwright.make_loop"
    bl_label = "Make Loop"

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ...core.blend.loops import close_loop, find_cycle
        from ...core.compare.poses import likeness
        from ...core.edit.scope import frames_of
        from ...core.stack.reports import planting_report
        from ..bridge.takes import cycles, takes
        from ..shared import mixes

        obj = context.active_object
        take = yield from stage(takes.open_take(obj), 0, 0.3)
        mixer = mixes.Mixer(take)
        source, is_cyclic = mixer.own(), self.is_cyclic or cycles.is_cyclic(obj)
        if self.frame_start == self.frame_end:
            first, last = find_cycle(source)
        else:
            first, stop = frames_of(take.clip, self.frame_start, self.frame_end)
            first, last = max(first, source.span[0]), min(stop, source.span[1]) - 1
        stays = self.travel == "IN_PLACE" or (self.travel == "AUTO" and mixer.is_in_place)
        # Curves can repeat with an offset, but not with a turn.
        loop = close_loop(source, first, last, True if self.travel == "STRAIGHT" or (is_cyclic and not stays) else None)
        take.rig.check_size(range(self.repeats * (last - first) + 1))
        loop = yield from stage(loop.planted(), 0.4, 0.8)
        report, turn = planting_report(loop.repeated(2), mixer.body), np.degrees(float(loop.move.angle))
        clip = (loop.in_place() if stays else loop).repeated(self.repeats)
        yield from stage(mixer.commit(clip, first + np.arange(len(clip)) % (last - first)), 0.8, 1)
        if is_cyclic:
            cycles.make_cyclic(obj)
        gap = f"{100 * loop.distance:.0f} cm"
        is_forced = likeness(loop.distance) != "close"
        self.warn(f"The ends of the range were {gap} apart, so the whole cycle had to change" * is_forced)
        return (
            f"Looped frames {take.clip.start + first} to {take.clip.start + last}, {counted(self.repeats, 'time')}"
            + f", turning {turn:.0f}° each" * bool(turn and not stays)
            + f"; a gap of {gap} closed"
            + f", slide {report.figures['mean_slide_mm']:.1f} mm" * bool(report.figures["steps"])
        )


class MOTIONWRIGHT_OT_match_pose(TakeOperator):
    """Make the take start or end in a pose of another take, such as an idle that many clips share"""

    bl_idname = "motionwright.match_pose"
    bl_label = "Start or End in Pose"

    other: action_name("Pose From", "The take that has the pose")
    frame: IntProperty(
        name="Frame", description="The frame of that take. An action with one pose needs none", default=1
    )
    at: EnumProperty(
        name="At",
        description="Which end of the take gets the pose",
        items=[
            ("START", "Start", "Begin in it"),
            ("END", "End", "Finish in it"),
            ("BOTH", "Both", "Begin and finish in it"),
        ],
        default="BOTH",
    )
    length: FloatProperty(
        name="Length",
        description="How long the take has to get to the pose",
        default=0.8,
        min=0.1,
        max=30,
        soft_max=3,
        unit="TIME_ABSOLUTE",
    )

    def is_ready(self, context: Any) -> bool:
        return bool(self.other)

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ...core.blend.end_poses import with_end_pose
        from ...core.feet.planting import plant
        from ...core.stack.reports import match_warning, planting_report
        from ..bridge.takes import other_takes, takes
        from ..shared import mixes

        action = other_takes.find_action(self.other)
        take = yield from stage(takes.open_take(context.active_object), 0, 0.2)
        mixer = mixes.Mixer(take)
        own, body = mixer.own(), mixer.body
        other = yield from stage(mixer.other(action), 0.2, 0.4)
        goal = other.clip
        frame, distances = max(other_takes.frame_of(action, goal, self.frame), other.span[0]), []
        clip = yield from stage(plant(own.clip.cut(*own.span), body), 0.4, 0.7)
        for at_start in [True] * (self.at != "END") + [False] * (self.at != "START"):
            seconds = min(self.length, len(clip) / clip.fps / (2.2 if self.at == "BOTH" else 1.1))
            clip, distance = yield from stage(with_end_pose(clip, body, goal, frame, seconds, at_start), 0.7, 0.8)
            distances.append(distance)
        report = planting_report(clip, body)
        yield from stage(mixer.commit(mixer.placed(clip), np.linspace(own.span[0], own.span[1] - 1, len(clip))), 0.8, 1)
        self.warn(match_warning(max(distances), "The take and the pose"), *report.warnings)
        return (
            f"Met the pose from {100 * max(distances):.0f} cm away, in {counted(len(clip), 'frame')}; {report.summary}"
        )
