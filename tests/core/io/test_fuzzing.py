"""A damaged file is refused with a reason, or gives a take of numbers."""

import io
import pickle
import zipfile

import made_files
import numpy as np
import pytest
from made_files import key
from test_bvh import CLEAN

from core.errors import MotionError
from core.io.formats import load

ROUNDS = 150
POSES, TRAVEL = np.full((2, 72), 0.1), np.ones((2, 3))
WORDS = [b"", b"nan", b"-1", b"0", b"1e300", b"99999999999", b"{", b"}", b"[]", b"null", b"\xff\xff\xff\x7f", b"\n"]
FILES = {
    "a.bvh": CLEAN.encode(),
    "a.asf": made_files.ASF.encode(),
    "a.amc": made_files.AMC.encode(),
    "a.vmd": made_files.vmd([key("センター", 0), key("左足ＩＫ", 3, (1, 1, 1))], [(1, "左足ＩＫ", False)]),
    "a.gltf": made_files.gltf(("rotation", [[0, 0, 0, 1], [0, 0, 1, 0]], "LINEAR")),
    "a.npz": made_files.npz(poses=POSES, trans=TRAVEL, mocap_framerate=30.0),
    "b.npz": made_files.npz(posed_joints=np.ones((1, 22, 3), "f2"), global_rot_mats=np.ones((1, 22, 3, 3), "f2")),
    "a.pkl": pickle.dumps({0: {"pose_world": POSES.astype("f2"), "trans_world": TRAVEL}}),
}


def damaged(content, random):
    if content.startswith(b"PK") and random.random() < 0.8:  # past the checksums
        source, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
        chosen = random.choice(source.namelist())
        with zipfile.ZipFile(result, "w") as archive:
            for name in source.namelist():
                archive.writestr(name, damaged(source.read(name), random) if name == chosen else source.read(name))
        return result.getvalue()
    at, word, words = random.integers(len(content)), WORDS[random.integers(len(WORDS))], content.split(b" ")
    words[random.integers(len(words))] = word + b"," if content.startswith(b"{") else word
    return [
        content[:at],
        content[:at] + random.bytes(1) + content[at + 1 :],
        content[:at] + word + content[at + len(word) :],
        b" ".join(words),
    ][random.integers(4)]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FILES)
def test_damaged_files(tmp_path, name):
    for other, content in FILES.items():
        (tmp_path / other).write_bytes(content)
    path, random, refused = tmp_path / name.replace(".asf", ".amc"), np.random.default_rng(0), 0
    assert load(path)
    for _ in range(ROUNDS):
        (tmp_path / name).write_bytes(damaged(FILES[name], random))
        try:
            clips = [take.clip for take in load(path)]
        except MotionError:
            refused += 1
        else:
            assert all(np.isfinite(part).all() for clip in clips for part in (*clip.pose, *clip.skeleton.rest))
    assert refused
