"""Adding takes to the library, removing them, looking at them and labelling them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ...core.errors import MotionError
from ...core.io.formats import TAKE_FILTER
from ...core.wording import counted
from ...core.work import Work, finish, stage
from ..base.runner import MotionOperator, Outcome, QuickOperator
from ..bridge.properties.access import active_object, scene_settings
from ..bridge.properties.library import RELATIVE_PATH, highlighted


def _action_names(_operator: object, _context: Context, _text: str) -> list[str]:
    return [action.name for action in bpy.data.actions if not action.name.startswith(".")]


class _AddTakes(MotionOperator):
    needs = None

    mirrored: BoolProperty(name="Mirrored Copies", description="Also add each take with left and right swapped")

    def add_takes(self, sources: Sequence[Callable]) -> Work[str]:
        """Adds the takes that each of `sources` gives when called. Unless all fail, one that does is only named."""
        from ...core.library.library import MOST_FRAMES
        from ..bridge.library import library

        library.settings()
        found, errors, sides = [], [], (False, True) if self.mirrored else (False,)
        for index, source in enumerate(sources):
            try:
                for take, is_mirrored in ((t, side) for t in source() for side in sides):
                    work = library.open_entry(take, is_mirrored)
                    found.append((take, (yield from stage(work, index / len(sources), (index + 1) / len(sources)))))
            except MotionError as error:
                errors.append(str(error))
            if sum(len(entry) for _, entry in found) > MOST_FRAMES:
                raise MotionError(f"These takes have over {MOST_FRAMES:,} frames, which is the limit. Add fewer")
        if not found:
            raise MotionError(errors[0])
        self.warn(*errors)
        before = len(library.settings().takes)
        for take, entry in found:
            library.store(take, entry)
        self.warn(library.why_too_large(library.settings().takes))
        total = len(library.settings().takes)
        if total == before:
            return "The library has that already"
        names = sorted({label.name for _, entry in found for label in entry.labels})
        seconds = sum(entry.seconds for _, entry in found)
        what = f'"{found[0][1].name}"' if len(found) == 1 else f"{total - before} takes"
        return f"Added {what}: {seconds:.1f} s{' of ' if names else ''}{', '.join(names)}. The library has {total}"


class MOTIONWRIGHT_OT_library_add(_AddTakes):
    """Add the takes of the selected rigs to the library, with labels from their speed and turning"""

    bl_idname = "motionwright.library_add"
    bl_label = "Add to Library"

    action: StringProperty(
        name="Action",
        description="Of any rig in the file. If empty, those that the selected rigs play",
        search=_action_names,
        options={"SKIP_SAVE"},
    )
    all_actions: BoolProperty(
        name="All Actions", description="Add every action that fits a selected rig", options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Work[str]:
        from ..bridge.curves import actions
        from ..bridge.library.library_takes import ActionTake
        from ..bridge.takes import other_takes

        active, selected = context.active_object, context.selected_objects or ()
        rigs = [obj for obj in dict.fromkeys([active, *selected]) if obj and obj.type == "ARMATURE"]
        if self.action:
            chosen = {other_takes.find_action(self.action): active}
        elif self.all_actions:
            chosen = {action: rig for rig in rigs for action in actions.fitting(rig)}
        else:
            chosen = {action: rig for rig in rigs if (action := actions.action_of(rig))}
        if not chosen:
            raise MotionError("Select a rig that has a take, or name an action")
        if active and active.mode == "EDIT":
            raise MotionError("Leave Edit Mode first")
        sources = [lambda a=a, rig=rig: [ActionTake(a, other_takes.owner_of(a, rig))] for a, rig in chosen.items()]
        return (yield from self.add_takes(sources))


class MOTIONWRIGHT_OT_library_add_files(_AddTakes):
    """Add a folder of takes, or some files of it. The scene keeps compact copies, not actions"""

    bl_idname = "motionwright.library_add_files"
    bl_label = "Add Folder to Library"

    directory: StringProperty(name="Folder", description="Holds the takes", subtype="DIR_PATH", options=RELATIVE_PATH)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default=TAKE_FILTER, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Outcome:
        return self.execute(context) if bpy.app.background else self.ask(context, for_files=True)

    def work(self, context: Context) -> Work[str]:
        from ..bridge.io import files
        from ..bridge.library.library_takes import takes_in_file

        if not self.directory:
            raise MotionError("Choose a folder of takes")
        folder = Path(bpy.path.abspath(self.directory)).resolve()
        paths = [folder / file.name for file in self.files if file.name] or files.takes_in(folder)
        return (yield from self.add_takes([lambda path=path: takes_in_file(path) for path in paths]))


class MOTIONWRIGHT_OT_library_remove(QuickOperator):
    """Take the highlighted take out of the library. Its action or file stays"""

    bl_idname = "motionwright.library_remove"
    bl_label = "Remove from Library"
    needs = None

    all: BoolProperty(name="All", description="Empty the library", options={"SKIP_SAVE"})

    def run(self, context: Context) -> str:
        from ..bridge.library import library

        stored, graph = library.settings(), scene_settings(context.scene).graph
        for _ in range(max(len(stored.takes), 1) if self.all else 1):
            item = highlighted(stored.takes, 0 if self.all else stored.active_take, "take")
            holder, uid = item.packed, item.uid
            if item.action and not item.action.library:
                item.action.use_fake_user |= item.action.users == 1  # or it would go when the file is closed
            stored.active_take = self.remove_from(stored.takes, 0 if self.all else stored.active_take, "take")
            library.release(holder)
            for rows in (graph.bans, graph.transitions, graph.hubs):
                stale = [n for n, row in enumerate(rows) if uid in (row.take, getattr(row, "other_take", 0))]
                for index in reversed(stale):
                    rows.remove(index)
        return f"The library has {counted(len(stored.takes), 'take')}"


class MOTIONWRIGHT_OT_library_show(MotionOperator):
    """Play the highlighted take of the library on the active rig, as an action of its own"""

    bl_idname = "motionwright.library_show"
    bl_label = "Play on Rig"

    def work(self, context: Context) -> Work[str]:
        from ..bridge.library import library, target_rigs
        from ..bridge.takes import new_takes

        item = library.highlighted_take()
        host = yield from stage(new_takes.open_host(active_object(context)), 0, 0.1)
        takes = yield from stage(library.open_library(host, [item]), 0.1, 0.3)
        source = yield from stage(takes.source(takes[0]), 0.3, 0.7)
        yield from stage(target_rigs.preview(host, source.clip, takes[0].first), 0.7, 1)
        return f'"{takes[0].name}" plays from frame {takes[0].first}. Go Back ends the preview'


class MOTIONWRIGHT_OT_add_label(QuickOperator):
    """Label a span of the highlighted take"""

    bl_idname = "motionwright.add_label"
    bl_label = "Add Label"
    needs = None

    label: StringProperty(name="Label", description="Any word, such as sneak", default="label")
    frame_start: IntProperty(name="Start", description="First frame; equal to End for the whole take")
    frame_end: IntProperty(name="End", description="Last frame")

    def run(self, context: Context) -> str:
        from ..bridge.library import library, library_takes

        item = library.highlighted_take()
        entry = finish(library.open_entry(library_takes.take_of(item), item.is_mirrored))
        span = self.frame_start, self.frame_end
        label = item.labels.add()
        label.name, item.active_label = self.label, len(item.labels) - 1
        label.frame_start, label.frame_end = span if span[0] != span[1] else map(entry.own_frame, (0, len(entry) - 1))
        return ""


class MOTIONWRIGHT_OT_remove_label(QuickOperator):
    """Remove the highlighted label"""

    bl_idname = "motionwright.remove_label"
    bl_label = "Remove Label"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).library
        item = highlighted(stored.takes, stored.active_take, "take")
        item.active_label = self.remove_from(item.labels, item.active_label, "label")
        return ""


class MOTIONWRIGHT_OT_suggest_labels(MotionOperator):
    """Replace the labels of the highlighted take with those that its speed and turning suggest"""

    bl_idname = "motionwright.suggest_labels"
    bl_label = "Suggest Labels"
    needs = None

    def work(self, context: Context) -> Work[str]:
        from ..bridge.library import library, library_takes

        item = library.highlighted_take()
        entry = yield from library.open_entry(library_takes.take_of(item), item.is_mirrored)
        library.store_labels(item, entry, entry.labels)
        return f"{counted(len(entry.labels), 'label')} suggested"
