"""Blends, transitions, loops and travel, as Blender shows them."""

import bpy
import numpy as np
import pytest
import stage
from stage import length, ops, walk

CMU_FEET = (("LeftFoot", "LeftToeBase"), ("RightFoot", "RightToeBase"))
CMU = {"global_scale": 0.056444}


def facing(rig, times, bones=("thigh.L", "thigh.R")):
    across = -np.diff(stage.track(rig, bones, times), axis=1)[:, 0]
    return np.degrees(np.unwrap(np.arctan2(across[:, 1], across[:, 0])))


def turn(rig, **bones):
    return float(np.diff(facing(rig, stage.frames(rig), **bones)[[0, -1]])[0])


def add_to_blend(name, weight):
    ops.add_blend_take()
    item = bpy.context.scene.motionwright.blend.takes[-1]
    item.action, item.weight = bpy.data.actions[name], weight
    return item


def shown(rig, bones=stage.LIMBS):
    bpy.context.view_layer.update()
    return np.array([rig.matrix_world @ rig.pose.bones[name].head for name in bones])


def test_opposite_turns_blend_straight_and_leave_the_other_rig_alone():
    other, rig = walk("Right", turning=-0.4), walk("Left", turning=0.4)
    before, mean = stage.digest(other), (turn(rig) + turn(other)) / 2
    ops.blend(other="Right")
    assert turn(rig) == pytest.approx(mean, abs=3) and stage.slide(rig) < 0.001
    assert stage.digest(other) == before and len(bpy.data.objects) == 4


@pytest.mark.parametrize("weight", [0, 1])
def test_the_end_weights_give_the_planted_takes(weight):
    rigs = [walk("Other", 6, 0.3, 1.3), walk("Own")][::-1]
    wanted = stage.activate(rigs[weight])
    ops.fix_footskate()
    truth = stage.track(wanted, stage.LIMBS)
    ops.go_back() if weight == 0 else None
    stage.activate(rigs[0])
    ops.blend(other="Other Fast", weight=weight)
    result = stage.track(rigs[0], stage.LIMBS)
    spans = [length(track[:, :, None] - track[:1, None]) for track in (result, truth)]
    assert result.shape == truth.shape and np.abs(spans[0] - spans[1]).max() < 0.008


def test_the_slider_previews_what_blend_makes_and_writes_no_keys():
    walk("Right", turning=-0.4)
    rig = walk("Left", turning=0.4)
    bpy.context.scene.frame_set(90)
    keys, own = stage.digest(rig), shown(rig)
    item = add_to_blend("Right", 0.7)
    previewed = shown(rig)
    assert stage.digest(rig) == keys and length(previewed - own).max() > 1
    bpy.context.scene.motionwright.blend.show_preview = False
    assert np.allclose(shown(rig), own, atol=1e-5) and item.weight == pytest.approx(0.7)
    ops.blend()
    assert length(stage.track(rig, stage.LIMBS, [90])[0] - previewed).max() < 0.06


def test_three_takes_with_keyed_weights():
    walk("Right", turning=-0.5), walk("Left", turning=0.5), walk("Spare")
    rig = walk("Straight")
    add_to_blend("Spare", 0).keyframe_insert("weight", frame=1)
    for name, values in (("Left", (1, 0)), ("Right", (0, 1))):
        item = add_to_blend(name, 0)
        for frame, item.weight in zip((50, 70), values, strict=True):
            item.keyframe_insert("weight", frame=frame)
    bpy.context.scene.motionwright.blend.active_take = 0
    ops.remove_blend_take()
    ops.blend()
    headings = facing(rig, range(1, 122))[[0, 33, 83, 116]]  # whole strides apart
    assert np.diff(headings)[[0, 2]] == pytest.approx([31.5, -31.5], abs=3) and stage.slide(rig) < 0.001


