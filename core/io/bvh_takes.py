"""A BVH file to a take, and a take to a BVH file."""

from functools import partial
from pathlib import Path

import numpy as np

from ..clip import Clip
from ..geometry import eulers
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..work import Work, stage
from .bvh import Bvh, read_bvh
from .file_take import Conventions, FileTake, ReadOptions
from .joints import Joints, take_of
from .sizing import life_size

STILL = 1e-6  # metres; a bone that stays this near its offset gets no position channels
DECIMALS = 6


def read_takes(path: Path, options: ReadOptions) -> Work[list[FileTake]]:
    """Reads a BVH file, at life size and upright."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        bvh = yield from stage(read_bvh(file), 0, 0.7)
    joints, moved = _joints(bvh)
    turns, offsets = rot.identity(len(bvh.table), len(joints.names)), np.tile(joints.offsets, (len(bvh.table), 1, 1))
    tracks = bvh.tracks()
    for joint, kinds in zip(moved, (own.kinds for own in bvh.joints), strict=True):
        if "position" in kinds:
            offsets[:, joint] += next(tracks)
        if "rotation" in kinds:
            turns[:, joint] = next(tracks)
    build = partial(take_of, joints, turns, offsets)
    return [build(life_size(build, bvh.rate, options))._replace(warnings=bvh.warnings)]


def _joints(bvh: Bvh) -> tuple[Joints, list[int]]:
    """Also returns the joint that each line of channels belongs to."""
    names, parents, moved = list[str](), list[int](), list[int]()
    offsets, ends = np.zeros((2, len(bvh.hierarchy), 3))
    inside = [(-1, False)]  # a joint, and whether this is its end site
    for keyword, *words in map(str.split, bvh.hierarchy):
        joint, is_end = inside[-1]
        if keyword in ("ROOT", "JOINT"):
            inside.append((len(names), False))
            names.append(words[0])
            parents.append(joint)
        elif keyword == "END":
            inside.append((joint, True))
        elif keyword == "OFFSET":
            (ends if is_end else offsets)[joint] = np.array(words, float)
        elif keyword == "CHANNELS":
            moved.append(joint)
        elif keyword == "}":
            inside.pop()
    return Joints(names, parents, offsets[: len(names)], ends[: len(names)]), moved


def save_bvh(path: Path | str, clip: Clip, unit: float = 0.01) -> None:
    """Writes a take's bones with Y up, in a `unit` of so many metres. BVH holds no scales, contacts or markers."""
    skeleton, rest = clip.skeleton, clip.skeleton.rest
    to_file = rot.inverse(Conventions(clip.fps, unit, "Y").upright)
    places, tails = (
        rot.rotate(to_file, points) / unit for points in (rest.positions, rot.rotate(rest.rotations, skeleton.tails))
    )
    changes = rot.multiply(rot.multiply(to_file, rot.change(rest.rotations, clip.pose.rotations)), rot.inverse(to_file))
    # The object's own motion goes to the bones that hang from it.
    world = Pose(changes, rot.rotate(to_file, clip.pose.positions) / unit)
    world.rotations[:, 0], world.positions[:, 0], places[0] = rot.IDENTITY, 0, 0
    turns, offsets = skeleton.tree.to_local(world)
    lines, joints, columns = list[str](), skeleton.tree.children(0)[::-1], list[np.ndarray]()
    while joints:
        if not (bone := joints.pop()):
            lines.append("}")
            continue
        parent, children = skeleton.parents[bone], skeleton.tree.children(bone)
        offset, channels = places[bone] - places[parent], ["Zrotation", "Xrotation", "Yrotation"]
        if not parent or np.abs(offsets[:, bone] - offset).max() * unit > STILL:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(offsets[:, bone])
        columns.append(np.degrees(eulers.from_quaternions(turns[:, bone], "YXZ", np.zeros(3)))[:, [2, 0, 1]])
        lines += [f"{'JOINT' if parent else 'ROOT'} {'_'.join(skeleton.names[bone].split())}", "{", _offset(offset)]
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        lines += [] if children else ["End Site", "{", _offset(tails[bone]), "}"]
        joints += [0, *children[::-1]]  # 0 closes this joint
    text = Bvh(lines, [], np.hstack(columns).round(DECIMALS), clip.fps).text()
    Path(path).write_text(text, encoding="utf-8")


def _offset(vector: np.ndarray) -> str:
    return "OFFSET " + " ".join(f"{value:.{DECIMALS}f}" for value in vector)
