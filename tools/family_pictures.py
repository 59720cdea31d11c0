"""The manual's pictures of families and natural poses: python3 tools/blender.py tools/family_pictures.py"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.scenes import DATA, ops
from tools import render

IMAGES, CELL = Path(__file__).resolve().parents[1] / "docs" / "images", (200, 260)


def staged(*takes: str) -> Any:
    scenes.clear()
    scene: Any = bpy.context.scene
    scene.render.fps = 30
    ops.library_add_files(directory=str(DATA / "cmu"), files=[{"name": f"{name}.bvh"} for name in takes])
    return scenes.character("m2m-sample-rig.glb")


def punches() -> None:
    rig = staged("02_05")
    scene: Any = bpy.context.scene
    settings = scene.motionwright
    ops.import_take(filepath=str(DATA / "cmu" / "02_05.bvh"), frame_rate="SCENE")
    scenes.activate(settings.source)
    ops.find_similar(frame_start=66, frame_end=106)
    scenes.activate(rig)
    ops.build_family(parameter="HAND")
    corners, cells = np.reshape(settings.families.built[0]["outline"], (-1, 3)), []
    middle = corners.mean(axis=0)
    for way in ((0, 0, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0)):
        ops.apply_family(target=middle + 0.8 * (corners[(corners @ way).argmax()] - middle) * np.any(way))
        cells.append(render.strip(rig, [rig.animation_data.action.pose_markers["Apex"].frame], turn=-50, cell=CELL))
    render.save([np.hstack(cells)], IMAGES / "family.jpg")


def poses() -> None:
    rig, cells = staged("02_05", "02_06", "14_07", "135_04"), []
    for limb, place in (
        ("arm.R", (-0.2, -0.4, 0.15)),
        ("arm.R", (-0.1, -0.65, 0.7)),
        ("arm.R", (0.2, -0.75, 1.4)),
        ("arm.L", (0.2, -0.15, 1.95)),
        ("leg.R", (-0.1, -0.45, 0.5)),
        ("leg.R", (-0.1, -0.8, 1.1)),
    ):
        rig.animation_data_clear()
        ops.natural_pose(limb=limb, location=place)
        cells.append(render.strip(rig, [1], turn=-60, cell=CELL))
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()
    render.save([np.hstack(cells)], IMAGES / "natural-pose.jpg")


if __name__ == "__main__":
    punches()
    poses()
