"""A body with the joints of the SMPL family, in its rest convention: a T-pose, Y up, facing Z, the left towards X.

SMPL's model files may not be shipped, so these lengths are round figures for a person of 1.7 m.
"""

import numpy as np

from .joints import Joints

_Row = tuple[str, tuple[float, float, float]]

# Each joint's parent and its offset from it, in centimetres. Those with a side are given for the left.
_MIDDLE: dict[str, _Row] = {
    "pelvis": ("", (0, 95, 0)),
    "spine1": ("pelvis", (0, 11, -3)),
    "spine2": ("spine1", (0, 14, 0)),
    "spine3": ("spine2", (0, 5, 2)),
    "neck": ("spine3", (0, 20, -3)),
    "head": ("neck", (0, 11, 3)),
    "jaw": ("head", (0, 0, 2)),
}
_LEFT: dict[str, _Row] = {
    "hip": ("pelvis", (7, -9, -1)),
    "knee": ("hip", (3, -38, 0)),
    "ankle": ("knee", (-1, -40, -4)),
    "toe": ("ankle", (3, -6, 12)),
    "collar": ("spine3", (7, 11, -2)),
    "shoulder": ("collar", (11, 4, -1)),
    "elbow": ("shoulder", (26, -2, -3)),
    "wrist": ("elbow", (25, 1, 0)),
    "eye": ("head", (3, 6, 7)),
    "index1": ("wrist", (9.5, 0, 2.5)),
    "middle1": ("wrist", (10, 0, 0)),
    "pinky1": ("wrist", (8, -1, -4.5)),
    "ring1": ("wrist", (9, -0.5, -2.5)),
    "thumb1": ("wrist", (3.5, -1.5, 2.5)),
    **{f"{name}{n + 1}": (f"{name}{n}", (3.5 - n / 2, 0, 0)) for name in ("index", "middle", "ring") for n in (1, 2)},
    **{f"pinky{n + 1}": (f"pinky{n}", (1.8, 0, -1)) for n in (1, 2)},
    **{f"thumb{n + 1}": (f"thumb{n}", (2, 0, 2)) for n in (1, 2)},
}
_ENDS = {"pelvis": (0, 11, -3), "spine3": (0, 20, -3), "head": (0, 18, 0), "toe": (0, 0, 6), "wrist": (9, 0, 0)}
CENTIMETRE = 0.01

# In the order of a pose. SMPL calls the toe joints "foot".
BODY = (
    "pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2", "left_ankle", "right_ankle",
    "spine3", "left_toe", "right_toe", "neck", "left_collar", "right_collar", "head", "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
)  # fmt: skip
FACE = ("jaw", "left_eye", "right_eye")
HANDS = tuple(
    f"{side}_{finger}{number}"
    for side in ("left", "right")
    for finger in ("index", "middle", "pinky", "ring", "thumb")
    for number in (1, 2, 3)
)


def smpl_joints(names: tuple[str, ...]) -> Joints:
    """Returns the named joints, in metres."""
    parents, offsets, ends = [], [], []
    for name in names:
        side, _, part = name.rpartition("_")
        parent, offset = (_LEFT if side else _MIDDLE)[part]
        mirror = CENTIMETRE * np.array([-1 if side == "right" else 1, 1, 1])
        parents.append(names.index(f"{side}_{parent}" if parent in _LEFT else parent) if parent else -1)
        offsets.append(mirror * offset)
        ends.append(mirror * _ENDS.get(part, (0, 0, 0)))
    return Joints(names, parents, np.array(offsets), np.array(ends))