def test_a_shorter_take_repeats_to_fit():
    walk("Short", 2, speed=1.2)
    rig = walk("Long", 9)
    ops.blend(other="Short Fast")
    assert len(stage.frames(rig)) < 70
    ops.go_back()
    ops.blend(other="Short Fast", repeat=True)
    assert len(stage.frames(rig)) == pytest.approx(271 / 1.2**0.5, abs=6)


def test_a_wave_from_another_skeleton_goes_on_a_walk():
    wave = stage.action(stage.bvh("skeletons/bandai_namco_2/dataset-2_wave-right-hand_normal_001.bvh", 75))
    rig = walk("Walk", 6)
    ops.fix_footskate()
    before = stage.track(rig, stage.LIMBS)
    stage.select_bones(rig, "upper_arm.R", "forearm.R", "hand.R")
    ops.blend(other=wave.name, weight=1, only_selected=True, start=60)
    moved = stage.track(rig, stage.LIMBS) - before
    assert moved[:, -1, 2].max() > 0.4 and np.abs(moved[:, :-2]).max() < 0.004
    assert np.abs(moved[np.r_[:58, 136:181], -1]).max() < 0.004


def test_a_difference_goes_on_a_third_take():
    turns = [turn(walk(name, turning=turning)) for name, turning in (("Styled", 0.5), ("Plain", 0.2), ("Own", -0.1))]
    ops.add_difference(other="Styled", base="Plain")
    assert turn(bpy.context.object) == pytest.approx(turns[2] + turns[0] - turns[1], abs=3)


def test_match_timing_puts_steps_on_the_same_frames():
    other, rig = walk("Other", speed=0.7), walk("Own")
    ops.match_timing(other="Other Fast")
    span = stage.frames(other)[:-2]
    assert (
        length(stage.track(rig, ["hand.L", "shin.R"], span) - stage.track(other, ["hand.L", "shin.R"], span)).max()
        < 0.06
    )
    ops.go_back()
    add_to_blend("Other Fast", 0)
    bpy.context.scene.frame_set(10)
    ops.add_match()
    bpy.context.scene.motionwright.blend.takes[0].matches[0].other_frame = 61
    ops.show_alignment()
    assert len(stage.module("operators.bridge.viewport.grids").SHOWN[0].matches) == 1
    ops.match_timing()
    assert stage.frames(rig).start == pytest.approx(48, abs=2)
    ops.remove_match(), ops.hide_alignment()
    assert not stage.module("operators.bridge.viewport.grids").SHOWN


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"other": "Nothing"}, "no action named"),
        ({"other": "Other", "matches": "5=9, 20"}, "not a list of matching frames"),
        ({"other": "Other", "matches": "5=900"}, 'not in "Other"'),
        ({"other": "Other", "matches": "5=50, 30=20"}, "cross"),
        ({"other": "Empty"}, "No rig in this file|no keys"),
        ({}, "Choose another take"),
    ],
)
def test_bad_choices_are_named(options, message):
    walk("Other"), walk("Own"), bpy.data.actions.new("Empty")
    before = stage.state()
    with pytest.raises(RuntimeError, match=message):
        ops.blend(**options)
    assert stage.state() == before


def test_takes_with_nothing_in_common_say_so(capfd):
    sitting = stage.action(stage.bvh("cmu/14_27.bvh", 500, **CMU))
    stage.bvh("cmu/49_06.bvh", **CMU)
    assert ops.blend(other=sitting.name) == {"FINISHED"}
    assert "little in common" in "".join(capfd.readouterr())


def test_a_transition_into_another_skeleton_at_another_rate_and_scale():
    ops.import_take(filepath=str(stage._data("cmu/16_35.bvh")), frame_rate="TAKE")
    run = stage.action(bpy.context.object)
    run.motionwright.rate, bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 120, 30, 1
    rig = walk("Walk")
    ops.transition(other=run.name, use_leave=True, leave=80, length=0.6)
    hips = stage.track(rig, ["hips"])[:, 0]
    speeds = length(np.diff(hips, axis=0)) * 30
    assert 95 < len(hips) < 120 and speeds[:60].mean() < 1.5 < 2.2 < speeds[-8:].mean()
    assert np.abs(np.diff(speeds)).max() < 0.6 and stage.slide(rig) < 0.001


