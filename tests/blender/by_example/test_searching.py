"""Find Similar, as an artist uses it."""

import bpy
import numpy as np
import pytest
import stage
from examples import add_files, settings, take
from stage import ops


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
    monkeypatch.setattr(stage.module("operators.bridge.library.target_rigs").TargetRig, "open", None)
    settings().active_match -= 1
    assert min(np.abs(hand() - other).max() for other in (own, last)) > 0.01
    settings().search.show_preview = False
    assert np.allclose(hand(), own, atol=1e-4)


@pytest.mark.quick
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


@pytest.mark.quick
def test_the_range_is_marked_at_the_current_frame():
    stage.walker()
    for end, frame in (("START", 12), ("END", 40)):
        bpy.context.scene.frame_set(frame)
        ops.mark_range(end=end)
    assert (settings().search.frame_start, settings().search.frame_end) == (12, 40)
