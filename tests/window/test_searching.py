import pytest

from tests import data


@pytest.fixture(scope="module", autouse=True)
def takes():
    """The window's Blender cannot skip, so it is told where they are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOTIONWRIGHT_DATA", str(data.path("")))
        yield


def test_the_panels_draw(run):
    assert {f"MOTIONWRIGHT_PT_{name}" for name in ("find", "family", "series", "natural_pose")} <= set(run["drawn"])
    assert not any(word in run["log"] for word in ("Traceback", "unknown operator", "property not found")), run["log"]


def test_a_dragged_target_poses_the_rig_and_escape_puts_it_back(run):
    assert run["hand_follows"] < 0.01 and not run["drag_writes"] and run["escape_restores"]


def test_keys_are_written_on_release(run):
    assert run["hand_lands"] < 0.01 and run["walk_ends"] < 0.15


def test_a_dragged_hand_bends_the_body_and_becomes_a_warp_key(run):
    assert run["pose_lands"] < 0.015 and run["head_drops"] > 0.25 and run["warp_keys"] == 1


def test_a_turning_family_is_steered_with_the_keys(run):
    assert run["steered_off"] < 10
