"""Files of arrays are read without running them, and within limits."""

import io
import os
import pickle
import zipfile

import numpy as np
import pytest
from numpy.lib import format as npy

from core.errors import MotionError
from core.io.arrays import load_arrays
from core.io.formats import load
from tests import data

pytestmark = pytest.mark.quick


class Call:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_a_pickle_gives_its_arrays_by_name(tmp_path, protocol):
    table = np.arange(24.0).reshape(2, 3, 4)
    content = {"a": {0: table, "f": np.asfortranarray(table), "big": table.astype(">f4")}, "fps": np.float64(20)}
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(content | {"text": ["walk"], "lengths": [3, 4]}, protocol))
    arrays = load_arrays(tmp_path / "a.pkl")
    assert all(np.array_equal(arrays[name], table) for name in ("a/0", "a/f", "a/big"))
    assert arrays["fps"] == 20 and arrays["text"].tolist() == ["walk"] and arrays["lengths"].tolist() == [3, 4]


def test_real_pickles_are_read():
    assert load_arrays(data.path("sources/mdm_results.npy"))["motion"].shape == (3, 22, 3, 120)
    assert load_arrays(data.path("sources/gvhmr_results.pt"))["smpl_params_global/body_pose"].shape[1] == 63


@pytest.mark.parametrize("suffix", [".pkl", ".npy", ".npz", ".pt"])
def test_a_file_that_names_any_other_global_is_refused_unrun(tmp_path, suffix):
    path, content = tmp_path / f"a{suffix}", {"poses": Call(os.mkdir, (str(tmp_path / "ran"),))}
    if suffix == ".pkl":
        path.write_bytes(pickle.dumps(content))
    elif suffix == ".pt":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("a/data.pkl", pickle.dumps(content))
    else:
        (np.save if suffix == ".npy" else np.savez)(path, content)
    with pytest.raises(MotionError, match=r"asks to run .*mkdir"):
        load(path)
    assert not (tmp_path / "ran").exists()


def test_small_files_that_claim_much_are_refused(tmp_path):
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 156)})
    nested = [np.zeros(1)]
    for _ in range(60):
        nested = [nested, nested]
    packed = io.BytesIO()
    np.savez_compressed(packed, poses=np.zeros(17 * 2**20, np.uint8))
    for content, cause in [
        (header.getvalue(), "ends before"),
        (pickle.dumps(nested), "parts"),
        (packed.getvalue(), "MB of memory"),
        (pickle.dumps(Call(np.ndarray, ((10**12,),))), "damaged"),
        (pickle.BYTEARRAY8 + (2**40).to_bytes(8, "little"), "damaged"),
    ]:
        (tmp_path / "a.npz").write_bytes(content)
        with pytest.raises(MotionError, match=cause):
            load(tmp_path / "a.npz")


def test_an_unknown_layout_is_refused_with_its_shape_and_the_known_ones(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((10, 7, 5)))
    with pytest.raises(MotionError, match=r"a\.npy.*\(10, 7, 5\).*SMPL.*GVHMR"):
        load(tmp_path / "a.npy")
