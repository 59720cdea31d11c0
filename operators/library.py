"""The library of takes, and their labels."""

import sys
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty

from ..core.errors import MotionError
from ..core.work import Work, stage
from .runner import MotionOperator


def _action_names(_operator: Any, _context: Any, _text: str) -> list[str]:
    return [action.name for action in bpy.data.actions if not action.name.startswith(".")]


class _Adding(MotionOperator):
    needs = None

    mirrored: BoolProperty(name="Mirrored Copies", description="Also add each take with left and right swapped")

    def added(self, sources: list[Any]) -> Work[str]:
        """Each of `sources` is a function that gives some takes. Unless all fail, one that does is only named."""
        from .bridge import library

        library.settings()
        found, errors = [], []
        for index, source in enumerate(sources):
            try:
                for take, is_mirrored in ((t, side) for t in source() for side in (False, True)[: 1 + self.mirrored]):
                    work = library.open_entry(take, is_mirrored)
                    found.append((take, (yield from stage(work, index / len(sources), (index + 1) / len(sources)))))
            except MotionError as error:
                errors.append(str(error))
        if not found:
            raise MotionError(errors[0])
        self.warn(*errors)
        before = len(library.settings().takes)
        for take, entry in found:
            library.store(take, entry)
        total = len(library.settings().takes)
        if total == before:
            return "The library has that already"
        names = sorted({label.name for _, entry in found for label in entry.labels})
        seconds = sum(len(entry) / entry.profile.fps for _, entry in found)
        what = f'"{found[0][1].name}"' if len(found) == 1 else f"{total - before} takes"
        return f"Added {what}: {seconds:.1f} s{' of ' * bool(names)}{', '.join(names)}. The library has {total}"


class MOTIONWRIGHT_OT_library_add(_Adding):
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

    def work(self, context: Any) -> Work[str]:
        from .bridge import actions, other_takes
        from .bridge.library_takes import ActionTake

        active = context.active_object
        rigs = [obj for obj in dict.fromkeys([active, *context.selected_objects]) if obj and obj.type == "ARMATURE"]
        if self.action:
            chosen = {other_takes.find_action(self.action): active}
        elif self.all_actions:
            chosen = {action: rig for rig in rigs for action in actions.fitting(rig)}
        else:
            chosen = {actions.action_of(rig): rig for rig in rigs if actions.action_of(rig)}
        if not chosen:
            raise MotionError("Select an armature that has a take, or name an action")
        if active and active.mode == "EDIT":
            raise MotionError("Leave Edit Mode first")
        sources = [lambda a=a, rig=rig: [ActionTake(a, other_takes.owner_of(a, rig))] for a, rig in chosen.items()]
        return (yield from self.added(sources))


class MOTIONWRIGHT_OT_library_add_files(_Adding):
    """Add a folder of BVH, FBX or glTF takes, or some files of it. The scene keeps compact copies, not actions"""

    bl_idname = "motionwright.library_add_files"
    bl_label = "Add Folder to Library"

    directory: StringProperty(name="Folder", description="Holds the takes", subtype="DIR_PATH")
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return self.execute(context) if bpy.app.background else self.ask(context, for_folder=True)

    def work(self, context: Any) -> Work[str]:
        from .bridge import files
        from .bridge.library_takes import takes_in_file

        if not self.directory:
            raise MotionError("Choose a folder of takes")
        folder = Path(bpy.path.abspath(self.directory)).resolve()
        paths = [folder / file.name for file in self.files if file.name] or files.takes_in(folder)
        return (yield from self.added([lambda path=path: takes_in_file(path) for path in paths]))


@bpy.app.handlers.persistent
def _file_closed(*_arguments: Any) -> None:
    if module := sys.modules.get(f"{__package__}.bridge.library"):
        module.forget()


HANDLERS = [("load_pre", _file_closed)]
