"""Filter, Shape, Denoise and Reduce Keys."""

import bpy
import numpy as np
import pytest
import stage
from stage import ops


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


@pytest.mark.quick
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
