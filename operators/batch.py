"""Many takes onto one or several characters."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ..core.errors import MotionError
from ..core.work import Work, finish
from .bridge.curves import actions
from .bridge.originals import why_not_editable
from .bridge.stored.library import RELATIVE_PATH
from .bridge.stored.options import BATCH_OUTPUTS, RetargetOptions
from .retarget import CharacterOperator, find_source, rig_name
from .wording import counted


class MOTIONWRIGHT_OT_retarget_batch(RetargetOptions, CharacterOperator):
    """Retarget all of the source's actions, or a folder of files, onto every selected character"""

    bl_idname = "motionwright.retarget_batch"
    bl_label = "Retarget Batch"

    directory: StringProperty(
        name="Folder",
        description="Of BVH, FBX and glTF takes. If empty: the source's actions",
        subtype="DIR_PATH",
        options={"SKIP_SAVE", *RELATIVE_PATH},
    )
    source: rig_name("Source", "The rig whose actions are the takes, if no folder is given")
    output: EnumProperty(
        name="Output",
        description="How the results are kept. The characters go on playing what they did",
        items=BATCH_OUTPUTS,
    )
    takes: EnumProperty(
        name="Takes",
        description="Where the takes come from when the operator is started from the interface",
        items=[
            ("ACTIONS", "Source's Actions", "Every action that fits the source"),
            ("FOLDER", "Folder", "Ask for a folder"),
        ],
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if self.takes == "FOLDER" and not self.directory:
            return self.ask(context, for_files=True)
        return super().invoke(context, event)

    def work(self, context: Any) -> Work[str]:
        from .bridge import characters, scenes
        from .shared import jobs

        source = None if self.directory else find_source(context, self.source)
        skipped = (source, context.scene.motionwright.source)
        objects = [
            context.active_object,
            *(
                o
                for o in context.selected_objects
                if o.type == "ARMATURE" and o not in (*skipped, context.active_object)
            ),
        ]
        if reason := next(filter(None, map(why_not_editable, objects)), ""):
            raise MotionError(reason)
        targets = [finish(jobs.Target.open(obj, self)) for obj in objects]
        sources, made, failures = self._sources(source, objects), list[tuple[Any, Any]](), []
        try:
            for number, (name, opener) in enumerate(sources):
                yield number / len(sources)
                try:
                    with opener as rig:
                        take = finish(jobs.open_source(rig, any(target.character for target in targets)))
                        results = [finish(target.retarget(take, scenes.scene_rate())) for target in targets]
                except MotionError as error:
                    failures.append(str(error) if name in str(error) else f'"{name}": {error}')
                    continue
                for obj, result in zip(objects, results, strict=True):
                    result.maps.clear()
                    with characters.shelved(obj):
                        result.write(f"{Path(name).stem if source is None else name} on {obj.name}")
                        made.append((obj, actions.action_of(obj)))
                    self.warn(*(f'"{name}": {warning}' for warning in result.report.warnings))
        except GeneratorExit:
            bpy.data.batch_remove([action for _, action in made])
            raise
        if not made:
            raise MotionError(failures[0])
        self.warn(*failures)
        for obj, action in made:
            action.use_fake_user = True
            if self.output == "NLA":
                actions.add_muted_track(obj, action)
        return (
            f"Made {counted(len(made), 'action')} from {counted(len(sources) - len(failures), 'take')}"
            + f"; {len(failures)} failed" * bool(failures)
        )

    def _sources(self, source: Any, targets: list[Any]) -> list[tuple[str, AbstractContextManager[Any]]]:
        """Each take's name, and a block within which a rig plays it."""
        from .bridge import other_takes
        from .bridge.exchange import files

        if source is None:
            return [(path.name, _in_file(path)) for path in files.takes_in(Path(bpy.path.abspath(self.directory)))]
        theirs = {obj.data for obj in targets} - {source.data}
        fitting = [a for a in actions.fitting(source) if a.motionwright.armature not in theirs]  # type: ignore[attr-defined]
        if not fitting:
            raise MotionError(f'No action fits the bones of "{source.name}"')
        return [(action.name, other_takes.played_by(source, action)) for action in fitting]


@contextmanager
def _in_file(path: Path) -> Iterator[Any]:
    from .bridge.exchange import files

    with files.borrowed(path) as imported:
        yield imported.rig
