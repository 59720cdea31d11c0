"""A body with MikuMikuDance's standard bones, since a motion file holds no skeleton.

It is in MMD's units with Z reversed: Y up, facing Z, the left towards X. The lengths are round figures for the usual
model of 1.6 m, whose arms hang in an A.
"""

from typing import NamedTuple

import numpy as np

from .joints import Joints

UNIT = 0.08  # metres
SIDES = {"左": "L", "右": "R"}
ARM_WAY = np.array([0.8, -0.6, 0])


class _Bone(NamedTuple):
    """`name` is the one that it has in the take. A bone with none only steers others."""

    parent: str
    place: tuple[float, float, float]
    name: str = ""


def _on_arm(distance: float, ahead: float = 0.0) -> tuple[float, float, float]:
    x, y, z = np.array([1.0, 15.7, ahead - 0.3]) + distance * ARM_WAY
    return x, y, z


# Names are as NFKC normalises them, with narrow digits and letters.
_MIDDLE = {
    "全ての親": _Bone("", (0, 0, 0)),
    "センター": _Bone("全ての親", (0, 8, 0)),
    "グルーブ": _Bone("センター", (0, 8.2, 0)),
    "腰": _Bone("グルーブ", (0, 12, -0.3)),
    "下半身": _Bone("腰", (0, 13.2, 0.2), "hips"),
    "上半身": _Bone("腰", (0, 13.3, 0.2), "spine"),
    "上半身2": _Bone("上半身", (0, 14.4, 0.2), "chest"),
    "首": _Bone("上半身2", (0, 16.3, 0), "neck"),
    "頭": _Bone("首", (0, 17, 0), "head"),
}
_FINGERS = {"人指": ("index", 0.3), "中指": ("middle", 0.1), "薬指": ("ring", -0.1), "小指": ("little", -0.3)}
_LEFT = {
    "肩P": _Bone("上半身2", (0.2, 16, -0.3)),
    "肩": _Bone("肩P", (0.2, 16, -0.3), "shoulder"),
    "肩C": _Bone("肩", _on_arm(0)),
    "腕": _Bone("肩C", _on_arm(0)),
    # The upper arm takes its twist bone's turn, so that the elbow stays a hinge.
    "腕捩": _Bone("腕", _on_arm(0), "upper_arm"),
    "ひじ": _Bone("腕捩", _on_arm(3), "forearm"),
    "手捩": _Bone("ひじ", _on_arm(4)),
    "手首": _Bone("手捩", _on_arm(5.4), "hand"),
    **{
        f"親指{n}": _Bone(f"親指{n - 1}" if n else "手首", _on_arm(5.6 + 0.3 * n, 0.25 + 0.2 * n), f"thumb{n + 1}")
        for n in range(3)
    },
    **{
        f"{finger}{n}": _Bone(f"{finger}{n - 1}" if n > 1 else "手首", _on_arm(6.1 + 0.35 * n, ahead), f"{name}{n}")
        for finger, (name, ahead) in _FINGERS.items()
        for n in (1, 2, 3)
    },
    "腰キャンセル": _Bone("下半身", (0.9, 10.8, 0.1)),
    "足": _Bone("腰キャンセル", (0.9, 10.8, 0.1), "thigh"),
    "ひざ": _Bone("足", (0.9, 6, 0.15), "shin"),
    "足首": _Bone("ひざ", (0.9, 1.3, 0), "foot"),
    "足先EX": _Bone("足首", (0.9, 0.3, 1.5), "toe"),
    "足IK親": _Bone("全ての親", (0.9, 0, 0)),
    "足IK": _Bone("足IK親", (0.9, 1.3, 0)),
    "つま先IK": _Bone("足IK", (0.9, 0, 2.4)),
}


def _bones() -> dict[str, _Bone]:
    bones = dict(_MIDDLE)
    for side, letter in SIDES.items():
        for key, (parent, (x, y, z), name) in _LEFT.items():
            place = (x if letter == "L" else -x, y, z)
            bones[side + key] = _Bone(side + parent if parent in _LEFT else parent, place, name and f"{name}.{letter}")
    return bones


_BONES = _bones()
INDEX = {key: index for index, key in enumerate(_BONES)}
PLACES = np.array([bone.place for bone in _BONES.values()], float)
RIG = Joints.at(list(_BONES), [INDEX.get(bone.parent, -1) for bone in _BONES.values()], PLACES)
KEPT = [INDEX[key] for key, bone in _BONES.items() if bone.name]
# Bones that undo another's turn, as MMD's models have them do.
CANCELS = {side + key: other for side in SIDES for key, other in (("肩C", f"{side}肩P"), ("腰キャンセル", "腰"))}


def body_joints() -> Joints:
    """Returns the bones of the take: those that are part of the body, in one tree under the hips."""
    nearest = {-1: 0}
    for index, parent in enumerate(RIG.parents):
        nearest[index] = KEPT.index(index) if index in KEPT else nearest[parent]
    names = [bone.name for bone in _BONES.values() if bone.name]
    return Joints.at(names, [-1, *(nearest[RIG.parents[index]] for index in KEPT[1:])], PLACES[KEPT])
