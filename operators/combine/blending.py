"""Blending takes, with sliders that pose the rig as they are dragged."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import FloatProperty

from ...core.errors import MotionError
from ...core.wording import counted
from ...core.work import Work, finish, stage
from ..base.choosing import TakeOperator, action_name, chosen_takes, matches_text
from ..base.runner import QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.blending import BlendOptions, blend_weight
from ..bridge.takes import weights
from ..bridge.viewport import previews

if TYPE_CHECKING:
    import numpy as np

    from ...core.clip import Clip


def preview(_owner: Any, context: Any) -> None:
    obj, settings = context.active_object, context.scene.motionwright.blend
    items = [item for item in settings.takes if item.action]
    if not (items and settings.show_preview and action_of(obj)) or MOTIONWRIGHT_OT_blend.why_not(context):
        return previews.stop()
    takes = [(item.action.name, [(pair.frame, pair.other_frame) for pair in item.matches]) for item in items]
    kind = repr(("blend", takes, [getattr(settings, name) for name in (*BlendOptions.__annotations__, "metric")]))
    # A slider cannot report. Blend will say what is wrong.
    with suppress(MotionError):
        (previews.running(kind, obj) or _start_preview(kind, context)).show(context.scene.frame_current)


def _start_preview(kind: str, context: Any) -> previews.Preview:
    import numpy as np

    from ...core.adapt.upright import turned_upright
    from ...core.edit.placing import PlanarTransform
    from ...core.feet.tracks import hips_track
    from ..bridge.takes import takes
    from ..shared.mixes import Mix

    previews.stop()
    scene, take = context.scene, finish(takes.open_take(context.active_object, with_skin=False))
    mix = finish(Mix.open(take, chosen_takes(context, "", ""), scene.motionwright.blend))
    made: dict[bytes, Any] = {}

    def pose_at(frame: int) -> "Clip":
        shares = weights.weights_of(
            [item for item in scene.motionwright.blend.takes if item.action], take.reading.frames
        )
        if shares.tobytes() not in made:
            made.clear()
            made[shares.tobytes()] = mix.blend(shares)
        blend = made[shares.tobytes()]
        pose = blend.poses(np.abs(blend.times[0] - frame).argmin()[None])
        if mix.mixer.is_in_place:
            here, there = (
                hips_track(c, mix.mixer.body)[0] * [1, 1, 0] for c in (pose, take.clip.cut(frame, frame + 1))
            )
            pose = PlanarTransform.between(here, there, 0.0).applied(pose, blend.sources[0].placing.bone)
        return turned_upright(pose, take.up, back=True)

    return previews.start(previews.Preview(kind, take, pose_at))


class _BlendOperator(BlendOptions, TakeOperator):
    def unused(self) -> set[str]:
        """The Blend list has takes, weights and matches of its own."""
        is_listed = not self.other and self.is_ready(bpy.context)
        return ({"other", "weight", "matches"} if is_listed else set()) | (
            set() if self.only_selected or self.timing == "AS_IS" else {"start"}
        )

    def blended(self, context: Any, others: list, shares: "np.ndarray | None") -> Work[str]:
        """With no `shares`, the weights are the list's."""
        from ...core.stack.reports import match_note, match_warning
        from ..bridge.takes import takes
        from ..shared import mixes

        take = yield from stage(takes.open_take(context.active_object), 0, 0.1)
        if shares is None:
            items = [item for item in context.scene.motionwright.blend.takes if item.action]
            shares = weights.weights_of(items, take.reading.frames)
        mix = yield from stage(mixes.Mix.open(take, others, self, is_steady=shares.shape[1] == 1), 0.1, 0.5)
        clip, times, report = yield from stage(mix.result(shares), 0.5, 0.85)
        yield from stage(mix.mixer.commit(clip, times), 0.85, 1)
        distance = mix.registration.mismatch
        self.warn("" if mix.is_layer else match_warning(distance), *report.warnings)
        first, last = (
            take.clip.start + int(time)
            for time in ((0, mix.period) if mix.period else mix.registration.times[0, [0, -1]])
        )
        match = "" if mix.is_layer else f", {match_note(distance)}"
        return f"Blended frames {first} to {last} into {counted(len(clip), 'frame')}{match}; {report.summary}"


class MOTIONWRIGHT_OT_blend(_BlendOperator):
    """Mix the take with others, in step and with planted feet"""

    bl_idname = "motionwright.blend"
    bl_label = "Blend"

    other: action_name("Other", "The take to blend with. If empty: the takes and weights of the Blend list")
    weight: blend_weight("0 is the rig's own take, and 1 the other")
    matches: matches_text()

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        others = chosen_takes(context, self.other, self.matches)
        return self.blended(context, others, np.array([[self.weight]]) if self.other else None)


class MOTIONWRIGHT_OT_add_difference(_BlendOperator):
    """Add to the take what sets one take apart from another, such as a tired walk from a normal one"""

    bl_idname = "motionwright.add_difference"
    bl_label = "Add Difference"

    other: action_name("Styled", "The take that has the style")
    base: action_name("Plain", "The same motion without it")
    weight: FloatProperty(
        name="Weight", description="How much is added", default=1, min=-4, max=4, soft_min=-1, soft_max=2
    )

    def is_ready(self, context: Any) -> bool:
        return bool(self.other and self.base)

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ..bridge.takes.other_takes import find_action

        others = [(find_action(name), ()) for name in (self.other, self.base)]
        return self.blended(context, others, np.array([[self.weight], [-self.weight]]))


class MOTIONWRIGHT_OT_add_blend_take(QuickOperator):
    """Add a take to the Blend list"""

    bl_idname = "motionwright.add_blend_take"
    bl_label = "Add Take to Blend"
    needs = None

    def run(self, context: Any) -> str:
        settings = context.scene.motionwright.blend
        settings.takes.add()
        settings.active_take = len(settings.takes) - 1
        return ""


class MOTIONWRIGHT_OT_remove_blend_take(QuickOperator):
    """Remove the highlighted take from the Blend list, with the keys of its weight"""

    bl_idname = "motionwright.remove_blend_take"
    bl_label = "Remove Take from Blend"
    needs = None

    def run(self, context: Any) -> str:
        settings = context.scene.motionwright.blend
        previews.stop()
        if settings.active:
            weights.drop_keys(settings.takes, settings.active_take)
        settings.active_take = self.remove_from(settings.takes, settings.active_take, "take")
        return ""


LISTENERS = {"blend": preview}
