"""Hand-keyed clips keep all that was keyed: slides, location keys, extra bones and root motion."""

import bpy
import numpy as np
import pytest
import stage


def library(name, clip):
    bpy.context.scene.render.fps = 30
    before = set(bpy.data.actions)
    rig = stage.imported(name)
    for track in list(rig.animation_data.nla_tracks):
        rig.animation_data.nla_tracks.remove(track)
    action = min((own for own in set(bpy.data.actions) - before if own.name.startswith(clip)), key=lambda own: own.name)
    rig.animation_data.action = action
    if hasattr(action, "slots"):
        rig.animation_data.action_slot = action.slots[0]
    return rig


def at_rest(name):
    rig = stage.imported(name)
    rig.animation_data_clear()
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    bpy.context.view_layer.update()
    return rig


@pytest.mark.parametrize("longer", [1.0, 1.05])
@pytest.mark.parametrize(
    ("name", "clip", "shins"),
    [
        ("../libraries/human.glb", "Roll_RM", ("DEF-shin.L", "DEF-shin.R")),
        ("KayKit_Knight.glb", "2H_Melee_Attack_Chop", ("lowerleg.l", "lowerleg.r")),
    ],
)
def test_a_clip_arrives_on_its_own_character_also_with_longer_shins(name, clip, shins, longer):
    source, rig = library(name, clip), at_rest(name)
    height, added = np.ptp(stage.skin(rig)[:, 2]), 0
    with stage.editing(rig) as bones:
        for bone in bones:
            bone.use_connect = False
        for shin in shins:
            foot = bones[shin].children[0]
            step = (longer - 1) * (foot.head - bones[shin].head)
            for bone in (foot, *foot.children_recursive):
                bone.translate(step)
            added = (rig.matrix_world.to_3x3() @ step).length
    stage.retarget(source, rig)
    names, times = [bone.name for bone in source.pose.bones], stage.frames(rig)
    theirs, ours = (stage.track(own, names, times) for own in (source, rig))
    # Longer legs stride further, so compare poses about their middles.
    apart = (ours - ours.mean(axis=1, keepdims=True)) - (theirs - theirs.mean(axis=1, keepdims=True))
    assert stage.length(apart).max() < 0.005 * height + 3 * added
    assert stage.length(ours - theirs).max() < 0.005 * height + 8 * added


def test_authored_root_motion_arrives_on_the_root():
    source, rig = library("../libraries/human.glb", "Roll_RM"), stage.imported("m2m_human-female.glb")
    stage.retarget(source, rig)
    theirs, ours = (stage.track(own, ["root"], stage.frames(rig))[:, 0] for own in (source, rig))
    theirs, ours = theirs - theirs[0], ours - ours[0]
    scale = stage.length(ours[-1]) / stage.length(theirs[-1])
    assert stage.length(theirs[-1]) > 1 and 0.8 < scale < 1.25
    assert stage.length(ours - scale * theirs).max() < 0.01