def test_a_sequence_is_reordered_and_rebuilt_on_a_rig_with_no_take():
    walk("Left", turning=0.5), walk("Right", turning=-0.5), walk("Straight")
    rig, sequence = stage.activate(stage.character()), bpy.context.scene.motionwright.sequence
    for name in ("Left", "Straight", "Right"):
        ops.add_sequence_take(action=name)
    ops.build_sequence()
    assert [marker.name for marker in stage.action(rig).pose_markers] == ["Left", "Straight", "Right"]
    assert stage.slide(rig) < 0.001 and np.diff(facing(rig, [1, 67]))[0] > 50
    count = len(bpy.data.actions)
    for _ in range(2):
        ops.move_sequence_take(direction="UP")
    ops.build_sequence()
    assert np.diff(facing(rig, [1, 67]))[0] < -50 and (len(bpy.data.actions), sequence.result.name) == (
        count,
        "Sequence",
    )

    stage.curves(rig)[5].keyframe_points[0].co.y += 0.1
    ops.remove_sequence_take()
    ops.build_sequence()
    assert len(bpy.data.actions) == count + 1
    ops.go_back()
    assert stage.action(rig).name == "Sequence"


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


def test_walks_in_place_blend_in_place():
    for name, speed in (("Other", 1.4), ("Own", 1)):
        rig = walk(name, speed=speed)
        ops.make_in_place()
        stage.action(rig).name = f"{name} Still"
    ops.blend(other="Other Still")
    assert np.ptp(stage.track(rig, ["hips"]), axis=0).max() < 0.12
    assert {contact.kind for contact in stage.action(rig).motionwright.contacts} == {"MOVING_FLOOR"}


def test_a_take_with_no_cycle_says_so():
    stage.bvh("cmu/16_57.bvh", **CMU)
    with pytest.raises(RuntimeError, match="no cycle"):
        ops.make_loop()


def test_a_walk_starts_and_ends_in_an_idle():
    idle, rig = stage.bvh("cmu/16_01.bvh", **CMU), stage.bvh("cmu/16_16.bvh", **CMU)
    ops.match_pose(other=stage.action(idle).name, frame=10)
    span = stage.frames(rig)
    poses = [*stage.track(rig, times=[span[0], span[-1]]), *stage.track(idle, times=[10])]
    shapes = [length(pose[:, None] - pose) for pose in poses]
    assert np.allclose(shapes[0], shapes[2], atol=1e-4) and np.allclose(shapes[1], shapes[2], atol=1e-4)
    assert stage.slide(rig, CMU_FEET) < 0.002


@pytest.mark.parametrize("kind", ["object", "bone", "rigify"])
@pytest.mark.parametrize("take", ["cmu/16_17.bvh", "cmu/135_07.bvh"])
def test_root_motion_from_a_turn_or_a_kick_and_back(take, kind):
    source = stage.bvh(take, 520, **CMU)
    ops.trim(frame_start=2, frame_end=520), ops.change_frame_rate(fps=30)
    rig = {"object": lambda: source, "bone": lambda: stage.imported("m2m-sample-rig.glb"), "rigify": stage.rigify}[
        kind
    ]()
    body = {"object": ["LeftUpLeg", "RightUpLeg", "LeftHand"], "bone": ["thigh_l", "thigh_r", "hand_l"]}.get(
        kind, ["DEF-thigh.L", "DEF-thigh.R", "DEF-hand.L"]
    )
    if rig != source:
        stage.retarget(source, rig)

    def root():
        if kind != "object":
            return stage.matrices(rig, ["root"])[:, 0]
        return stage.sample(lambda: np.array(rig.matrix_world), stage.frames(rig))

    before = stage.track(rig, body)
    ops.root_motion()
    carried = root()
    turned = np.degrees(np.unwrap(np.arctan2(carried[:, 1, 0], carried[:, 0, 0])))
    assert np.abs(stage.track(rig, body) - before).max() < 0.002 and stage.flips(rig) < 20
    assert length((carried[:, :3, 3] - before[:, :2].mean(axis=1))[:, :2]).max() < 0.25
    assert turned[-1] - turned[0] == pytest.approx(turn(rig, bones=body[:2]), abs=20)
    ops.root_motion(to="HIPS")
    assert np.abs(stage.track(rig, body) - before).max() < 0.002 and np.ptp(root(), axis=0).max() < 1e-4


