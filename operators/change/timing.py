"""Tools that change when things happen."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ...core.errors import MotionError
from ...core.wording import counted, replanted
from ...core.work import Work, stage
from ..base.forms import FormOperator
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.properties import options
from ..bridge.viewport import curve_widgets

if TYPE_CHECKING:
    from ...core.clip import Clip
    from ...core.edit.scope import Scope
    from ...core.timing.time_map import TimeMap
    from ..bridge.takes.takes import Take


def _commit_map(
    take: "Take", time: "TimeMap", keep_contacts: bool, scope: "Scope | None" = None, fps: float | None = None
) -> Work[str]:
    """Selected bones get the new timing within the take's own frames. The whole body gets new frames."""
    import numpy as np

    from ...core.edit.scope import Scope, with_bones_of
    from ...core.timing.resampling import retime_keeping_loop
    from ..bridge.takes import edits

    take.rig.check_size(range(len(time)))
    clip, (result, time) = take.clip, retime_keeping_loop(take.clip, time)
    if scope and scope.bones is not None:
        held = result.poses(np.minimum(np.arange(len(clip)), len(result) - 1))
        count = yield from edits.commit(take, with_bones_of(clip, held, scope.bones), keep_contacts)
        return f"Retimed {counted(int(scope.bones.sum()), 'bone')}{replanted(count)}"
    # Between frames, joint angles do not keep a foot quite still.
    changed = np.flatnonzero(np.abs(time.speeds - 1) > 1e-6)
    within = Scope(int(changed[0]), int(changed[-1]) + 1) if len(changed) else None
    frames = time.old.round().astype(int)
    count = yield from edits.commit(
        take, replace(result, fps=fps or clip.fps), keep_contacts and bool(within), within, frames
    )
    return f"{len(clip):,} frames to {len(result):,}{replanted(count)}"


class _TimeOperator(options.ScopeOptions, FormOperator):
    needs = "OBJECT"

    def time_map(self, context: Any, clip: "Clip", scope: "Scope") -> "TimeMap":
        raise NotImplementedError

    def work(self, context: Any) -> Work[str]:
        from ..bridge.takes import edits

        take = yield from stage(edits.open_keys(context.active_object), 0, 0.1)
        scope = edits.scope_of(take, self)
        return (
            yield from stage(
                _commit_map(take, self.time_map(context, take.clip, scope), self.keep_contacts, scope), 0.1, 1
            )
        )


class MOTIONWRIGHT_OT_retime(_TimeOperator):
    """Play the take faster or slower"""

    bl_idname = "motionwright.retime"
    bl_label = "Change Speed"
    asks_first = True

    speed: FloatProperty(
        name="Speed", description="2 is twice as fast", default=1.5, soft_min=0.1, soft_max=10, min=-1000, max=1000
    )

    def time_map(self, context: Any, clip: "Clip", scope: "Scope") -> "TimeMap":
        from ...core.timing.time_map import TimeMap

        return TimeMap.in_part(scope.weights(clip), self.speed)


class MOTIONWRIGHT_OT_stretch(_TimeOperator):
    """Make the take, or the range, last a given number of frames"""

    bl_idname = "motionwright.stretch"
    bl_label = "Stretch to Length"
    asks_first = True

    length: IntProperty(name="Frames", description="How many frames it is to have", default=100, min=0, soft_min=2)

    def time_map(self, context: Any, clip: "Clip", scope: "Scope") -> "TimeMap":
        from ...core.timing.time_map import TimeMap

        if self.length < 2:
            raise MotionError("The length must be at least 2 frames")
        return TimeMap.stretched(scope.weights(clip), len(clip) - (scope.stop - scope.start) + self.length)


class MOTIONWRIGHT_OT_warp_time(_TimeOperator):
    """Move chosen moments to other frames, or vary the speed along a curve"""

    bl_idname = "motionwright.warp_time"
    bl_label = "Warp Time"

    by: EnumProperty(
        name="By",
        description="What says when things are to happen",
        items=[
            ("PAIRS", "Frame Pairs", "The list in the Time panel"),
            (
                "MARKERS",
                "Markers",
                "Each timeline marker pulls to itself the action's marker of that name, or the frame of that number",
            ),
            ("CURVE", "Speed Curve", "The curve in the Time panel, laid over the take or the range"),
        ],
    )
    smooth: BoolProperty(name="Smooth", description="Change speed gradually between pairs", default=True)

    def time_map(self, context: Any, clip: "Clip", scope: "Scope") -> "TimeMap":
        import numpy as np

        from ...core.timing.time_map import TimeMap

        scene = context.scene
        if self.by == "CURVE":
            shares = (np.arange(len(clip)) - scope.start) / max(scope.stop - scope.start - 1, 1)
            heights = curve_widgets.curve_function(scene, curve_widgets.SPEED)(shares)
            return TimeMap.from_speeds(curve_widgets.FASTEST ** ((2 * heights - 1) * scope.weights(clip)))
        pairs = [(pair.old, pair.new) for pair in scene.motionwright.frame_pairs]
        if self.by == "MARKERS":
            named = {name: clip.start + frame for frame, name in clip.markers}
            pairs = [
                (named[m.name] if m.name in named else int(m.name), m.frame)
                for m in scene.timeline_markers
                if m.name in named or m.name.isdecimal()
            ]
            if not pairs:
                raise MotionError(
                    "Name a timeline marker after the frame that is to go there, or after one of the action's markers"
                )
        if pairs and scope.stop - scope.start < len(clip):
            pairs += [(clip.start + frame,) * 2 for frame in (scope.start, scope.stop - 1)]
        return TimeMap.through(len(clip), pairs, self.smooth, clip.start)


