"""Snap-together clips for a game engine."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from ...core.errors import MotionError
from ...core.wording import counted, millimetres
from ...core.work import Work, stage
from ..base.runner import MotionOperator, Outcome, QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.access import active_object, current_scene, scene_settings
from ..bridge.properties.library import RELATIVE_PATH, name_of

WORST_SLIDE = 0.015  # metres on a person that a foot may slide without a warning


class MOTIONWRIGHT_OT_add_hub(MotionOperator):
    """Make the current frame a hub: of the take that the rig plays, or else of the highlighted take of the library"""

    bl_idname = "motionwright.add_hub"
    bl_label = "Add Hub"
    needs = None

    def work(self, context: Context) -> Work[str]:
        from ...core.graph.hubs import PASSING
        from ..bridge.library import library

        stored, hubs = library.settings(), scene_settings(context.scene).graph.hubs
        action = action_of(context.active_object)
        playing = (item for item in stored.takes if action and item.action == action and not item.is_mirrored)
        item = next(playing, None) or library.highlighted_take()
        entry, now = (yield from library.open_library(None, [item]))[0], current_scene(context).frame_current
        # A preview plays at the scene's rate, whatever the take's own.
        frame = entry.frame_at(now) if item.action == action else now - entry.first
        if not 0 <= frame < len(entry) or (item.action == action and abs(entry.own_frame(frame) - now) > entry.step):
            raise MotionError(f'Frame {now} is not in "{entry.name}". Go to the pose that is to be a hub')
        names = [name for name, start, stop in entry.labels if start <= frame < stop and name not in PASSING]
        name = (names or ["hub"])[0]
        name = f"{name} {len(hubs) + 1}" if name in hubs else name
        hub = hubs.add()
        hub.name, hub.take, hub.frame = name, item.uid, entry.own_frame(frame)
        scene_settings(context.scene).graph.active_hub = len(hubs) - 1
        return f'The hub "{name}" is frame {hub.frame} of "{name_of(item)}"'


class MOTIONWRIGHT_OT_remove_hub(QuickOperator):
    """Remove the highlighted hub"""

    bl_idname = "motionwright.remove_hub"
    bl_label = "Remove Hub"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).graph
        stored.active_hub = self.remove_from(stored.hubs, stored.active_hub, "hub")
        return ""


class MOTIONWRIGHT_OT_find_hubs(MotionOperator):
    """Replace the hubs with one for each gait: the pose that the most takes come near"""

    bl_idname = "motionwright.find_hubs"
    bl_label = "Find Hubs"
    needs = None

    def work(self, context: Context) -> Work[str]:
        from ...core.graph.hubs import find_hubs
        from ..bridge.library import graphs

        opened = yield from stage(graphs.open_graph(None), 0, 0.9)
        hubs, rows = (yield from stage(find_hubs(opened.graph, opened.library), 0.9, 1)), scene_settings().graph.hubs
        opened.remember()
        rows.clear()
        for hub in hubs:
            row, entry = rows.add(), opened.library[hub.take]
            row.name, row.take, row.frame = hub.name, entry.uid, entry.own_frame(hub.frame)
        return ", ".join(f'"{hub.name}" is met {counted(len(hub.nodes), "time")}' for hub in hubs)


class MOTIONWRIGHT_OT_snap_clips(MotionOperator):
    """Make actions that meet exactly at the hubs, and a JSON file that tells a game how they follow each other"""

    bl_idname = "motionwright.snap_clips"
    bl_label = "Export Snap Clips"

    filepath: StringProperty(
        name="File",
        description="For the JSON. If empty, it goes into a text of this file",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background:
            return self.execute(context)
        self.filepath = self.filepath or "clips.json"
        return self.ask(context, for_files=True)

    def work(self, context: Context) -> Work[str]:
        import numpy as np

        from ...core.feet.checking import measure_slide
        from ...core.graph.hubs import find_choices, find_hubs
        from ...core.graph.snapping import described, snap_clips
        from ..bridge.library import snap_exports, target_rigs
        from ..shared import synthesis

        obj = active_object(context)
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".json")) if self.filepath else None
        if path and not path.parent.is_dir():
            raise MotionError(f'There is no folder "{path.parent}"')
        host, opened = yield from stage(synthesis.open_graph(obj), 0, 0.2)
        graph, library, body = opened.graph, opened.library, host.known_body
        hubs = yield from stage(find_hubs(graph, library, opened.picked_hubs()), 0.2, 0.25)
        clips = yield from stage(snap_clips(graph, library, hubs, find_choices(graph, hubs)), 0.25, 0.8)
        home, writers = np.r_[library.known_performer.rest.offsets[0, 0, :2], 0], []
        for count, one in enumerate(clips):
            work = target_rigs.keying(host, one.clip.moved(body.root_bone, home), 1)
            write = yield from stage(work, 0.8 + 0.2 * count / len(clips), 0.8 + 0.2 * (count + 1) / len(clips))
            writers.append((f"Snap {one.title(hubs)}", write))
        unit = current_scene(context).unit_settings.scale_length
        names, where = snap_exports.export(obj, writers, lambda names: described(hubs, clips, names, unit), path)
        opened.remember()
        slides = [measure_slide(one.clip, body) for one in clips]
        self.warn(*opened.warnings)
        for name, slide in zip(names, slides, strict=True):
            if slide.worst.amount > WORST_SLIDE:
                self.warn(f'A foot slides {millimetres(slide.worst.amount)} in "{name}". Try another hub')
        mean = millimetres(float(np.mean([slide.mean for slide in slides])))
        made = f"{counted(len(clips), 'action')} between {counted(len(hubs), 'hub')}"
        return f"{made}, slide {mean}; described in {where}"
