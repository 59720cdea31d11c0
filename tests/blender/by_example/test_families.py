"""Families and their series."""

import bpy
import numpy as np
import pytest
import stage
from examples import settings, take
from stage import ops


def apexes(rig):
    return sorted(marker.frame for marker in stage.action(rig).pose_markers if marker.name == "Apex")


def turn_of(rig):
    span = stage.frames(rig)
    left, right = stage.track(rig, ["thigh.L", "thigh.R"], [span[0], span[-1]]).transpose(1, 0, 2)
    first, last = (left - right) @ [1, 1j, 0]
    return np.degrees(np.angle(last / first))


def in_region(*shares):
    item = settings().families.built[0]
    corners = np.reshape(item["outline"], (-1, 3))
    return [
        corners.mean(axis=0) + 0.5 * (corners[int(share * len(corners))] - corners.mean(axis=0)) for share in shares
    ]


@pytest.mark.parametrize("kind", ["own", "rigify", "scaled"])
def test_a_punch_lands_on_its_target(boxer, kind):
    rig, hand = boxer, "RightHand"
    if kind == "rigify":
        rig, hand = stage.rigify(), "DEF-hand.R"
    elif kind == "scaled":
        rig = stage.activate(stage.imported("Geno.fbx"))
        rig.location, rig.rotation_euler.z = (3, -2, 0.5), 2.0
        bpy.context.view_layer.update()
    ops.build_family(parameter="HAND")
    for target in in_region(0.1, 0.7):
        ops.apply_family(target=target)
        assert stage.length(stage.track(rig, [hand], apexes(rig))[0, 0] - target) < 0.004
    assert sum(action.name.startswith("Hand") for action in bpy.data.actions) == 1


def test_a_target_outside_gives_a_warning_and_the_nearest_motion(boxer, capfd):
    ops.build_family(parameter="HAND")
    corners = np.reshape(settings().families.built[0]["outline"], (-1, 3))
    target = corners.mean(axis=0) + np.array([0, 0, 2])
    ops.apply_family(target=target)
    assert "outside the family's region" in capfd.readouterr().out
    hand = stage.track(boxer, ["RightHand"], apexes(boxer))[0, 0]
    assert stage.length(hand - target) < stage.length(corners - target).min() + 0.02


def test_a_boxer_hits_a_collection_of_targets_in_order(boxer):
    ops.build_family(parameter="HAND")
    collection, places = bpy.data.collections.new("Pads"), in_region(0.1, 0.5, 0.8)
    bpy.context.scene.collection.children.link(collection)
    for name, place in zip(("Pad 2", "Pad 9", "Pad 10"), places, strict=True):
        collection.objects.link(pad := bpy.data.objects.new(name, None))
        pad.location = place
    with pytest.raises(RuntimeError, match="no targets"):
        ops.family_series()
    ops.family_series(targets="Pads")
    assert stage.length(stage.track(boxer, ["RightHand"], apexes(boxer))[:, 0] - places).max() < 0.01


def test_a_turn_on_a_rig_with_no_take_survives_saving_and_a_lost_example(walker, tmp_path, capfd):
    ops.build_family(parameter="TURN", examples="LIBRARY")
    ops.apply_family(turn=np.radians(-70))
    assert abs(turn_of(walker) + 70) < 0.3 and stage.slide(walker) < 0.002
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "turn.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "turn.blend"))
    walker = bpy.context.active_object
    ops.family_series(amounts="60, -20 45")
    assert abs(turn_of(walker) - 85) < 3
    settings().library.takes.remove(4)
    ops.apply_family(turn=np.radians(-90))
    said = capfd.readouterr().out
    assert "its take is gone" in said and "outside the family's range" in said and -80 < turn_of(walker) < -50


def test_the_stated_range_is_the_one_that_is_reached(walker, capfd):
    ops.build_family(parameter="TURN", examples="LIBRARY")
    stated = [float(word) for word in settings().families.built[0].summary.replace("°", "").split(" to ")]
    for turn, end in zip((-3, 3), stated, strict=True):
        ops.apply_family(turn=turn)
        warned = float(capfd.readouterr().out.partition("which ends at ")[2].partition("°")[0])
        assert abs(turn_of(walker) - warned) < 0.3 and abs(warned - end) < 1