class MOTIONWRIGHT_OT_add_frame_pair(QuickOperator):
    """Add a pair for Warp Time"""

    bl_idname = "motionwright.add_frame_pair"
    bl_label = "Add Frame Pair"
    needs, writes = None, False

    def run(self, context: Any) -> str:
        settings = context.scene.motionwright
        pair, settings.active_pair = settings.frame_pairs.add(), len(settings.frame_pairs) - 1
        pair.old = pair.new = context.scene.frame_current
        return ""


class MOTIONWRIGHT_OT_remove_frame_pair(QuickOperator):
    """Remove the highlighted pair"""

    bl_idname = "motionwright.remove_frame_pair"
    bl_label = "Remove Frame Pair"
    needs, writes = None, False

    def run(self, context: Any) -> str:
        settings = context.scene.motionwright
        settings.active_pair = self.remove_from(settings.frame_pairs, settings.active_pair, "pair")
        return ""


class MOTIONWRIGHT_OT_shift(options.ScopeOptions, FormOperator):
    """Move the take along the timeline. Selected bones, or a range, lag or lead within the take's own frames"""

    bl_idname = "motionwright.shift"
    bl_label = "Shift"
    needs, asks_first = "OBJECT", True

    frames: IntProperty(
        name="Frames", description="How many frames later; negative for earlier", default=10, min=-500_000, max=500_000
    )

    def work(self, context: Any) -> Work[str]:
        from ...core.edit.scope import with_bones_of
        from ...core.timing.resampling import delayed
        from ..bridge.takes import edits, writing

        take = yield from edits.open_keys(context.active_object)
        clip, scope, count = take.clip, edits.scope_of(take, self), 0
        if scope.bones is None and scope.stop - scope.start == len(clip):
            writing.shift(take.rig, clip, self.frames)
        else:
            late = delayed(clip, self.frames)
            count = yield from edits.commit(
                take, scope.applied(clip, with_bones_of(clip, late, scope.bones)), self.keep_contacts, scope
            )
        return f"Shifted by {counted(self.frames, 'frame')}{replanted(count)}"


class MOTIONWRIGHT_OT_reverse(options.ScopeOptions, FormOperator):
    """Play the take backward"""

    bl_idname = "motionwright.reverse"
    bl_label = "Reverse"
    needs = "OBJECT"

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ...core.edit.scope import with_bones_of
        from ...core.timing.resampling import reverse
        from ..bridge.takes import edits

        take = yield from edits.open_keys(context.active_object)
        clip, scope, frames = take.clip, edits.scope_of(take, self), np.arange(len(take.clip))
        result, is_whole = reverse(clip, scope.start, scope.stop), scope.stop - scope.start == len(clip)
        frames[scope.start : scope.stop] = frames[scope.start : scope.stop][::-1].copy()
        if scope.bones is None:
            count = yield from edits.commit(
                take, scope.applied(clip, result), self.keep_contacts and not is_whole, scope, frames
            )
        else:
            count = yield from edits.commit(
                take, scope.applied(clip, with_bones_of(clip, result, scope.bones)), self.keep_contacts, scope
            )
        return f"Reversed {counted(scope.stop - scope.start, 'frame')}{replanted(count)}"


def _convert(take: "Take", old: float, new: float, keep_contacts: bool) -> Work[str]:
    from ...core.timing.time_map import TimeMap

    summary = yield from _commit_map(take, TimeMap.steady(len(take.clip), old / new), keep_contacts, fps=new)
    return f"{old:.5g} fps to {new:.5g}: {summary}"


class MOTIONWRIGHT_OT_change_frame_rate(options.ContactOptions, MotionOperator):
    """Give the take another number of frames a second, at the same speed"""

    bl_idname = "motionwright.change_frame_rate"
    bl_label = "Change Frame Rate"
    needs, asks_first = "OBJECT", True

    fps: FloatProperty(
        name="Frame Rate", description="The new frames a second", default=30, min=1, max=1000, precision=3
    )
    set_scene: BoolProperty(
        name="Set the Scene's Too", description="Other animation in the scene then plays at another speed"
    )

    def work(self, context: Any) -> Work[str]:
        from ..bridge import scenes
        from ..bridge.takes import edits

        take = yield from edits.open_keys(context.active_object)
        summary = yield from _convert(take, take.clip.fps, self.fps, self.keep_contacts)
        if self.set_scene:
            scenes.set_scene_rate(self.fps)
        return summary


class MOTIONWRIGHT_OT_match_frame_rate(MotionOperator):
    """Make a take that was captured at another frame rate play at its true speed"""

    bl_idname = "motionwright.match_frame_rate"
    bl_label = "Match Frame Rate"
    needs = "OBJECT"

    change: EnumProperty(
        name="Change",
        description="Which of the two gives way",
        items=[
            ("TAKE", "Take", "Convert the take to the scene's rate"),
            ("SCENE", "Scene", "Set the scene to the take's rate"),
        ],
    )

    def work(self, context: Any) -> Work[str]:
        from ..bridge import scenes
        from ..bridge.takes import edits, takes

        obj = context.active_object
        rate = takes.with_any_body((yield from stage(takes.open_motion(obj), 0, 0.2)), with_skin=False).clip.fps
        if abs(rate / scenes.scene_rate() - 1) < 1e-4:
            return f"Nothing shows that the take is not {rate:.5g} fps, as the scene is. If it is not, set Take fps"
        if self.change == "SCENE":
            scenes.set_scene_rate(rate)
            return f"The scene now runs at {rate:.5g} fps"
        take = yield from stage(edits.open_keys(obj), 0.2, 0.3)
        return (yield from stage(_convert(take, rate, scenes.scene_rate(), True), 0.3, 1))
