"""The signal tools, through their operators."""

import bpy
import numpy as np
import pytest
import stage
from mathutils import Quaternion
from stage import LIMBS, ops


@pytest.fixture
def rig():
    """A planted walk with stored contacts."""
    return stage.retarget(stage.walker(5), stage.person())


@pytest.fixture
def camera():
    """It pans through the seam of its Euler angles, with an 11 Hz shake."""
    bpy.ops.object.camera_add()
    obj = bpy.context.object
    for frame in range(1, 121):
        shake = 0.02 * np.sin(2 * np.pi * 11 * frame / 30)
        obj.location, obj.rotation_euler = (
            (frame / 30, shake, 1),
            (1.4, 0, (2 + frame / 40 + shake + np.pi) % (2 * np.pi) - np.pi),
        )
        obj.keyframe_insert("location", frame=frame)
        obj.keyframe_insert("rotation_euler", frame=frame)
    return obj


def aim(camera):
    return stage.sample(lambda: np.array(camera.matrix_world)[:3, 2:].T.ravel(), stage.frames(camera))


def swing(rig, bone="hand.L"):
    return np.ptp(np.subtract(*stage.track(rig, [bone, "chest"]).swapaxes(0, 1))[:, 1])


def test_a_shaky_camera(camera):
    ops.spectrum()
    points = bpy.context.scene.motionwright.spectrum
    assert max((point for point in points if point.hertz > 3), key=lambda point: point.level).hertz == pytest.approx(
        11, abs=0.5
    )
    ops.use_suggested_cutoff()
    assert bpy.context.scene.motionwright.filter.cutoff == bpy.context.scene.motionwright.suggested_cutoff
    assert np.abs(np.diff(aim(camera), 2, axis=0)).max() > 0.03
    ops.filter(cutoff=3)
    assert np.abs(np.diff(aim(camera), 2, axis=0)).max() < 0.003
    smooth = aim(camera)
    ops.reduce_keys()
    assert np.abs(aim(camera) - smooth).max() < 0.005 and sum(len(c.keyframe_points) for c in stage.curves(camera)) < 40
    assert (
        ops.denoise()
        == ops.shape()
        == ops.bands()
        == ops.retime()
        == ops.reverse()
        == ops.move_to_origin()
        == {"FINISHED"}
    )
    assert ops.remove_span(frame_start=20, frame_end=30) == ops.heal(frame_start=40, frame_end=44) == {"FINISHED"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("filter", {"cutoff": 2.5}),
        ("filter", {"kind": "BSPLINE", "cutoff": 2}),
        ("bands", {"gains": (1, 1.3, 1.5, 1.4, 1, 1, 1)}),
        ("denoise", {"method": "MEDIAN", "width": 0.3}),
        ("shape", {"curve": "SOFT_LIMIT"}),
        ("retime", {"speed": 2}),
        ("remove_span", {"frame_start": 40, "frame_end": 70}),
    ],
)
def test_contacts_are_kept(rig, name, options):
    getattr(ops, name)(keep_contacts=False, **options)
    loose = stage.slide(rig)
    ops.go_back()
    getattr(ops, name)(**options)
    assert stage.slide(rig) < min(0.001, loose / 2) and stage.lowest(rig).min() > -0.004


def test_an_edit_of_the_arms_leaves_the_legs_exact(rig):
    before, swung = stage.digest(rig), swing(rig)
    stage.select_bones(rig, "upper_arm.L")
    ops.bands(gains=(1, 2, 2, 1, 1, 1, 1), only_selected=True)
    assert {path for path, *_ in stage.digest(rig) - before} == {'pose.bones["upper_arm.L"].rotation_quaternion'}
    assert swing(rig) > 1.2 * swung


def test_a_range_leaves_the_rest_exact(rig):
    before = stage.track(rig)
    ops.filter(cutoff=1.5, frame_start=40, frame_end=110)
    moved = stage.length(stage.track(rig) - before).max(axis=1)
    assert not moved[:39].any() and not moved[110:].any() and moved.max() > 0.01
    assert (
        stage.length(np.diff(stage.track(rig), 2, axis=0)).max() < 1.6 * stage.length(np.diff(before, 2, axis=0)).max()
    )


def test_unit_gains_change_nothing(rig):
    before = stage.state()
    ops.bands()
    assert stage.state() == before


