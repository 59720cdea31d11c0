"""Making a loop, and what later tools do with it."""

import bpy
import numpy as np
import pytest
import stage
from combined import CMU, CMU_FEET
from stage import length, ops, walk


@pytest.mark.parametrize("kind", ["plain", "rigify", "root"])
def test_a_cyclic_loop_goes_on_for_ever(kind):
    rig, bones = walk("Walk", turning=0.1), stage.LIMBS
    if kind == "rigify":
        rig, bones = stage.retarget(rig, stage.rigify()), [f"DEF-{name}" for name in bones]
    elif kind == "root":
        ops.root_motion(to="OBJECT")
    ops.make_loop(is_cyclic=True)
    period = len(stage.frames(rig)) - 1
    track = stage.track(rig, bones, range(1 - period, 3 * period))
    strides = track[period:] - track[:-period]
    assert period == 33 and np.ptp(strides, axis=(0, 1)).max() < 0.002 < 1 < length(strides[0, 0])
    assert length(np.diff(track, 2, axis=0)).max() < 1.05 * length(np.diff(track[period : 2 * period], 2, axis=0)).max()


def test_a_loop_in_place_repeats_and_gets_its_travel_back():
    rig = stage.bvh("cmu/07_01.bvh", **CMU)
    ops.make_loop(travel="IN_PLACE", repeats=3)
    track = stage.track(rig, ["Hips", "LeftFoot", "RightHand"])
    period = (len(track) - 1) // 3
    assert np.abs(track[period:] - track[:-period]).max() < 1e-4 and np.ptp(track[:, 0], axis=0).max() < 0.12
    ops.add_travel()
    assert length(np.diff(stage.track(rig, ["Hips"], [1, len(track)])[:, 0], axis=0)) == pytest.approx(4.4, abs=0.4)
    assert stage.slide(rig, CMU_FEET) < 0.001


def test_a_take_with_no_cycle_says_so():
    stage.bvh("cmu/16_57.bvh", **CMU)
    with pytest.raises(RuntimeError, match="no cycle"):
        ops.make_loop()


def test_a_loop_that_repeats_for_ever_follows_later_tools():
    other, rig = stage.action(stage.bvh("cmu/16_35.bvh", **CMU)), stage.bvh("cmu/16_21.bvh", **CMU)
    ops.make_loop(is_cyclic=True)
    period = len(stage.frames(rig)) - 1
    for tool in (ops.mirror, ops.root_motion):
        tool()
        track = stage.track(rig, ["Hips", "LeftFoot", "RightHand"], [1, 1 + period, 1 + 30 * period])
        assert np.allclose(track[2] - track[0], 30 * (track[1] - track[0])[0], atol=0.004)
    ops.transition(other=other.name)
    assert not any(curve.modifiers for curve in stage.curves(rig))


def test_a_game_s_one_cycle_clips_loop_chain_and_follow_a_path():
    rig, actions = stage.activate(stage.imported("KayKit_Knight.glb")), stage.module("operators.bridge.curves.actions")
    cycle = next(action for action in bpy.data.actions if action.name.startswith("Walking_A"))
    actions.assign(rig, cycle)
    period = len(stage.frames(rig)) - 1
    ops.make_loop(repeats=3)
    assert len(stage.frames(rig)) == 3 * period + 1
    for _ in range(3):
        ops.add_sequence_take(action=cycle.name)
    ops.build_sequence()
    assert len(stage.frames(rig)) == 3 * period + 1
    ops.library_add(action=cycle.name)
    ops.follow_path(curve=stage.poly_curve([(0, 0, 0), (0, -3, 0)]).name)
    assert stage.track(rig, ["hips"])[-1, 0, 1] == pytest.approx(-3, abs=0.1)


def _seam(rig):
    """The largest difference in a rotation between the last frame and the first."""
    ends = [stage.keys(curve)[[0, -1], 1] for curve in stage.curves(rig) if "rotation" in curve.data_path]
    return np.ptp(ends, axis=1).max()


@pytest.mark.parametrize(
    ("tool", "options"),
    [("retime", {"speed": 1.37}), ("change_frame_rate", {"fps": 24}), ("denoise", {"strength": 8}), ("filter", {})],
)
def test_a_loop_stays_closed(tool, options):
    rig = stage.bvh("cmu/16_15.bvh", **CMU)
    ops.make_loop(is_cyclic=True)
    getattr(ops, tool)(**options)
    assert _seam(rig) < 1e-4 and stage.module("operators.bridge.takes.cycles").is_cyclic(rig)


def test_an_edit_leaves_the_artist_s_own_cycles_as_they_are():
    rig = stage.bvh("cmu/16_15.bvh", **CMU)
    ops.make_loop(is_cyclic=True)
    changed, bare = [curve for curve in stage.curves(rig) if len(curve.modifiers)][:2]
    changed.modifiers[0].mode_before = "NONE"
    bare.modifiers.remove(bare.modifiers[0])
    places = [(curve.data_path, curve.array_index) for curve in (changed, bare)]
    ops.filter()
    changed, bare = (stage.curve(rig, *place) for place in places)
    assert changed.modifiers[0].mode_before == "NONE" and not len(bare.modifiers)


def test_a_trimmed_loop_no_longer_repeats_and_says_so(capfd):
    rig = stage.bvh("cmu/16_15.bvh", **CMU)
    ops.make_loop(is_cyclic=True)
    ops.trim(frame_start=3, frame_end=20)
    assert not any(curve.modifiers for curve in stage.curves(rig))
    assert "no longer repeats" in capfd.readouterr().out


@pytest.mark.parametrize("travel", ["SCALED", "IN_PLACE"])
def test_a_retargeted_loop_is_a_loop(travel):
    source = stage.bvh("cmu/16_15.bvh", **CMU)
    ops.make_loop()
    rig = stage.retarget(source, stage.imported("m2m-sample-rig.glb"), travel=travel)
    track = stage.track(rig, ["pelvis", "foot_l", "foot_r", "hand_l"])
    way = track[-1] - track[0]
    assert _seam(rig) < 1e-4 and np.ptp(way, axis=0).max() < 1e-4 and abs(way[0, 2]) < 1e-4
    assert length(way[0]) < 1e-4 if travel == "IN_PLACE" else length(way[0]) > 1
    jolts = length(np.diff(np.concatenate([track[:-1], track + way]), 2, axis=0)).max(axis=1)
    assert jolts[len(track) - 3 : len(track)].max() <= jolts[1 : len(track) - 4].max()
