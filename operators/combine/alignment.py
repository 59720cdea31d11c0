"""Which frames of two takes belong together: seeing it, steering it, and retiming by it."""

from typing import TYPE_CHECKING, Any

from ...core.errors import MotionError
from ...core.wording import counted
from ...core.work import Work, stage
from ..base.choosing import TakeOperator, action_name, chosen_takes, matches_text
from ..base.runner import QuickOperator
from ..bridge.properties.blending import MetricOptions
from ..bridge.viewport import grids

if TYPE_CHECKING:
    from ...core.blend.source import Source
    from ..shared.mixes import Mixer

PIXELS = 240


class _AlignOperator(MetricOptions, TakeOperator):
    other: action_name("Other", "The take to match. If empty: the highlighted one of the Blend list")
    matches: matches_text()

    def opened(self, context: Any) -> Work[tuple["Mixer", "Source", "Source", list[tuple[int, int]], str]]:
        from ..bridge.takes import takes
        from ..shared.mixes import Mixer

        ((action, matches),) = chosen_takes(context, self.other, self.matches, only_active=True)
        mixer = Mixer((yield from stage(takes.open_take(context.active_object), 0, 0.15)), self.metric)
        own = mixer.own()
        other = yield from stage(mixer.other(action), 0.15, 0.4)
        return mixer, own, other, mixer.frame_pairs(action, other, matches), action.name


class MOTIONWRIGHT_OT_match_timing(_AlignOperator):
    """Retime the take so that its steps and gestures fall on the same frames as another's"""

    bl_idname = "motionwright.match_timing"
    bl_label = "Match Timing"

    def work(self, context: Any) -> Work[str]:
        from dataclasses import replace

        import numpy as np

        from ...core.compare.alignment import align
        from ...core.stack.reports import match_note, match_warning
        from ...core.timing.resampling import retime
        from ...core.timing.time_map import TimeMap

        mixer, own, other, pairs, name = yield from self.opened(context)
        work = align(other.poses, own.poses, [pair[::-1] for pair in pairs], (other.span, own.span))
        frames, times, distances = yield from stage(work, 0.4, 0.55)
        # What has no match keeps its own speed.
        lead, tail = np.arange(-int(times[0]), 0), np.arange(1, int(len(own) - 1 - times[-1]) + 1)
        times = np.r_[times[0] + lead, times, times[-1] + tail]
        if own.clip.cycle:  # which must begin and end on its own ends
            times = (times - times[0]) * (len(own) - 1) / np.ptp(times)
        start = other.clip.start + int(frames[0]) - len(lead)
        clip, report = yield from stage(
            mixer.planted(replace(retime(own.clip, TimeMap(times)), start=start)), 0.55, 0.85
        )
        yield from stage(mixer.commit(clip, times), 0.85, 1)
        distance = float(distances.mean())
        self.warn(match_warning(distance), *report.warnings)
        return f'{counted(len(frames), "frame")} in step with "{name}", {match_note(distance)}; {report.summary}'


class MOTIONWRIGHT_OT_show_alignment(_AlignOperator):
    """Draw how far each frame is from each of the other take's, with the path that matches them"""

    bl_idname = "motionwright.show_alignment"
    bl_label = "Show Alignment"
    bl_options = {"REGISTER"}
    writes = False

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ...core.compare.alignment import align
        from ...core.stack.reports import match_note

        _, own, other, pairs, name = yield from self.opened(context)
        frames, times, distances = yield from stage(
            align(own.poses, other.poses, pairs, (own.span, other.span)), 0.4, 1
        )
        ours, theirs = (source.poses.at(np.linspace(0, len(source) - 1, PIXELS)) for source in (own, other))
        grid = theirs.grid(ours)
        near = (1 - (grid - grid.min()) / max(np.percentile(grid, 95) - grid.min(), 1e-6)).clip(0, 1)[..., None]
        pixels = (near ** np.array([3.0, 2.0, 1.2, 0.0])).astype(np.float32)
        size, verdict = np.array([len(own), len(other)]) - 1, match_note(float(distances.mean()))
        path = (np.column_stack([frames, times]) / size)[:: len(frames) // 500 + 1]
        across, up = (
            f"{text}, frames {source.clip.start} to {source.clip.start + len(source) - 1}"
            for text, source in ((context.active_object.name, own), (name, other))
        )
        grids.SHOWN[:] = [grids.Grid(pixels, path.tolist(), [pair / size for pair in pairs], across, up, verdict)]
        return f"{counted(len(frames), 'frame')} matched: {verdict}"


class MOTIONWRIGHT_OT_hide_alignment(QuickOperator):
    """Take the distance grid out of the viewport"""

    bl_idname = "motionwright.hide_alignment"
    bl_label = "Hide Alignment"
    bl_options = {"REGISTER"}
    needs = None

    def run(self, context: Any) -> str:
        grids.SHOWN.clear()
        return ""


class MOTIONWRIGHT_OT_add_match(QuickOperator):
    """Say that the current frame must meet a frame of the highlighted take"""

    bl_idname = "motionwright.add_match"
    bl_label = "Add Matching Frames"
    needs = None

    def run(self, context: Any) -> str:
        item = _highlighted(context)
        match = item.matches.add()
        match.frame = match.other_frame = context.scene.frame_current
        item.active_match = len(item.matches) - 1
        return ""


class MOTIONWRIGHT_OT_remove_match(QuickOperator):
    """Remove the highlighted pair of matching frames"""

    bl_idname = "motionwright.remove_match"
    bl_label = "Remove Matching Frames"
    needs = None

    def run(self, context: Any) -> str:
        item = _highlighted(context)
        item.active_match = self.remove_from(item.matches, item.active_match, "pair of frames")
        return ""


def _highlighted(context: Any) -> Any:
    if (item := context.scene.motionwright.blend.active) is None:
        raise MotionError("Highlight a take of the Blend list first")
    return item