def test_band_sliders_pose_the_rig_and_write_nothing(rig):
    scene, keys = bpy.context.scene, stage.digest(rig)
    plain = stage.track(rig, ["hand.L"])
    scene.motionwright.scope.keep_contacts = False
    ops.band_preset(preset="CARTOON")
    previewed = stage.track(rig, ["hand.L"])
    assert stage.digest(rig) == keys and stage.length(previewed - plain).max() > 0.05
    ops.bands(gains=scene.motionwright.gains, keep_contacts=False)
    assert (
        np.allclose(stage.track(rig, ["hand.L"]), previewed, atol=1e-4) and tuple(scene.motionwright.gains) == (1,) * 7
    )


def test_custom_shape_curve(rig):
    settings, swung = bpy.context.scene.motionwright, swing(rig)
    with pytest.raises(RuntimeError, match="no shape curve"):
        ops.shape(curve="CUSTOM")
    ops.reset_curve(curve="SHAPE")
    assert settings.shape.curve == "CUSTOM"
    for point in settings.curves.nodes["Shape"].mapping.curves[0].points:
        point.location.y = 0.25 + point.location.x / 2
    settings.curves.nodes["Shape"].mapping.update()
    stage.select_bones(rig, "upper_arm.L")
    before = stage.matrices(rig, ["upper_arm.L"])
    ops.shape(curve="CUSTOM", only_selected=True)
    assert 0.5 * swung < swing(rig) < 0.85 * swung and not np.allclose(stage.matrices(rig, ["upper_arm.L"]), before)


def test_denoise_fills_keys_that_are_not_numbers(rig):
    before = stage.track(rig)
    for key in stage.curve(rig, 'pose.bones["forearm.L"].rotation_quaternion', 1).keyframe_points[50:54]:
        key.co.y = np.nan
    ops.denoise(keep_contacts=False)
    assert stage.length(stage.track(rig) - before).max() < 0.005


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("filter", {"cutoff": 20}, "below 15 Hz"),
        ("filter", {"cutoff": 1, "frame_start": 10, "frame_end": 20}, "at least 30 frames"),
        ("filter", {"kind": "BANDPASS", "cutoff": 2, "low_cutoff": 4}, "must be below the cutoff"),
        ("filter", {"frame_start": 30, "frame_end": 20}, "before it starts"),
        ("filter", {"only_selected": True}, "No bones are selected"),
        ("retime", {"speed": 0}, "above 0"),
        ("retime", {"speed": 1e-5}, "the limit is"),
        ("stretch", {"length": 1}, "at least 2"),
        ("warp_time", {}, "at least one pair"),
        ("warp_time", {"by": "MARKERS"}, "Name a timeline marker"),
        ("trim", {}, "Give a range"),
        ("remove_span", {"frame_start": 1, "frame_end": 20}, "use Trim"),
        ("split", {"at": "soon"}, "not a list of frames"),
        ("warp_key", {}, "pose the rig first"),
    ],
)
def test_refusals_say_what_is_allowed(rig, name, options, complaint):
    stage.select_bones(rig)
    bpy.context.scene.frame_set(5)
    with pytest.raises(RuntimeError, match=complaint):
        getattr(ops, name)(**options)


@pytest.fixture
def with_channels(rig):
    """A marker, a custom property and a shape key, all of which peak on frame 61."""
    mesh = rig.children[0]
    stage.action(rig).pose_markers.new("Wave").frame = 61
    mesh.shape_key_add()
    smile = mesh.shape_key_add()
    for frame, value in ((41, 0.0), (61, 1.0), (81, 0.0)):
        rig["mood"] = smile.value = value
        rig.keyframe_insert('["mood"]', frame=frame)
        smile.keyframe_insert("value", frame=frame)

    def peaks():
        span = stage.frames(rig)
        values = stage.sample(lambda: (rig["mood"], smile.value), span)
        return [stage.action(rig).pose_markers["Wave"].frame, *(span[index] for index in values.argmax(axis=0))]

    return peaks


