"""The manual's pictures of families and natural poses: python3 tools/blender.py tools/family_pictures.py"""

import numpy as np
from bl_ext.user_default.motionwright.operators.bridge.properties.access import current_scene, scene_settings
from bpy.types import Object

from staging import render, scenes
from staging.scenes import DATA, ops

CELL = (200, 260)  # pixels


def staged(*takes: str) -> Object:
    """Returns a character in an empty file whose library has these takes."""
    scenes.clear()
    scene = current_scene()
    scene.render.fps = 30
    ops.library_add_files(directory=str(DATA / "cmu"), files=[{"name": f"{name}.bvh"} for name in takes])
    return scenes.character("m2m-sample-rig.glb")


def punches() -> None:
    """Saves a strip of punches at the middle and the edges of a family's region."""
    rig = staged("02_05")
    settings = scene_settings()
    ops.import_take(filepath=str(DATA / "cmu" / "02_05.bvh"), frame_rate="SCENE")
    scenes.activate(settings.source)
    ops.find_similar(frame_start=66, frame_end=106)
    scenes.activate(rig)
    ops.build_family(parameter="HAND")
    corners, cells = np.reshape(settings.families.built[0]["outline"], (-1, 3)), []
    middle = corners.mean(axis=0)
    for way in ((0, 0, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0)):
        furthest = corners[(corners @ way).argmax()] if any(way) else middle
        ops.apply_family(target=middle + 0.8 * (furthest - middle))
        cells.append(render.strip(rig, [scenes.action(rig).pose_markers["Apex"].frame], turn=-50, cell=CELL))
    render.save([np.hstack(cells)], render.IMAGES / "family.jpg")


def poses() -> None:
    """Saves a strip of natural poses for several places of a hand or a foot."""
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
        for bone in scenes.pose_bones(rig):
            bone.matrix_basis.identity()
    render.save([np.hstack(cells)], render.IMAGES / "natural-pose.jpg")


if __name__ == "__main__":
    punches()
    poses()
