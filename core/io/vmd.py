"""Reads a MikuMikuDance motion (.vmd), and solves its legs for their IK goals."""

import struct
import unicodedata
from pathlib import Path

import numpy as np

from ..errors import MotionError
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.vectors import X, length, signed_angle, unit
from ..work import Work
from .arrays import read_bytes
from .file_take import FileTake, ReadOptions, check_sampling
from .joints import is_gap, take_of
from .mmd_body import CANCELS, INDEX, KEPT, PLACES, RIG, SIDES, UNIT, body_joints

RATE = 30.0
HEADERS = {b"Vocaloid Motion Data 0002": 50, b"Vocaloid Motion Data file": 40}  # bytes, with the model's name
# `easing` holds a Bezier curve each for X, Y, Z and the rotation, which leads up to the key.
KEY = np.dtype(
    [("bone", "S15"), ("frame", "<u4"), ("shift", "<f4", 3), ("turn", "<f4", 4), ("easing", "u1", (4, 4, 4))]
)
OTHER_KEYS = (23, 61, 28, 9)  # bytes in a key of a morph, the camera, the light and the shadow
SWITCH = np.dtype([("bone", "S20"), ("on", "u1")])
EASING_STEPS, HALVINGS = 127, 20
_Switches = dict[str, dict[int, bool]]


def read_takes(path: Path, options: ReadOptions) -> Work[list[FileTake]]:
    """Reads the keys of the standard bones. Hair, clothes, morphs and the camera are left out."""
    data = read_bytes(path)
    keys, switches = _parse(data)
    raw, which = np.unique(keys["bone"], return_inverse=True)
    bones = np.array([INDEX.get(_name(name), -1) for name in raw], int)[which]
    with np.errstate(invalid="ignore"):
        is_broken = is_gap(keys["shift"]) | is_gap(keys["turn"])
    bones[is_broken] = -1
    if not (bones >= 0).any():
        raise MotionError("it has no keys for MMD's standard bones. It may be a camera's or a face's motion")
    check_sampling(count := int(keys["frame"][bones >= 0].max()) + 1, len(INDEX), len(data))
    frames, turns, offsets = np.arange(count), rot.identity(count, len(INDEX)), np.tile(RIG.offsets, (count, 1, 1))
    for bone in np.unique(bones[bones >= 0]):
        yield bone / len(INDEX)
        turns[:, bone], shifts = _sampled(keys[bones == bone], frames)
        offsets[:, bone] += shifts
    for bone, other in CANCELS.items():
        turns[:, INDEX[bone]] = rot.inverse(turns[:, INDEX[other]])
    for side in SIDES:
        # A motion that turns the thighs and has no goals is meant to be played with IK off.
        has_ik = INDEX[f"{side}足IK"] in bones or INDEX[f"{side}足"] not in bones
        leg_on, toe_on = (_is_on(switches.get(side + goal, {}), frames) & has_ik for goal in ("足IK", "つま先IK"))
        _reach(turns, offsets, side, leg_on)
        _aim_foot(turns, offsets, side, leg_on & toe_on)
    world, joints = RIG.to_world(turns, offsets), body_joints()
    local = joints.to_local(Pose(world.rotations[:, KEPT], world.positions[:, KEPT]))
    take = take_of(joints, *local, options.over(RATE, UNIT, "Y"), rest_up="Y")
    return [take._replace(warnings=("Keys that are not numbers were left out",) if is_broken.any() else ())]


def _name(raw: bytes) -> str:
    return unicodedata.normalize("NFKC", raw.partition(b"\0")[0].decode("cp932", errors="replace"))