def test_a_blend_keeps_root_motion_on_the_root():
    walk("Other", turning=-0.4)
    rig = walk("Own", turning=0.2)
    ops.root_motion(to="OBJECT")
    ops.transition(other="Other")
    places = stage.sample(lambda: np.array(rig.matrix_world.translation), stage.frames(rig))
    assert length((places - stage.track(rig, ["hips"])[:, 0])[:, :2]).max() < 0.15 and stage.slide(rig) < 0.001


@pytest.mark.parametrize("character", ["Geno.fbx", "rigify"])
def test_mirror_on_rigs_with_their_own_axes(character):
    source = walk("Walk", 3, turning=0.5)
    rig = stage.retarget(source, stage.rigify() if character == "rigify" else stage.imported(character))
    names = ["DEF-hand.L", "DEF-foot.L", "DEF-shin.L"] if character == "rigify" else ["LeftHand", "LeftFoot", "LeftLeg"]
    before = stage.track(rig, names)
    ops.mirror()
    after = stage.track(rig, [name.replace(".L", ".R").replace("Left", "Right") for name in names])
    assert np.ptp(after - before * [-1, 1, 1], axis=(0, 1)).max() < 0.03


@pytest.mark.parametrize("kind", ["bezier", "nurbs", "annotation"])
def test_bend_follows_what_was_drawn(kind):
    rig, name = walk("Walk", 6), "Path"
    if kind == "annotation":
        scene, name = bpy.context.scene, ""
        data = (bpy.data.annotations if bpy.app.version >= (5, 0) else bpy.data.grease_pencils).new("Notes")
        setattr(scene, "annotation" if bpy.app.version >= (5, 0) else "grease_pencil", data)
        frame = data.layers.new("Note").frames.new(1)
        if not hasattr(frame.strokes, "new"):  # this Blender lets only the Annotate tool draw
            with pytest.raises(RuntimeError, match="Annotate"):
                ops.bend()
            return
        points = frame.strokes.new().points
        points.add(60)
        for point, angle in zip(points, np.linspace(0, 5, 60), strict=True):
            point.co = 5 + 2 * np.cos(angle), 2 * np.sin(angle), 0
    else:
        getattr(bpy.ops.curve, f"primitive_{kind}_circle_add")(radius=2, location=(5, 0, 0))
        bpy.context.object.name, bpy.context.object.data.bevel_depth = name, 0.3
    stage.activate(rig)
    ops.bend(curve=name)
    assert np.abs(length(stage.track(rig, ["hips"])[:, 0, :2] - [5, 0]) - 2).max() < 0.12 and stage.slide(rig) < 0.001


def test_bend_fits_or_says_why_not():
    rig = walk("Walk", 4)
    for points, message in (([(0, 0, 0)], "is empty"), ([(0, 0, 0), (40, 0, 0)], "too far apart")):
        with pytest.raises(RuntimeError, match=message):
            ops.bend(curve=stage.poly_curve(points).name, fit=True)
    ops.bend(curve=stage.poly_curve([(0, 0, 0), (2, 0, 0), (4, 1, 0)]).name, fit=True)
    assert length(stage.track(rig, ["hips"])[-1, 0, :2] - [4, 1]) < 0.05


