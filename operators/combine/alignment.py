"""Which frames of two takes belong together: seeing it, steering it, and retiming by it."""

from typing import TYPE_CHECKING

from bpy.types import Context

from ...core.errors import MotionError
from ...core.wording import counted
from ...core.work import Work, stage
from ..base.choosing import TakeOperator, action_name, chosen_takes, matches_text
from ..base.editing import Chosen, EditOperator
from ..base.runner import QuickOperator
from ..bridge.properties.access import active_object, current_scene, scene_settings
from ..bridge.properties.blending import BlendItem, MetricOptions
from ..bridge.viewport import grids

if TYPE_CHECKING:
    from ...core.stack.edit import Edit
    from ...core.stack.inputs import OtherTake
    from ..bridge.takes.takes import Take

PIXELS = 240  # along each side of the grid
PATH_POINTS = 500  # about twice the pixels, so that the path looks smooth
DARKEST = 95  # the percentile of the distances that is drawn black
TINT = (3.0, 2.0, 1.2, 0.0)  # powers of the nearness for red, green, blue and alpha: blue that pales to white


class _AlignOperator(MetricOptions, TakeOperator):
    other: action_name("Other", "The take to match. If empty: the highlighted one of the Blend list")
    matches: matches_text()

    def chosen(self, context: Context) -> Chosen:
        return chosen_takes(context, self.other, self.matches, only_active=True)


class MOTIONWRIGHT_OT_match_timing(_AlignOperator, EditOperator):
    """Retime the take so that its steps and gestures fall on the same frames as another's"""

    bl_idname = "motionwright.match_timing"
    bl_label = "Match Timing"

    def edit(self, take: "Take", *others: "OtherTake") -> "Edit":
        from ...core.stack.blends import MatchTiming

        return self.filled(MatchTiming, take, other=others[0])


class MOTIONWRIGHT_OT_show_alignment(_AlignOperator):
    """Draw how far each frame is from each of the other take's, with the path that matches them"""

    bl_idname = "motionwright.show_alignment"
    bl_label = "Show Alignment"
    bl_options = {"REGISTER"}
    writes = False

    def work(self, context: Context) -> Work[str]:
        import numpy as np

        from ...core.compare.alignment import align
        from ...core.stack.inputs import Mixer
        from ...core.stack.reports import match_note
        from ..bridge.takes.takes import open_take
        from ..shared.mixes import open_others

        obj, chosen = active_object(context), self.chosen(context)
        take = yield from stage(open_take(obj), 0, 0.15)
        (given,) = yield from stage(open_others(take, chosen), 0.15, 0.4)
        own, other = Mixer(take.clip, [given], take.known_body, self.metric).sources
        pairs = given.frame_pairs(take.clip)
        frames, times, distances = yield from stage(
            align(own.poses, other.poses, pairs, (own.span, other.span)), 0.4, 1
        )
        ours, theirs = (source.poses.at(np.linspace(0, len(source) - 1, PIXELS)) for source in (own, other))
        grid = theirs.grid(ours)
        near = (1 - (grid - grid.min()) / max(np.percentile(grid, DARKEST) - grid.min(), 1e-6)).clip(0, 1)[..., None]
        pixels = (near ** np.array(TINT)).astype(np.float32)
        size, verdict = np.array([len(own), len(other)]) - 1, match_note(float(distances.mean()))
        path = (np.column_stack([frames, times]) / size)[:: len(frames) // PATH_POINTS + 1]
        across, up = (
            f"{text}, frames {source.clip.start} to {source.clip.start + len(source) - 1}"
            for text, source in ((obj.name, own), (given.name, other))
        )
        grids.SHOWN[:] = [grids.Grid(pixels, path.tolist(), [pair / size for pair in pairs], across, up, verdict)]
        return f"{counted(len(frames), 'frame')} matched: {verdict}"


class MOTIONWRIGHT_OT_hide_alignment(QuickOperator):
    """Take the distance grid out of the viewport"""

    bl_idname = "motionwright.hide_alignment"
    bl_label = "Hide Alignment"
    bl_options = {"REGISTER"}
    needs = None

    def run(self, context: Context) -> str:
        grids.SHOWN.clear()
        return ""


class MOTIONWRIGHT_OT_add_match(QuickOperator):
    """Say that the current frame must meet a frame of the highlighted take"""

    bl_idname = "motionwright.add_match"
    bl_label = "Add Matching Frames"
    needs = None

    def run(self, context: Context) -> str:
        item = _highlighted(context)
        match = item.matches.add()
        match.frame = match.other_frame = current_scene(context).frame_current
        item.active_match = len(item.matches) - 1
        return ""


class MOTIONWRIGHT_OT_remove_match(QuickOperator):
    """Remove the highlighted pair of matching frames"""

    bl_idname = "motionwright.remove_match"
    bl_label = "Remove Matching Frames"
    needs = None

    def run(self, context: Context) -> str:
        item = _highlighted(context)
        item.active_match = self.remove_from(item.matches, item.active_match, "pair of frames")
        return ""


def _highlighted(context: Context) -> BlendItem:
    if (item := scene_settings(context.scene).blend.active) is None:
        raise MotionError("Highlight a take of the Blend list first")
    return item
