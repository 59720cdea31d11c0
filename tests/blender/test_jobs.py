"""Whole jobs, each through many tools."""

import bpy
import numpy as np
import pytest
import stage
from stage import length, ops

from tests import data


def noisy_take(name):
    ops.import_take(filepath=str(data.path(name)), frame_rate="TAKE")
    chance = np.random.default_rng(3)
    for curve in (curve for curve in stage.curves(bpy.context.object) if "rotation" in curve.data_path):
        keys = stage.keys(curve)
        stage.set_keys(curve, keys + [0, 1] * chance.normal(0, 0.004, keys.shape))
    return bpy.context.object


@pytest.mark.parametrize("take", ["cmu/07_01.bvh", "cmu/09_01.bvh"])
def test_a_game_clip_from_a_noisy_take(take, tmp_path):
    source, bones = noisy_take(take), ["root", "hips", "foot.l", "toes.l", "hand.r"]
    ops.denoise()
    knight = stage.retarget(source, stage.imported("KayKit_Knight.glb"))
    ops.change_frame_rate(fps=30, set_scene=True)
    ops.make_loop(travel="STRAIGHT")
    ops.root_motion()
    dense, count = stage.track(knight, bones), sum(len(curve.keyframe_points) for curve in stage.curves(knight))
    ops.reduce_keys(tolerance=0.005)
    assert sum(len(curve.keyframe_points) for curve in stage.curves(knight)) < 0.6 * count

    stage.activate(knight)
    path = str(tmp_path / "clip.glb")
    bpy.ops.export_scene.gltf(filepath=path, use_selection=True, export_animation_mode="ACTIVE_ACTIONS")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    track = stage.track(next(obj for obj in bpy.data.objects if obj.pose), bones)
    stride = track[-1] - track[0]
    assert length(track - dense).max() < 0.006
    assert np.ptp(stride, axis=0).max() < 2e-4 and length(stride[0]) > 0.3
    assert length((track[:, 0] - track[:, 1])[:, :2]).max() < 0.08