@pytest.mark.parametrize(
    ("name", "options", "peak", "count"),
    [
        ("retime", {"speed": 2}, 31, 76),
        ("retime", {"speed": 0.5, "frame_start": 11, "frame_end": 40, "easing": 0}, 91, 181),
        ("stretch", {"length": 301}, 121, 301),
        ("shift", {"frames": -20}, 41, 151),
        ("reverse", {}, 91, 151),
        ("change_frame_rate", {"fps": 60}, 121, 301),
        ("trim", {"frame_start": 50, "frame_end": 120}, 61, 71),
        ("remove_span", {"frame_start": 5, "frame_end": 37}, 28, 118),
    ],
)
def test_everything_follows_a_change_of_time(rig, with_channels, name, options, peak, count):
    getattr(ops, name)(**options)
    assert with_channels() == [peak] * 3 and len(stage.frames(rig)) == count
    assert stage.slide(rig) < 0.001
    ops.go_back()
    assert with_channels() == [61] * 3


def test_time_warps(rig, with_channels):
    scene, pose = bpy.context.scene, stage.track(rig, LIMBS, [61])
    scene.frame_set(61)
    ops.add_frame_pair()
    scene.motionwright.frame_pairs[0].new = 90
    ops.add_frame_pair()
    with pytest.raises(RuntimeError, match="cross"):
        ops.warp_time()
    ops.remove_frame_pair()
    ops.warp_time(keep_contacts=False)
    assert with_channels() == [90] * 3 and np.allclose(stage.track(rig, LIMBS, [90]), pose, atol=0.002)
    scene.timeline_markers.new("Wave", frame=70)
    ops.warp_time(by="MARKERS")
    assert with_channels() == [70] * 3
    count = len(stage.frames(rig))
    ops.reset_curve(curve="SPEED")
    for point in scene.motionwright.curves.nodes["Speed"].mapping.curves[0].points:
        point.location.y = 0.25
    scene.motionwright.curves.nodes["Speed"].mapping.update()
    ops.warp_time(by="CURVE")
    assert len(stage.frames(rig)) == pytest.approx(2 * count, abs=2)


def test_selected_bones_lag(rig):
    turns = stage.keys(stage.curve(rig, 'pose.bones["forearm.L"].rotation_quaternion', 3))[:, 1]
    stage.select_bones(rig, "forearm.L")
    ops.shift(frames=3, only_selected=True)
    assert np.allclose(
        stage.keys(stage.curve(rig, 'pose.bones["forearm.L"].rotation_quaternion', 3))[3:, 1], turns[:-3], atol=1e-5
    )
    assert stage.frames(rig) == range(1, 152)


def raise_arm(rig, frame):
    bpy.context.scene.frame_set(frame)
    rig.pose.bones["upper_arm.L"].rotation_quaternion @= Quaternion((1, 0, 0), 1.0)
    bpy.context.view_layer.update()
    posed = np.array(rig.matrix_world @ rig.pose.bones["hand.L"].head)
    ops.warp_key()
    return posed


