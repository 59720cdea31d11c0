"""Takes that lie on their side, travel oddly or are keyed oddly."""

import bpy
import numpy as np
import pytest
import stage
from clean_result import CMU, same
from stage import LIMBS, ops

CMU_FEET = (("LeftFoot", "LeftToeBase"), ("RightFoot", "RightToeBase"))


@pytest.mark.parametrize("take", ["fair/zombie.bvh", "mixed_orders/bvh_test3.bvh"])
def test_take_on_its_side(take):
    rig = stage.retarget(stage.bvh(f"skeletons/{take}", 120), stage.person())
    head, hips, foot = stage.track(rig, ["head", "hips", "foot.L"]).mean(axis=0)
    assert head[2] > hips[2] + 0.4 > foot[2] + 1
    assert abs(stage.lowest(rig).min()) < 0.005


def test_travel_keyed_on_the_source_object(source, clean):
    for frame, hips in zip(stage.frames(source), stage.track(source, ["hips"])[:, 0], strict=True):
        source.location = hips[0], hips[1], 0
        source.keyframe_insert("location", frame=frame)
    for index in (0, 2):
        found = stage.curve(source, 'pose.bones["hips"].location', index)
        stage.set_keys(found, stage.keys(found) * [1, 0])
    places = stage.track(stage.retarget(source, stage.character()), LIMBS)
    assert stage.length((places - places[0, 0]) - (clean - clean[0, 0])).max() < 0.003


def test_travel_on_a_root_bone(source, clean):
    with stage.editing(source) as bones:
        bones["hips"].parent = stage.add_bone(bones, "root", (0, 0, 0), (0, 0, 0.2))
    for index in (0, 2):
        stage.curve(source, 'pose.bones["hips"].location', index).data_path = 'pose.bones["root"].location'
    source.pose.bones["hips"].location = 0, 0, 0
    assert same(stage.retarget(source, stage.character()), clean)


@pytest.mark.quick
def test_fast_take_in_a_slow_scene():
    bpy.context.scene.render.fps = 24
    rig = stage.bvh("cmu/07_01.bvh", update_scene_fps=False)
    seconds = (len(stage.frames(rig)) - 1) / 120
    ops.fix_footskate()
    assert stage.action(rig).motionwright.likely_rate == 120 and len(stage.planted(rig)) >= 4
    ops.match_frame_rate()
    assert len(stage.frames(rig)) == int(seconds * 24) + 1
    assert stage.slide(rig, CMU_FEET) * 0.056 < 0.001


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001)])
def test_keys_between_frames(fps, base):
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = fps, base
    source = stage.bvh("cmu/07_01.bvh", update_scene_fps=False, use_fps_scale=True)
    rig = stage.retarget(source, stage.person())
    assert stage.slide(rig) < 0.001 and stage.limb_error(source, rig, CMU) < 7


def test_opening_pose_and_glitch_do_not_smear():
    source = stage.bvh("cmu/16_15.bvh", 200)
    rig = stage.retarget(source, stage.person())
    assert stage.length(np.diff(stage.track(rig, LIMBS)[4:], 2, axis=0)).max() < 0.02
    stage.activate(source)
    ops.filter(cutoff=4)
    assert stage.length(np.diff(stage.track(source, CMU)[3:], 2, axis=0)).max() * 0.056 < 0.01


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_very_short_takes(source, count):
    for found in stage.curves(source):
        stage.set_keys(found, stage.keys(found)[:count])
    rig = stage.retarget(source, stage.character())
    assert len(stage.frames(rig)) <= count and abs(stage.lowest(rig, [1])[0]) < 0.03
    for name in (
        "fix_footskate",
        "check_motion",
        "filter",
        "denoise",
        "shape",
        "bands",
        "reduce_keys",
        "retime",
        "reverse",
        "spectrum",
        "move_to_origin",
        "stretch",
    ):
        try:
            getattr(ops, name)()
        except RuntimeError as error:
            assert "Traceback" not in str(error)


def test_a_stray_key_is_refused_at_once(source):
    source.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=1_040_000)
    with pytest.raises(RuntimeError, match="the limit"):
        ops.fix_footskate()
