"""What a retarget must not depend on, over every take and clip of the test data."""

from dataclasses import replace
from functools import cache

import bpy
import numpy as np
import pytest
import stage
from scipy import ndimage

from tests import data

SECONDS = 5  # of each captured take
LIBRARIES = ["libraries/human.glb", "libraries/fox.glb", "characters/KayKit_Knight.glb"]
FOLDERS = ["cmu", "skeletons", "contacts", "partners"]
finish = stage.module("core.work").finish


@cache
def target(is_quadruped):
    rig = stage.imported("Fox.glb" if is_quadruped else "Geno.fbx")
    return finish(stage.module("operators.bridge.bodies.characters").open_character(rig)).body


@cache
def sources(place):
    """Each take's name, its clip as the file has it, its skin and its anatomy."""
    takes, found = stage.module("operators.bridge.takes.takes"), {}
    if place in LIBRARIES:
        bpy.ops.import_scene.gltf(filepath=str(data.path(place)), disable_bone_shape=True)
        rig = next(obj for obj in bpy.context.selected_objects if obj.type == "ARMATURE")
        for action in list(bpy.data.actions):
            with stage.module("operators.bridge.takes.other_takes").played_by(rig, action) as copy:
                found[action.name] = finish(takes.open_take(copy))
    for path in sorted(data.path(place).rglob("*.bvh")):
        with stage.module("operators.bridge.io.files").borrowed(path) as imported:
            frames = takes.take_span(imported.rig)
            # Some open on a T-pose.
            found[path.name] = finish(takes.open_take(imported.rig, frames[2 : round(SECONDS * imported.rate)]))
    return [(name, take.reading.clip, take.body.skin, take.body.anatomy) for name, take in found.items()]


def opened(clip, skin, anatomy):
    upright = stage.module("core.adapt.upright")
    up = upright.find_up(clip, anatomy, skin is not None).axis
    clip = upright.turned_upright(clip, up)
    return clip, stage.module("core.adapt.bodies").body_of(clip, skin, anatomy), up


def joints(clip, body):
    """Of the retargeted clip, at human size."""
    character = target(body.is_quadruped)
    result = finish(stage.module("core.adapt.retargeting").retarget(clip, body, character)).clip
    return result.pose_of(character.anatomy.main_bones).positions / character.size


@pytest.mark.parametrize("place", [*FOLDERS, *LIBRARIES])
def test_a_second_of_a_take_gives_that_second_of_the_result(place):
    misses = {}
    for name, clip, *rig in sources(place):
        if len(clip) > 1.3 * (second := round(clip.fps)):
            start, inside = (len(clip) - second) // 2, slice(second // 4, -(second // 4))
            *whole, up = opened(clip, *rig)
            *part, its_up = opened(clip.cut(start, start + second), *rig)
            assert np.array_equal(up, its_up), name
            apart = (joints(*whole)[start : start + second] - joints(*part))[inside]
            # A second on stairs cannot tell how high it is.
            misses[name] = stage.length(apart - np.median(apart, axis=(0, 1))).max()
    assert np.median(list(misses.values())) < 0.04, misses
    assert {name: miss for name, miss in misses.items() if miss > 0.3} == {}


@pytest.mark.parametrize("place", [*FOLDERS, *LIBRARIES])
def test_contacts_are_the_same_at_any_frame_rate(place):
    at_rate, misses = stage.module("core.timing.resampling").at_rate, {}

    def down(clip, body):
        clip = replace(clip, contacts=stage.module("core.feet.detection").detect_contacts(clip, body))
        return np.array([stage.module("core.feet.footprints").Footing.of(clip, foot).down for foot in body.feet])

    for name, clip, *rig in sources(place):
        if len(clip) > 8:
            clip, body, _ = opened(clip, *rig)
            finest = down(at_rate(clip, 120), body)
            for rate in (24, 30, 60):
                found, reach = down(at_rate(clip, rate), body), 2 * (120 // rate) + 1
                frames = np.linspace(0, finest.shape[1] - 1, found.shape[1]).round().astype(int)
                surely = ndimage.minimum_filter1d(finest, reach, axis=1)[:, frames]
                perhaps = ndimage.maximum_filter1d(finest, reach, axis=1)[:, frames]
                misses[name, rate] = np.mean((found & ~perhaps) | (surely & ~found))
    assert np.mean(list(misses.values())) < 0.05, misses


def test_hidden_meshes_change_no_character():
    characters, skins = stage.module("operators.bridge.bodies.adapters"), stage.module("operators.bridge.rigs.skins")
    for path in [*data.path("characters").iterdir(), *data.path("libraries").iterdir()]:
        bpy.ops.wm.read_homefile(use_empty=True)
        rig = stage.imported(f"../{path.parent.name}/{path.name}")
        before = skins.read_skin(characters.rig_for(rig))
        for mesh in skins.skinned_meshes(rig):
            spare = mesh.copy()
            bpy.context.scene.collection.objects.link(spare)
            spare.hide_viewport, spare.scale = True, 1.5 * mesh.scale
        # The skin is all that a retarget knows of meshes, on a source and on a character.
        assert np.array_equal(skins.read_skin(characters.rig_for(rig)).points, before.points), path.name
