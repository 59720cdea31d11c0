"""Reading and correcting the bone map."""

import bpy
import pytest
import stage
from stage import ops

table = stage.module("panels.bone_map")


def mapped(rig):
    return {row.name: row.bone for row in rig.motionwright.bone_map}


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["mixamorig:Hips", "mixamorig:Head", "(Object)", ""], ["Hips", "Head"]),
        (["Bip01 L Foot", "Bip01 Spine"], ["L Foot", "Spine"]),
        (["ORG-spine", "ORG-shin.L"], ["spine", "shin.L"]),
        (["hips", "head"], ["hips", "head"]),
    ],
)
def test_names_lose_only_the_words_that_they_share(names, shown):
    assert list(table.short_names(names).values()) == shown


@pytest.mark.quick
@pytest.mark.parametrize("has_sides_in_names", [True, False])
def test_a_row_is_filled_from_the_selected_bone_and_mirrored(has_sides_in_names):
    rig = stage.character()
    with stage.editing(rig) as bones:
        for side in "LR":
            toe = bones[f"toe.{side}"]
            stage.add_bone(bones, f"claw.{side}", toe.tail, 2 * toe.tail - toe.head, toe.name)
    left, right = rig.data.bones["claw.L"], rig.data.bones["claw.R"]
    if not has_sides_in_names:
        left.name, right.name = "one", "two"
    rig.rotation_euler.z = 1
    ops.find_bones()
    ops.open_map_row(part="toe.L")
    rig.data.bones.active = left
    ops.map_selected_bone()
    ops.mirror_map_row()
    ops.find_bones()
    assert (mapped(rig)["toe.L"], mapped(rig)["toe.R"]) == (left.name, right.name)
    colours = dict(table.coloured_bones(rig, bpy.context.scene.motionwright.map_part))
    assert (colours[left.name], colours[right.name]) == (table.OPEN, table.MAPPED)

    rig.motionwright.bone_map["toe.R"].bone = ""
    ops.mirror_map_row(part="toe.R")
    assert mapped(rig)["toe.L"] == ""


def test_what_cannot_be_filled_or_mirrored_is_refused_and_changes_nothing():
    rig = stage.character()
    with pytest.raises(RuntimeError, match="Find Bones"):
        ops.mirror_map_row(part="toe.L")
    ops.find_bones()
    rig.motionwright.bone_map["toe.L"].bone, rig.data.bones.active = "head", None
    before = mapped(rig)
    for operator, part, reason in (
        (ops.mirror_map_row, "hips", "no other side"),
        (ops.mirror_map_row, "toe.L", "No bone lies opposite"),
        (ops.mirror_map_row, "", "Click a row"),
        (ops.map_selected_bone, "wing", "no part"),
        (ops.map_selected_bone, "toe.L", "Select a bone"),
    ):
        with pytest.raises(RuntimeError, match=reason):
            operator(part=part)
    assert mapped(rig) == before


def test_the_spine_and_the_neck_follow_their_ends():
    rig = stage.character()
    ops.find_bones()
    assert [table.bones_before(rig, end) for end in ("chest", "head")] == [["spine"], ["neck"]]
    rig.motionwright.bone_map["chest"].bone = "spine"
    assert table.bones_before(rig, "head") == []
    rig.data.bones.active = rig.data.bones["spine"]
    ops.map_selected_bone(part="chest")
    assert table.bones_before(rig, "head") == ["chest", "neck"]


def test_a_control_stands_for_its_joint():
    rig = stage.rigify()
    ops.find_bones()
    rig.data.bones.active = rig.data.bones["foot_ik.L"]
    ops.map_selected_bone(part="foot.L")
    assert mapped(rig)["foot.L"] == "ORG-foot.L"
