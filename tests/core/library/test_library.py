"""Labels, packed takes, and what the library keeps in memory."""

from unittest.mock import patch

import pytest
from takes import distances, real, walking

from core.adapt.recognition import recognise
from core.errors import MotionError
from core.feet.detection import with_contacts
from core.library.labels import suggested
from core.library.memory import ClipCache
from core.library.packing import packed, unpacked
from core.library.profiles import Motion, Profile
from core.work import finish

pytestmark = pytest.mark.quick

FPS = 30


@pytest.mark.parametrize(
    ("take", "labels"),
    [("16_15", {"walk"}), ("16_17", {"walk", "turn left"}), ("16_43", {"run", "turn right"}), ("09_01", {"run"})],
)
def test_labels_are_suggested_and_mirrored(take, labels):
    motion = Motion(*real(f"cmu/{take}.bvh"))
    found, mirrored = (
        {label.name for label in suggested(Profile.of(finish(motion.prepare(FPS, m))))} for m in (False, True)
    )
    assert found == labels
    assert mirrored == {name.replace("left", "?").replace("right", "left").replace("?", "right") for name in labels}


def test_a_packed_take_comes_back_and_damage_is_named():
    clip, body = real("cmu/49_06.bvh")
    clip = with_contacts(clip, body)
    data = packed(clip, recognise(clip.skeleton, clip).bones)
    back = unpacked(data)
    assert distances(clip, back.clip).max() / body.size < 2e-4 and back.clip.contacts == clip.contacts
    assert back.body.anatomy == body.anatomy and len(data) < clip.rotations.nbytes / 6
    with pytest.raises(MotionError, match="damaged"):
        unpacked(data[:500])


def test_memory_lets_the_least_used_go():
    clip = walking(1)[0]
    memory = ClipCache(5 * (clip.rotations.nbytes + clip.offsets.nbytes))
    for key in "abc":
        memory.keep(key, key, clip)
    memory.get("a")
    memory.keep("d", "d", clip)
    assert [memory.get(key) for key in "abcd"] == ["a", None, "c", "d"]


def test_a_take_packed_by_a_newer_version_is_refused():
    clip = walking(1)[0]
    with patch("core.library.packing.VERSION", 99):
        data = packed(clip, recognise(clip.skeleton, clip).bones)
    with pytest.raises(MotionError, match="newer"):
        unpacked(data)
