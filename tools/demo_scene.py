"""The half of tools/demo.py that runs inside Blender."""

import argparse
import sys
from pathlib import Path

import bpy
import numpy as np
from bl_ext.user_default.motionwright.core.errors import MotionError
from bl_ext.user_default.motionwright.operators.bridge.io import files
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    active_object,
    current_scene,
    scene_settings,
)
from bl_ext.user_default.motionwright.operators.bridge.takes import takes

from staging import render
from staging.scenes import ops
from tools import comparison


def main() -> None:
    """Retargets a take, and saves the file and a picture of it."""
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    bpy.ops.wm.read_homefile(use_empty=True)
    if options.files:
        ops.import_take(filepath=str(options.files[0]))
        character = files.import_file(options.files[1]).rig
    else:
        ops.add_example()
        character = active_object()
    scene = current_scene()
    span = takes.take_span(scene_settings().source)
    frames = np.linspace(span.start, span[-1], 8)[1:-1].round().astype(int).tolist()
    render.save(
        comparison.before_and_after(scene_settings().source, character, frames), options.output / "retarget.png"
    )
    scene.frame_start, scene.frame_end = span.start, span[-1]
    bpy.ops.wm.save_as_mainfile(filepath=str(options.output / "retarget.blend"))
    print(f"Wrote retarget.blend and retarget.png (source, rotations copied, retargeted) in {options.output}")


if __name__ == "__main__":
    try:
        main()
    except (MotionError, RuntimeError) as error:
        sys.exit(f"error: {str(error).removeprefix('Error: ').strip()}")
