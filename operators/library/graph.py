"""Building the motion graph, and looking over its transitions."""

from bpy.types import Context

from ...core.errors import MotionError
from ...core.wording import counted
from ...core.work import Work, stage
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.properties.access import active_object, current_scene, scene_settings
from ..bridge.properties.graph import GraphSettings
from ..bridge.properties.library import highlighted, name_of

MOST_NAMED = 8  # takes that were left out; the list in the panel has them all


class MOTIONWRIGHT_OT_build_graph(MotionOperator):
    """Find where the library's takes can pass into each other, and say which are left out"""

    bl_idname = "motionwright.build_graph"
    bl_label = "Build Graph"
    needs = None

    def work(self, context: Context) -> Work[str]:
        from ..bridge.library import graphs

        opened = yield from graphs.open_graph(None)
        opened.remember()
        left_out, graph = opened.left_out, opened.graph
        self.warn(*(f'"{name}" {reason}' for name, reason in left_out[:MOST_NAMED]))
        if len(left_out) > MOST_NAMED:
            self.warn(f"{len(left_out) - MOST_NAMED} more are left out. They are marked in the Library")
        lasting = ", ".join(name for name in graph.lasting if name not in ("start", "stop"))
        summary = "{} join {}, and {}".format(*scene_settings().graph.summary.split("\n"))
        return f"{summary}. Can go on: {lasting}" if lasting else summary


class MOTIONWRIGHT_OT_list_transitions(MotionOperator):
    """List the closest transition from the highlighted take to each other one"""

    bl_idname = "motionwright.list_transitions"
    bl_label = "List from Take"
    needs = None

    def work(self, context: Context) -> Work[str]:
        from ...core.graph.diagram import best_between_takes
        from ..bridge.library import graphs, library

        item = library.highlighted_take()
        opened = yield from graphs.open_graph(None)
        graph, takes = opened.graph, [take for take, entry in enumerate(opened.library) if entry.uid == item.uid]
        leaving = graph.leaving((takes or [-1])[0])
        if not len(leaving):
            raise MotionError(f'No transition leaves "{name_of(item)}". Build Graph says why')
        opened.remember()
        opened.list_transitions(best := best_between_takes(graph, leaving).tolist())
        return f"{counted(len(leaving), 'transition')} leave it, into {counted(len(best), 'take')}"


class MOTIONWRIGHT_OT_preview_transition(MotionOperator):
    """Play the highlighted transition on the active rig, from the current frame. Go Back ends the preview"""

    bl_idname = "motionwright.preview_transition"
    bl_label = "Preview"

    def work(self, context: Context) -> Work[str]:
        from ...core.compare.poses import likeness
        from ...core.graph.planting import planted
        from ...core.graph.routes import start_at, transition_preview
        from ..bridge.library import target_rigs
        from ..shared import synthesis

        stored, start = scene_settings(context.scene).graph, current_scene(context).frame_current
        host, opened = yield from stage(synthesis.open_graph(active_object(context)), 0, 0.5)
        transition = opened.transition_of(highlighted(stored.transitions, stored.active_transition, "transition"))
        graph, body = opened.graph, host.known_body
        draft = yield from stage(transition_preview(graph, opened.library, transition), 0.5, 0.7)
        clip = yield from stage(planted(start_at(draft.clip, body, target_rigs.spot_of(host, start)), body), 0.7, 0.9)
        yield from stage(target_rigs.preview(host, clip, start), 0.9, 1)
        match = likeness(graph.transitions.distances[transition])
        return f"A {match} match, on frame {start + draft.joins[0].frame} of {start} to {start + len(clip) - 1}"


class MOTIONWRIGHT_OT_ban_transition(QuickOperator):
    """Never use the highlighted transition again, nor those just beside it"""

    bl_idname = "motionwright.ban_transition"
    bl_label = "Ban"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).graph
        row, ban = highlighted(stored.transitions, stored.active_transition, "transition"), stored.bans.add()
        for name in ("take", "frame", "other_take", "other_frame", "distance"):
            setattr(ban, name, getattr(row, name))
        stored.active_ban, was_played = len(stored.bans) - 1, row.is_played
        following = self.remove_from(stored.transitions, stored.active_transition, "transition")
        stored.active_transition = -1 if was_played else following
        return "Banned. Make the motion again to do without it" if was_played else "Banned"


class MOTIONWRIGHT_OT_lift_ban(QuickOperator):
    """Allow the highlighted transition again"""

    bl_idname = "motionwright.lift_ban"
    bl_label = "Lift Ban"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).graph
        stored.active_ban = self.remove_from(stored.bans, stored.active_ban, "ban")
        return ""


def _go_to_transition(stored: GraphSettings, context: Context) -> None:
    rows, index = stored.transitions, stored.active_transition
    if 0 <= index < len(rows) and rows[index].is_played:
        current_scene(context).frame_current = rows[index].played_on


LISTENERS = {"transition": _go_to_transition}
