"""Cutting takes, and repairing parts of them."""

import re
from typing import Any

from bpy.props import BoolProperty, FloatProperty, StringProperty

from ...core.errors import MotionError
from ...core.wording import counted, replanted
from ...core.work import Work, stage
from ..base.runner import MotionOperator
from ..bridge.properties import options


class _SpanOperator(options.RangeOptions, MotionOperator):
    needs = "OBJECT"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        """Started from a menu, it asks for the range, and offers the preview range or the scene's."""
        if self.frame_start != self.frame_end:
            return super().invoke(context, event)
        scene = context.scene
        preview = scene.frame_preview_start, scene.frame_preview_end
        self.frame_start, self.frame_end = preview if scene.use_preview_range else (scene.frame_start, scene.frame_end)
        return self.ask(context)

    def span(self, clip: Any) -> tuple[int, int]:
        from ...core.edit.scope import frames_of

        if self.frame_start == self.frame_end:
            raise MotionError("Give a range, with an End after its Start")
        return frames_of(clip, self.frame_start, self.frame_end)


class MOTIONWRIGHT_OT_trim(_SpanOperator):
    """Keep the range and drop the rest. Frames keep their numbers"""

    bl_idname = "motionwright.trim"
    bl_label = "Trim"

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ..bridge.takes import edits

        take = yield from edits.open_keys(context.active_object)
        start, stop = self.span(take.clip)
        yield from edits.commit(take, take.clip.cut(start, stop), False, frames=np.arange(start, stop))
        return f"Kept {stop - start:,} of {len(take.clip):,} frames"


class MOTIONWRIGHT_OT_split(MotionOperator):
    """Make a new action of each part between markers, named after the marker that starts it. The take stays as it is"""

    bl_idname = "motionwright.split"
    bl_label = "Split into Takes"
    needs = "OBJECT"

    at: StringProperty(
        name="At",
        description='Frames to split at, with names if you like: "1 Walk, 120 Turn, 300". '
        "If empty: the action's markers, or else the timeline's",
        options={"SKIP_SAVE"},
    )
    from_frame_one: BoolProperty(name="From Frame 1", description="Start each new take on frame 1", default=True)

    def work(self, context: Any) -> Work[str]:
        from dataclasses import replace

        from ..bridge.takes import edits, writing

        obj = context.active_object
        take = yield from edits.open_keys(obj)
        clip = take.clip
        names = {frame: name for frame, name in self._marks(context, clip) if 0 <= frame < len(clip) - 1}
        if not any(names):
            raise MotionError(
                f"Add a marker, or give a frame to split at, between {clip.start + 1} and {clip.start + len(clip) - 2}"
            )
        starts = sorted({0, *names})
        made = []
        for number, (start, stop) in enumerate(zip(starts, [*starts[1:], len(clip)], strict=True), start=1):
            part = replace(clip.cut(start, stop), start=1 if self.from_frame_one else clip.start + start)
            name = names.get(start) or f"{(obj.animation_data.action or obj).name} {number}"
            made.append(writing.write_apart(take.rig, take.reading.basis.cut(start, stop), part, name).name)
        return f"Made {counted(len(made), 'take')}: {', '.join(made[:6])}" + ", ..." * (len(made) > 6)

    def _marks(self, context: Any, clip: Any) -> list[tuple[int, str]]:
        if not self.at.strip():
            return list(clip.markers) or [
                (marker.frame - clip.start, marker.name) for marker in context.scene.timeline_markers
            ]
        found = [re.fullmatch(r"\s*(-?\d+)(?:\s+(.*?))?\s*", entry) for entry in self.at.split(",")]
        if not all(found):
            raise MotionError(f'"{self.at}" is not a list of frames such as "1 Walk, 120 Turn, 300"')
        return [(int(match[1]) - clip.start, match[2] or "") for match in found if match]


class MOTIONWRIGHT_OT_remove_span(options.ContactOptions, _SpanOperator):
    """Take the range out, and make what follows go on smoothly from where it began"""

    bl_idname = "motionwright.remove_span"
    bl_label = "Remove Span"

    blend: FloatProperty(
        name="Blend", description="How long the two sides take to meet", default=0.3, min=0, max=5, unit="TIME_ABSOLUTE"
    )

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ...core.edit.cutting import remove_span
        from ...core.edit.replanting import replant
        from ..bridge.takes import takes

        take = takes.with_any_body((yield from stage(takes.open_motion(context.active_object), 0, 0.2)))
        start, stop = self.span(take.clip)
        (result, joined), count = remove_span(take.clip, take.body, start, stop, self.blend), 0
        if self.keep_contacts and take.body:
            result, count = yield from stage(replant(result, take.body, joined), 0.2, 0.7)
        yield from stage(take.commit(result, np.r_[0:start, stop : len(take.clip)]), 0.7, 1)
        return f"Removed {counted(stop - start, 'frame')}{replanted(count)}"


class MOTIONWRIGHT_OT_heal(options.ContactOptions, _SpanOperator):
    """Rebuild the selected bones over the range, from a like moment of the take or from the range's edges"""

    bl_idname = "motionwright.heal"
    bl_label = "Heal Span"

    def work(self, context: Any) -> Work[str]:
        from ...core.edit.healing import heal
        from ..bridge.takes import edits

        take = yield from stage(edits.open_keys(context.active_object, allow_gaps=True), 0, 0.2)
        (start, stop), bones = self.span(take.clip), edits.selected_bones(take.rig)
        result, borrowed = heal(take.clip, start, stop, bones)
        count = yield from stage(edits.commit(take, result, self.keep_contacts), 0.2, 1)
        origin = "the range's edges" if borrowed is None else f"the like moment at frame {take.clip.start + borrowed}"
        extent = f"{counted(int(bones.sum()), 'bone')} over {counted(stop - start, 'frame')}"
        return f"Rebuilt {extent} from {origin}{replanted(count)}"


class MOTIONWRIGHT_OT_move_to_origin(MotionOperator):
    """Move the take along the floor, so that it starts at the world's origin"""

    bl_idname = "motionwright.move_to_origin"
    bl_label = "Move to Origin"
    needs = "OBJECT"

    face_forward: BoolProperty(name="Face Forward", description="Also turn a body to face -Y", default=True)
    at_current_frame: BoolProperty(
        name="At Current Frame", description="Put this frame at the origin, rather than the first"
    )

    def work(self, context: Any) -> Work[str]:
        from ...core.edit.placing import first_moving_frame, to_origin
        from ..bridge.takes import takes

        take = takes.with_any_body(
            (yield from stage(takes.open_motion(context.active_object), 0, 0.4)), with_skin=False
        )
        clip = take.clip
        frame = (
            min(max(context.scene.frame_current - clip.start, 0), len(clip) - 1)
            if self.at_current_frame
            else first_moving_frame(clip)
        )
        yield from stage(
            take.commit(to_origin(clip, take.body, frame, self.face_forward and take.body is not None)), 0.4, 1
        )
        return f"Frame {clip.start + frame} is at the origin"