def test_warp_stays_editable_until_applied(rig, tmp_path):
    before, posed = stage.track(rig, ["hand.L"])[:, 0], raise_arm(rig, 75)

    def moved():
        return stage.length(stage.track(bpy.context.active_object, ["hand.L"])[:, 0] - before)

    full = moved()
    assert (
        np.allclose(stage.track(rig, ["hand.L"], [75]), posed, atol=1e-5) and full[:44].max() == full[105:].max() == 0
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "warp.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "warp.blend"))
    rig = bpy.context.active_object
    warp = stage.action(rig).motionwright.warp
    warp.influence = 0.5
    assert moved()[74] == pytest.approx(full[74] / 2, rel=0.05), "the slider shows at once"
    warp.influence, warp.warp_keys[0].frame = 1, 60
    ops.warp_update()
    assert moved()[59] > 0.3 and moved()[90:].max() < 1e-5
    bpy.context.scene.frame_set(70)
    ops.warp_zero_key()
    assert moved()[69:].max() < 1e-5
    ops.warp_remove_key()
    assert moved()[69] > 0.1
    warp.spread = 0
    ops.warp_apply()
    assert moved().min() > 0.3, "one key with no spread is a standing offset"
    assert (
        not warp.base
        and not len(warp.warp_keys)
        and not any(action.name.startswith(".") for action in bpy.data.actions)
    )


def test_a_hand_made_key_is_never_lost_to_a_warp(rig):
    raise_arm(rig, 75)
    stage.curve(rig, 'pose.bones["head"].rotation_quaternion', 1).keyframe_points[9].co.y = 0.3
    shown = stage.track(rig, LIMBS)
    raise_arm(rig, 140)
    assert stage.keys(stage.curve(rig, 'pose.bones["head"].rotation_quaternion', 1))[9, 1] == pytest.approx(0.3)
    assert np.allclose(stage.track(rig, LIMBS)[:100], shown[:100], atol=1e-5)


def test_a_crouch_keeps_the_feet_on_the_floor(rig):
    before = stage.track(rig, ["hips"])[:, 0, 2]
    bpy.context.scene.frame_set(75)
    rig.pose.bones["hips"].location.y -= 0.2
    ops.warp_key()
    assert stage.slide(rig) < 0.001 and np.abs(stage.lowest(rig)).max() < 0.006
    assert before[74] - stage.track(rig, ["hips"])[74, 0, 2] == pytest.approx(0.2, abs=0.02)


def test_split(rig):
    whole = stage.track(rig, LIMBS)
    ops.split(at="1 Start, 60 Stroll")
    stage.module("operators.bridge.curves.actions").assign(rig, bpy.data.actions["Stroll"])
    assert bpy.data.actions["Start"].use_fake_user and np.allclose(stage.track(rig, LIMBS), whole[59:], atol=1e-5)
    assert stage.slide(rig) < 0.001


def test_removing_a_stride_leaves_no_jump(rig):
    usual = stage.length(np.diff(stage.track(rig, LIMBS), 2, axis=0)).max()
    ops.remove_span(frame_start=40, frame_end=75)
    assert stage.length(np.diff(stage.track(rig, LIMBS), 2, axis=0)).max() < 1.5 * usual


def test_heal_borrows_from_another_stride(rig):
    good = stage.track(rig, ["hand.L"])
    for index in range(4):
        found = stage.curve(rig, 'pose.bones["upper_arm.L"].rotation_quaternion', index)
        table = stage.keys(found)
        table[59:79, 1] = np.random.default_rng(index).normal(size=20)
        stage.set_keys(found, table)
    stage.select_bones(rig, "upper_arm.L")
    ops.heal(frame_start=60, frame_end=79)
    assert stage.length(stage.track(rig, ["hand.L"]) - good).max() < 0.01


def test_move_to_origin(rig):
    bpy.context.scene.frame_set(100)
    ops.move_to_origin(at_current_frame=True)
    left, right = stage.track(rig, ["thigh.L", "thigh.R"], [100])[0]
    assert np.allclose((left + right)[:2], 0, atol=1e-4) and abs(left[1]) < 1e-3 and left[0] > 0
    assert stage.slide(rig) < 0.001


@pytest.mark.parametrize("share_frames", ["NONE", "BONE", "BODY"])
def test_reduce_keys(share_frames):
    rig = stage.retarget(stage.bvh("cmu/07_01.bvh"), stage.person())
    before, count = stage.track(rig), sum(len(curve.keyframe_points) for curve in stage.curves(rig))
    feet = stage.track(rig, ["toe.L", "toe.R"])
    ops.reduce_keys(share_frames=share_frames)
    assert stage.length(stage.track(rig) - before).max() < 0.005
    toes = stage.length(stage.track(rig, ["toe.L", "toe.R"]) - feet)
    assert max(toes[start - 1 : end, side].max() for side, start, end in stage.planted(rig)) < 0.0005
    times = {}
    for curve in (curve for curve in stage.curves(rig) if len(curve.keyframe_points) > 1):
        group = {"NONE": (curve.data_path, curve.array_index), "BONE": curve.data_path.split('"')[1], "BODY": ""}[
            share_frames
        ]
        times.setdefault(group, set()).add(tuple(stage.keys(curve)[:, 0]))
        assert curve.keyframe_points[1].interpolation == "BEZIER"
    assert all(len(found) == 1 for found in times.values())
    assert (
        sum(len(c.keyframe_points) for c in stage.curves(rig))
        < count * {"NONE": 0.15, "BONE": 0.25, "BODY": 0.6}[share_frames]
    )


def test_reduce_keys_in_a_range(rig):
    before = stage.track(rig)
    ops.reduce_keys(frame_start=40, frame_end=120)
    moved = stage.length(stage.track(rig) - before).max(axis=1)
    assert moved[:39].max() < 1e-6 > moved[120:].max() and 0 < moved.max() < 0.005
    assert len(stage.curve(rig, 'pose.bones["upper_arm.L"].rotation_quaternion', 1).keyframe_points) < 100