def test_bend_follows_a_grease_pencil_stroke():
    rig = walk("Walk", 3)
    (bpy.ops.object.grease_pencil_add if bpy.app.version >= (4, 3) else bpy.ops.object.gpencil_add)(type="STROKE")
    pencil = bpy.context.object
    pencil.scale, pencil.rotation_euler.x = (2, 2, 2), np.pi / 2
    line = stage.module("operators.bridge.viewport.paths").points_of(pencil)[:, :2]
    stage.activate(rig)
    ops.bend(curve=pencil.name)
    assert length(stage.track(rig, ["hips"])[:, :, :2] - line).min(axis=1).max() < 0.15


def test_a_one_frame_pose_with_few_keys_is_the_same_on_any_frame():
    rig, results = walk("Walk"), []
    own, actions = stage.action(rig), stage.module("operators.bridge.curves.actions")
    with actions.playing(rig, bpy.data.actions.new("Idle")):
        rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=7)
    for frame in (5, 25):
        bpy.context.scene.frame_set(frame)
        ops.match_pose(other="Idle", at="END")
        results.append(stage.track(rig, stage.LIMBS))
        actions.assign(rig, own)
    rest = np.array([rig.data.bones[name].head_local for name in stage.LIMBS])
    assert np.allclose(*results, atol=1e-5)
    assert np.allclose(*(length(pose[:, None] - pose) for pose in (results[0][-1], rest)), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"),
    [("blend", {}), ("transition", {}), ("make_loop", {}), ("root_motion", {}), ("mirror", {}), ("make_in_place", {})],
)
def test_units_axes_and_rotation_mode_change_nothing(name, options):
    results, bones = [], ["Hips", "LeftFoot", "RightHand"]
    for scale, settings in (
        (1, CMU),
        (100, {"global_scale": 5.6444, "axis_forward": "Y", "axis_up": "Z", "rotate_mode": "QUATERNION"}),
    ):
        # The second blend also retargets the other take, which the first need not.
        other = stage.action(stage.bvh("cmu/16_21.bvh", **(settings if name == "transition" else CMU)))
        rig = stage.bvh("cmu/16_17.bvh", **settings)
        getattr(ops, name)(**({"other": other.name} if name in ("blend", "transition") else options))
        track = stage.track(rig, bones, stage.frames(rig)[2::6]) / scale
        results.append(length(track[:, :, None] - track[:1, None]))
    assert results[0].shape == results[1].shape and np.abs(results[0] - results[1]).max() < 0.02


def test_a_transition_on_rigify_keeps_the_second_take_s_limbs():
    rig, bones = stage.rigify(), [f"DEF-{name}" for name in stage.LIMBS]
    second = stage.action(stage.retarget(walk("Turn", 3, 0.5, 1.3), rig))
    wanted = stage.track(rig, bones)[-25:]
    stage.retarget(walk("Walk", 2), rig)
    ops.transition(other=second.name)
    shapes = [length(track[:, :, None] - track[:, None]) for track in (stage.track(rig, bones)[-25:], wanted)]
    assert np.abs(shapes[0] - shapes[1]).max() < 0.02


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


def test_keys_that_start_on_the_rig_s_own_take_keep_its_opening():
    walk("Short", 1.5, speed=1.2)
    rig = walk("Long", 6)
    item, before = add_to_blend("Short Fast", 0), stage.track(rig, ["hips"], [1])
    item.matches.add().frame, item.matches[0].other_frame = 87, 17
    for frame, item.weight in ((30, 0), (100, 1)):
        item.keyframe_insert("weight", frame=frame)
    ops.blend()
    assert len(stage.frames(rig)) > 95 and np.allclose(stage.track(rig, ["hips"], [1]), before, atol=0.02)


def test_a_sequence_carries_custom_properties_along():
    rig = walk("Walk")
    for frame, rig["glow"] in ((1, 0.0), (121, 1.0)):
        rig.keyframe_insert('["glow"]', frame=frame)
    for _ in range(2):
        ops.add_sequence_take(action="Walk")
    ops.build_sequence()
    glow = stage.sample(lambda: rig["glow"], stage.frames(rig))
    assert glow[-1] == pytest.approx(1) and glow[len(glow) // 2 + 12] < 0.5 < glow[len(glow) // 2 - 20]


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