@pytest.mark.quick
def test_what_a_family_refuses(walker):
    with pytest.raises(RuntimeError, match="no family yet"):
        ops.apply_family()
    ops.build_family(parameter="TURN", examples="LIBRARY", name="Walk")
    for call, words in (
        (lambda: ops.apply_family(height=1), "controlled by its turn"),
        (lambda: ops.apply_family(family="Run"), "no family named"),
        (lambda: ops.family_series(amounts="__import__('os')"), "as numbers"),
        (lambda: ops.build_family(parameter="FUNCTION", function="print", examples="LIBRARY"), "No function"),
    ):
        with pytest.raises(RuntimeError, match=words):
            call()
    settings().families.built[0].version += 1
    with pytest.raises(RuntimeError, match="newer Motionwright"):
        ops.apply_family()
    ops.remove_family()
    for item in settings().library.takes[1:]:
        item.is_used = False
    with pytest.raises(RuntimeError, match="at least 2"):
        ops.build_family(examples="LIBRARY")
    assert not settings().families.built and not walker.animation_data


def test_a_slider_poses_the_rig_and_writes_nothing(walker):
    ops.build_family(parameter="TURN", examples="LIBRARY")
    ops.apply_family(turn=0)
    before, sides = stage.state(), []
    for degrees in (80, -80):
        settings().families.built[0].turn = np.radians(degrees)
        bpy.context.view_layer.update()
        sides.append(walker.pose.bones["hips"].head.x)
    assert sides[0] > 0.5 and sides[1] < -0.5 and stage.state() == before
    ops.apply_family()
    assert abs(turn_of(walker) + 80) < 0.3


def test_the_artist_chooses_the_apex():
    bpy.context.scene.render.fps = 30
    rig, heights = take("02_06"), []
    ops.find_similar(frame_start=20, frame_end=90)
    for apex in (0, 48):
        ops.build_family(parameter="HAND", side="R", apex=apex, name="Scoop")
        heights.append(settings().families.built["Scoop"].target.z)
    assert heights[1] < 0.7 < 1 < heights[0] and len(settings().families.built) == 1 and stage.action(rig)
    with pytest.raises(RuntimeError, match="not in the first example"):
        ops.build_family(apex=480)


def test_follow_path_and_steering_take_their_motion_from_a_turning_family(walker):
    ops.build_family(parameter="TURN", examples="LIBRARY", name="Walk")
    angles = np.linspace(0, 2.5, 80)
    points = 2.5 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    curve = stage.poly_curve(points.tolist())
    stage.activate(walker)
    ops.follow_path(curve=curve.name, family="Walk")
    hips = stage.track(walker, ["hips"])[:, 0, :2]
    assert np.abs(stage.length(hips) - 2.5).mean() < 0.04 and stage.length(hips[-1] - points[-1, :2]) < 0.05
    assert stage.slide(walker) < 0.002
    bpy.context.scene.frame_set(1)
    ops.steer(moves="90 0; 90 100", family="Walk")
    way = np.diff(stage.track(walker, ["hips"], [145, 180])[:, 0] @ [1, 1j, 0])[0]
    assert abs(np.degrees(np.angle(1j * way)) - 100) < 8 and stage.slide(walker) < 0.002
    with pytest.raises(RuntimeError, match="no labels"):
        ops.follow_path(curve=curve.name, family="Walk", labels="run")


def test_each_target_of_a_series_is_hit_by_the_family_that_can(boxer):
    ops.build_family(parameter="HAND", name="Right")
    ops.library_add(mirrored=True)
    mirrored = settings().library.takes[1].uid
    for match in settings().matches:
        match.uid, match.action = mirrored, None
    ops.build_family(parameter="HAND", name="Left")
    right, left = (np.array(item.target) for item in settings().families.built)
    for number, place in enumerate((right, left, right)):
        bpy.context.scene.collection.objects.link(pad := bpy.data.objects.new(f"Pad {number}", None))
        pad.location = place
        pad.select_set(True)
    ops.family_series()
    hands = stage.track(boxer, ["RightHand", "LeftHand"], apexes(boxer))
    assert stage.length(hands[[0, 1, 2], [0, 1, 0]] - [right, left, right]).max() < 0.01


@pytest.mark.quick
def test_the_release_of_a_dragged_target_keys_what_apply_does(walker):
    ops.build_family(parameter="TURN", examples="LIBRARY")
    ops.drag_family(turn=0.5)
    dragged = stage.track(walker)
    ops.apply_family(turn=0.5)
    assert turn_of(walker) > 15 and np.allclose(stage.track(walker), dragged, atol=1e-4)
