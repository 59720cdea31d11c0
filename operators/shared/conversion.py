"""One take's file to one result file and its report, for the shell command."""

import json
import os
import tempfile
import time
import traceback
from argparse import Namespace
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import MotionError
from ...core.feet.checking import find_pops
from ...core.work import finish
from ..bridge import characters
from ..bridge.exchange import files
from ..bridge.exchange.presets import Preset
from ..bridge.originals import why_not_editable
from . import jobs


def _stamp(path: Path | None) -> list[Any] | None:
    """Changes when the file does."""
    return [path.name, path.stat().st_size, int(path.stat().st_mtime)] if path and path.is_file() else None


class Conversion:
    def __init__(self, options: Namespace, takes: list[Path]) -> None:
        self.options, self.preset = options, list[Preset]()
        self.target: jobs.Target | None = None
        inputs = {path.resolve() for path in (*takes, options.character)}
        if clash := next((path for path in map(self.result_path, takes) if path.resolve() in inputs), None):
            raise MotionError(f'The result "{clash}" would overwrite an input. Choose another --output')

    def result_path(self, take: Path) -> Path:
        return self.options.output / (take.stem + files.EXPORT_SUFFIXES[self.options.format])

    def report_path(self, take: Path) -> Path:
        return self.options.output / f"{self.result_path(take).name}.json"

    def _inputs(self, take: Path) -> dict[str, Any]:
        options = self.options
        stamps = {"take": _stamp(take), "character": _stamp(options.character), "preset": _stamp(options.preset)}
        return stamps | {"rig": options.rig, "fps": options.fps, "travel": options.travel}

    def is_finished(self, take: Path) -> bool:
        with suppress(OSError, ValueError, KeyError, TypeError):
            report = json.loads(self.report_path(take).read_bytes())
            return (
                report["status"] == "done"
                and report["inputs"] == self._inputs(take)
                and self.result_path(take).is_file()
            )
        return False

    def is_pending(self, take: Path) -> bool:
        return self.options.force or not self.is_finished(take)

    def load_character(self) -> jobs.Target:
        if self.target:
            return self.target
        options, path = self.options, self.options.character
        if path.suffix.lower() == ".blend":
            try:
                bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), use_scripts=False)
            except RuntimeError:
                raise MotionError(f'"{path}" cannot be opened as a .blend file') from None
        else:
            bpy.ops.wm.read_homefile(use_empty=True)
            files.import_file(path)
        scene: Any = bpy.context.scene
        rigs = [obj for obj in scene.objects if (obj.name == options.rig if options.rig else obj.type == "ARMATURE")]
        if not rigs:
            raise MotionError(f'"{path.name}" has no armature' + f' named "{options.rig}"' * bool(options.rig))
        obj, settings = max(rigs, key=lambda rig: len(rig.pose.bones) if rig.pose else 0), scene.motionwright.retarget
        if reason := why_not_editable(obj):
            raise MotionError(reason)
        if options.preset:
            self.preset = [Preset(options.preset, obj, settings)]
            self.preset[0].apply(obj, settings)
        # No control is exported, and FK does not squash the limbs as IK does.
        settings.travel, settings.limbs = options.travel or settings.travel, "FK"
        try:
            options.output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MotionError(f'The folder "{options.output}" cannot be made: {error.strerror}') from None
        self.target = finish(jobs.Target.open(obj, settings))
        return self.target

    def convert(self, take: Path) -> str:
        """Writes the report whatever happens, and returns a line about it."""
        target, started = self.load_character(), time.perf_counter()
        try:
            # Blender's importers and exporters print many lines a file.
            with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
                report = {"status": "done", **self._convert(take, target)}
        except MotionError as error:
            report = {"status": "failed", "summary": str(error)}
        except Exception as error:  # one file must not end a night's batch
            traceback.print_exc()
            report = {"status": "failed", "summary": repr(error)}
        report |= {"seconds": round(time.perf_counter() - started, 3), "inputs": self._inputs(take)}
        self.report_path(take).write_text(json.dumps(report, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        return f"{take.name} {report['status']}: {report['summary']}"

    def _convert(self, path: Path, target: jobs.Target) -> dict[str, Any]:
        with files.borrowed(path) as imported:
            for preset in self.preset:
                with suppress(MotionError):  # a folder may hold other skeletons than the preset's
                    preset.check_bones("source_bone_map", imported.rig)
                    preset.apply_map("source_bone_map", imported.rig)
            take = finish(jobs.open_source(imported.rig, target.character is not None))
            result = finish(target.retarget(take, self.options.fps))
        result.maps.clear()
        clip, destination = result.clip, self.result_path(path)
        with characters.shelved(target.obj), tempfile.TemporaryDirectory(dir=destination.parent) as folder:
            result.write(path.stem)
            action = target.obj.animation_data.action
            try:
                files.export_take(target.obj, Path(folder, destination.name), self.options.format, clip.fps)
            finally:
                bpy.data.actions.remove(action)
            Path(folder, destination.name).replace(destination)
        pops = (
            {"pop_frames": sorted(pop.frame for pop in find_pops(clip, target.character.body))}
            if target.character
            else {}
        )
        figures = {name: round(value, 3) for name, value in result.report.figures.items()}
        return {
            "summary": result.report.summary,
            "frames": len(clip),
            "fps": clip.fps,
            **figures,
            **pops,
            "warnings": result.report.warnings,
        }
