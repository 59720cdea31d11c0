"""Root motion, mirroring and bending a path."""

import bpy
import numpy as np
import pytest
import stage
from combined import CMU, turn
from stage import length, ops, walk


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
