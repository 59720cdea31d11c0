import pickle

import numpy as np
import pytest

from core.adapt.bodies import body_of
from core.geometry import rotations as rot
from core.geometry.vectors import X
from core.io.formats import load
from tests import data

pytestmark = pytest.mark.quick


def standing(width, frames=5, up="Z"):
    poses, trans = np.zeros((frames, width)), np.zeros((frames, 3))
    poses[:, 0] = np.pi / 2 if up == "Z" else 0
    trans[:, 0], trans[:, "XYZ".index(up)] = np.arange(frames) / 10, 0.93 if up == "Z" else 1.16
    return poses, trans


def place(clip, name):
    return clip.pose.positions[:, clip.skeleton.index(name)]


@pytest.mark.parametrize("up", ["Y", "Z"])
def test_a_body_stands_on_the_floor_whichever_axis_is_up(tmp_path, up):
    poses, trans = standing(156, up=up)
    np.savez(tmp_path / "a.npz", poses=poses, trans=trans, mocap_framerate=60.0, gender="female")
    (take,) = load(tmp_path / "a.npz")
    assert take.clip.fps == 60 and f"{up} up" in take.notes
    assert abs(place(take.clip, "left_toe")[0, 2]) < 0.03 and place(take.clip, "head")[0, 2] > 1.4
    assert place(take.clip, "pelvis")[-1, 0] == pytest.approx(0.4)
    assert [len(arm.fingers) for arm in body_of(take.clip).anatomy.arms] == [5, 5]


@pytest.mark.parametrize(
    ("width", "joint", "name"), [(72, 18, "left_elbow"), (156, 37, "right_index1"), (165, 40, "right_index1")]
)
def test_each_value_turns_its_own_joint(tmp_path, width, joint, name):
    poses, trans = standing(width)
    poses[:, 3 * joint] = 0.5
    np.savez(tmp_path / "a.npz", poses=poses, trans=trans)
    clip = load(tmp_path / "a.npz")[0].clip
    assert np.allclose(clip.rotations[:, clip.skeleton.index(name)], rot.about(X, 0.5))


def test_poses_in_parts_are_the_whole(tmp_path):
    poses = np.random.default_rng(0).normal(0, 0.2, (4, 165))
    names = ("root_orient", "pose_body", "pose_jaw", "pose_eye", "pose_hand")
    np.savez(tmp_path / "a.npz", poses=poses)
    np.savez(tmp_path / "b.npz", **dict(zip(names, np.split(poses, [3, 66, 69, 75], axis=1), strict=True)))
    whole, parts = (load(tmp_path / name)[0].clip for name in ("a.npz", "b.npz"))
    assert np.array_equal(whole.rotations, parts.rotations)


def test_the_options_overrule_the_file_and_gaps_are_filled(tmp_path):
    poses, trans = standing(72)
    poses[2] = trans[2] = np.nan
    np.savez(tmp_path / "a.npz", poses=poses, trans=100 * trans, mocap_framerate=60.0)
    (take,) = load(tmp_path / "a.npz", rate=24, unit=0.01, up="Z")
    assert take.clip.fps == 24 and "1 frame" in take.warnings[0]
    assert place(take.clip, "pelvis")[2, [0, 2]] == pytest.approx([0.2, 0.93])


def test_each_of_wham_s_people_is_a_take(tmp_path):
    people = {
        np.int64(n): dict(zip(("pose_world", "trans_world"), standing(72, 4 + n, "Y"), strict=True)) for n in (0, 3)
    }
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(people))
    assert [(take.name, len(take.clip)) for take in load(tmp_path / "a.pkl")] == [("Person 0", 4), ("Person 3", 7)]


def test_gvhmr_stands_on_its_floor():
    clip = load(data.path("sources/gvhmr_results.pt"))[0].clip
    assert len(clip) / clip.fps == pytest.approx(3.5, abs=0.1)
    assert abs(clip.pose.positions[:, 1:, 2].min()) < 0.05  # GVHMR puts the lowest point of a take at zero
    # It is a flip, from a crouch.
    assert place(clip, "left_toe")[0, 2] < 0.1 and 0.7 < place(clip, "pelvis")[0, 2] < 1
