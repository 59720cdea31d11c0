"""Find Similar, families and natural poses, as an artist uses them."""

import bpy
import numpy as np
import pytest
import stage
from mathutils import Vector
from stage import ops

from tests import data


def settings():
    return bpy.context.scene.motionwright


def take(name, frames=None):
    ops.import_take(filepath=str(data.path(f"cmu/{name}.bvh")), frame_rate="SCENE")
    rig = stage.activate(settings().source)
    ops.trim(frame_start=4, frame_end=frames or stage.frames(rig)[-1])
    stage.action(rig).name = f"Take {name}"
    return rig


def add_files(*names):
    ops.library_add_files(directory=str(data.path("cmu/16_11.bvh").parent), files=[{"name": f"{n}.bvh"} for n in names])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A boxer whose punches have been found, and a library of turning walks."""
    folder = tmp_path_factory.mktemp("searching")
    for name in ("boxer", "walks"):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        if name == "boxer":
            take("02_05")
            ops.find_similar(frame_start=62, frame_end=102)
        else:
            add_files("16_11", "16_13", "16_15", "16_17", "16_19")
            stage.activate(stage.person())
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"), copy=True)
    return folder


@pytest.fixture
def boxer(files):
    bpy.ops.wm.open_mainfile(filepath=str(files / "boxer.blend"))
    return bpy.context.active_object


@pytest.fixture
def walker(files):
    bpy.ops.wm.open_mainfile(filepath=str(files / "walks.blend"))
    return bpy.context.active_object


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


def test_one_punch_finds_the_others_and_the_saved_web_serves_again(boxer, monkeypatch):
    found = [(match.action, match.frame_start, match.frame_end) for match in settings().matches]
    assert 8 <= len(found) <= 10 and found[0] == (stage.action(boxer), 62, 102)
    monkeypatch.setattr(stage.module("core.search.web"), "valleys", None)
    ops.find_similar(frame_start=62, frame_end=102)
    assert [(match.action, match.frame_start, match.frame_end) for match in settings().matches] == found


def test_a_search_sees_new_takes_and_selected_bones(walker):
    rig = take("07_01")
    ops.find_similar(frame_start=20, frame_end=50)
    assert {match.name for match in settings().matches} >= {"16_11", "16_13", "16_15", "16_17", "16_19"}
    add_files("02_01", "16_01")
    stage.select_bones(rig, "LeftFoot", "RightLeg")
    for only_selected in (False, True):
        ops.find_similar(frame_start=20, frame_end=50, only_selected=only_selected)
        names = {match.name for match in settings().matches}
        assert "02_01" in names and "16_01" not in names


def in_bulk(curve):
    table = stage.keys(curve)
    table[40, 1] += 0.5
    curve.keyframe_points.foreach_set("co", table.ravel())


def one_key(curve):
    curve.keyframe_points[40].co.y += 0.5


def before_a_new_frame(curve):
    one_key(curve)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current + 1)


def while_no_rig_plays_it(curve):
    rig, assign = bpy.context.active_object, stage.module("operators.bridge.curves.actions").assign
    own = stage.action(rig)
    assign(rig, None)
    bpy.context.view_layer.update()
    one_key(curve)
    bpy.context.view_layer.update()
    assign(rig, own)
    bpy.context.scene.frame_set(3)


def in_the_graph_editor(curve):
    rig, window = bpy.context.active_object, bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False
    for other in stage.curves(rig):
        other.hide = False
        for name in ("select_control_point", "select_left_handle", "select_right_handle"):
            other.keyframe_points.foreach_set(name, [False] * len(other.keyframe_points))
    curve.keyframe_points[40].select_control_point = True
    ops.find_similar(frame_start=20, frame_end=50)
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        bpy.ops.graph.snap(type="VALUE")


def keyed_in_the_viewport(curve):
    bone = bpy.context.active_object.pose.bones[0]
    bone.location.x += 1
    bone.keyframe_insert("location", frame=44)


def with_a_modifier(curve):
    curve.modifiers.new("NOISE")


@pytest.mark.parametrize(
    "edit",
    [
        in_bulk,
        one_key,
        before_a_new_frame,
        while_no_rig_plays_it,
        in_the_graph_editor,
        keyed_in_the_viewport,
        with_a_modifier,
    ],
)
def test_keys_are_read_again_only_after_an_edit(edit, monkeypatch):
    rig, keys, reads = stage.activate(stage.walker(3)), stage.module("operators.bridge.curves.keys"), []
    take_type, digest = stage.module("operators.bridge.library.library_takes").ActionTake, keys.digest
    monkeypatch.setattr(keys, "digest", lambda curve: reads.append(1) or digest(curve))
    ops.find_similar(frame_start=20, frame_end=50)
    before, count = take_type(stage.action(rig), rig).fingerprint, len(reads)
    bpy.context.scene.frame_set(12)
    ops.find_similar(frame_start=30, frame_end=60)
    assert len(reads) == count
    edit(stage.curves(rig)[1])
    assert take_type(stage.action(rig), rig).fingerprint != before


def test_a_search_follows_an_edit_of_a_library_take_and_its_undoing():
    def found():
        ops.find_similar(frame_start=20, frame_end=50)
        return "Other" in {match.action.name for match in settings().matches}

    other = stage.walk("Other", 3)
    ops.library_add()
    other.animation_data.action = None
    stage.activate(stage.walker(3))
    assert found()
    bpy.ops.ed.undo_push()
    for curve in stage.curves(bpy.data.actions["Other"]):
        table = stage.keys(curve)
        table[:, 1] = table[0, 1]
        curve.keyframe_points.foreach_set("co", table.ravel())
    assert not found()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert found()


def test_no_match_and_bad_ranges_say_so(walker, capfd):
    take("16_03")
    ops.find_similar(frame_start=25, frame_end=70)
    assert "Nothing like it was found in 6 takes" in capfd.readouterr().out and not settings().matches
    for first, last, words in (
        (50, 20, "before it starts"),
        (900, 950, "not in the take"),
        (20, 22, "Mark one action"),
    ):
        with pytest.raises(RuntimeError, match=words):
            ops.find_similar(frame_start=first, frame_end=last)
    with pytest.raises(RuntimeError, match="No match is ticked"):
        ops.build_family()


def test_a_click_previews_a_match_without_keys(boxer, monkeypatch):
    def hand():
        bpy.context.view_layer.update()
        return np.array(boxer.pose.bones["RightHand"].head)

    bpy.context.scene.frame_set(88)
    before, own = stage.state(), hand()
    settings().active_match = len(settings().matches) - 1
    assert settings().search.show_preview and np.abs(hand() - own).max() > 0.01 and stage.state() == before
    last = hand()
    monkeypatch.setattr(stage.module("operators.bridge.library.hosts").TargetRig, "open", None)
    settings().active_match -= 1
    assert min(np.abs(hand() - other).max() for other in (own, last)) > 0.01
    settings().search.show_preview = False
    assert np.allclose(hand(), own, atol=1e-4)


def test_ticked_matches_are_cut_out(boxer):
    own, before, matches = stage.action(boxer), set(bpy.data.actions), settings().matches
    settings().active_match = 2
    ops.tick_matches()
    ops.cut_out_matches()
    made = {action.name: action for action in set(bpy.data.actions) - before}
    assert len(made) == 3 and stage.action(boxer) == own
    match = matches[1]
    wanted = stage.track(boxer, ["RightHand"], [match.frame_start, match.frame_end])
    stage.module("operators.bridge.curves.actions").assign(
        boxer, made[f"{own.name} {match.frame_start}-{match.frame_end}"]
    )
    assert np.allclose(stage.track(boxer, ["RightHand"])[[0, -1]], wanted, atol=0.03)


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


@pytest.mark.parametrize("kind", ["plain", "rigify"])
def test_a_low_hand_brings_a_crouch_and_becomes_a_warp_key(kind):
    bpy.context.scene.render.fps = 30
    add_files("02_06")
    source = take("14_37", 60)
    rig = stage.retarget(source, stage.person() if kind == "plain" else stage.rigify())
    names = (
        ["hand.R", "head", "foot.L", "foot.R"]
        if kind == "plain"
        else ["DEF-hand.R", "DEF-spine.006", "DEF-foot.L", "DEF-foot.R"]
    )
    bpy.context.scene.frame_set(30)
    before = stage.track(rig, names, [30])[0]
    left = before[2] - before[3]
    target = before[2:].mean(axis=0) + 0.4 * np.array(Vector((left[1], -left[0], 0)).normalized()) + [0, 0, 0.25]
    ops.natural_pose(limb="arm.R", location=target)
    after = stage.track(rig, names, [30])[0]
    assert stage.length(after[0] - target) < 0.01 and after[1, 2] < before[1, 2] - 0.4
    assert stage.length(after[2:] - before[2:]).max() < 0.02
    assert [key.frame for key in stage.action(rig).motionwright.warp.warp_keys] == [30]


def test_a_natural_pose_needs_a_library_and_can_stay_unkeyed():
    rig = stage.activate(stage.person())
    rig.location = (0, 0, 0)
    bpy.context.view_layer.update()
    with pytest.raises(RuntimeError, match="library is empty"):
        ops.natural_pose()
    add_files("135_04")
    ops.natural_pose(limb="leg.L", location=(0.1, -0.5, 0.7))
    ops.natural_pose(limb="arm.R", location=np.array(rig.pose.bones["hand.R"].head) + np.array([0.1, 0, -0.1]))
    bpy.context.view_layer.update()
    assert (rig.pose.bones["foot.L"].head - Vector((0.1, -0.5, 0.7))).length < 0.002 and not rig.animation_data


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