def _parse(data: bytes) -> tuple[np.ndarray, _Switches]:
    """Older files end after any of their sections."""
    if (place := next((size for start, size in HEADERS.items() if data.startswith(start)), None)) is None:
        raise MotionError('it does not start with "Vocaloid Motion Data"')

    def take(size: int) -> bytes:
        nonlocal place
        place += size
        if place > len(data):
            raise MotionError("it claims more keys than it holds")
        return data[place - size : place]

    def count() -> int:
        return int.from_bytes(take(4), "little") if place < len(data) else 0

    keys, switches = np.frombuffer(take(count() * KEY.itemsize), KEY), _Switches()
    for size in OTHER_KEYS:
        take(count() * size)
    for _ in range(count()):
        frame, _is_visible, bones = struct.unpack("<IBI", take(9))
        for bone, is_on in np.frombuffer(take(bones * SWITCH.itemsize), SWITCH):
            switches.setdefault(_name(bone), {})[frame] = bool(is_on)
    return keys, switches


def _is_on(switches: dict[int, bool], frames: np.ndarray) -> np.ndarray:
    times = sorted(switches)
    return np.array([True, *(switches[time] for time in times)])[np.searchsorted(times, frames, side="right")]


def _sampled(keys: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One bone's rotations and shifts, with Z reversed, since MMD's axes are left-handed."""
    keys = keys[np.argsort(keys["frame"], kind="stable")]
    times, shifts = keys["frame"].astype(int), keys["shift"] * np.array([1.0, 1, -1])
    turns = np.roll(keys["turn"], 1, axis=1) * np.array([1.0, -1, -1, 1])
    turns = np.where(length(turns)[:, None] > 0, unit(turns), rot.IDENTITY)
    following = np.searchsorted(times, frames, side="right")
    before, after = np.maximum(following - 1, 0), np.minimum(following, len(keys) - 1)
    share = np.clip((frames - times[before]) / np.maximum(times[after] - times[before], 1), 0, 1)
    eased = _eased(share[:, None], np.minimum(keys["easing"][after, :, :, 0] / EASING_STEPS, 1))
    moved = shifts[before] + eased[:, :3] * (shifts[after] - shifts[before])
    return rot.slerp(turns[before], turns[after], eased[:, 3]), moved


def _eased(share: np.ndarray, handles: np.ndarray) -> np.ndarray:
    """The height at `share` of Bezier curves from (0, 0) to (1, 1), whose handles are x1, y1, x2, y2."""
    x1, y1, x2, y2 = np.moveaxis(handles, -1, 0)

    def curve(t: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return 3 * t * (1 - t) * ((1 - t) * first + t * second) + t * t * t

    t = np.zeros_like(x1)
    for halving in range(1, HALVINGS + 1):
        further = t + 0.5**halving
        t = np.where(curve(further, x1, x2) <= share, further, t)
    return curve(t, y1, y2)


def _reach(turns: np.ndarray, offsets: np.ndarray, side: str, is_on: np.ndarray) -> None:
    """Bends the knee for the goal's distance, and swings the thigh the least from its keys, which aim the knee."""
    thigh, shin, foot, goal = (INDEX[side + name] for name in ("足", "ひざ", "足首", "足IK"))
    world = RIG.to_world(turns, offsets)
    wanted, upper, lower = world.local(thigh, world.positions[:, goal]), RIG.offsets[shin], RIG.offsets[foot]
    cosine = (length(wanted) ** 2 - upper @ upper - lower @ lower) / (2 * length(upper) * length(lower))
    bend = rot.about(X, np.arccos(np.clip(cosine, -1, 1)) - signed_angle(upper, lower, X))
    swing = rot.between(upper + rot.rotate(bend, lower), wanted)
    turns[is_on, thigh], turns[is_on, shin] = rot.multiply(turns[:, thigh], swing)[is_on], bend[is_on]


def _aim_foot(turns: np.ndarray, offsets: np.ndarray, side: str, is_on: np.ndarray) -> None:
    """Swings the foot the least from its keys, so that its tip points at the toe's goal."""
    foot, goal = INDEX[f"{side}足首"], INDEX[f"{side}つま先IK"]
    world = RIG.to_world(turns, offsets)
    swing = rot.between(PLACES[goal] - PLACES[foot], world.local(foot, world.positions[:, goal]))
    turns[is_on, foot] = rot.multiply(turns[:, foot], swing)[is_on]
