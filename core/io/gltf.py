"""Reads the animated nodes of a glTF file, and the humanoid of a VRM animation (.vrma)."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import MotionError
from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.vectors import length, unit
from ..work import Work
from .file_take import FileTake, ReadOptions, check_sampling, check_size
from .gltf_file import DAMAGE, GltfFile
from .joints import Joints, take_of
from .sizing import life_size

AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
USUAL_RATE, SLOWEST, FASTEST = 30.0, 20, 240  # frames a second; keys that are further apart were set by hand
SKIPPING = 1.5  # times the usual step; a longer one leaves frames out
WHOLE_RATE = 0.01  # frames a second; 29.97 is further than this from 30


class _Track(NamedTuple):
    times: np.ndarray
    values: np.ndarray
    interpolation: str

    def at(self, times: np.ndarray) -> np.ndarray:
        before = np.clip(np.searchsorted(self.times, times + 1e-6) - 1, 0, len(self.times) - 1)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = self.times[after] - self.times[before]
        share = np.clip((times - self.times[before]) / np.where(span > 0, span, np.inf), 0, 1)[:, None]
        if self.interpolation == "CUBICSPLINE":
            arriving, values, leaving = self.values.reshape(len(self.times), 3, -1).swapaxes(0, 1)
            slopes = span[:, None] * share * (1 - share) * ((1 - share) * leaving[before] - share * arriving[after])
            return values[before] + share**2 * (3 - 2 * share) * (values[after] - values[before]) + slopes
        start, end = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return start
        if start.shape[1] == 4:
            return np.roll(rot.slerp(_quaternions(start), _quaternions(end), share[:, 0]), -1, axis=1)
        return start + share * (end - start)


_Tracks = dict[tuple[int, str], _Track]


def _quaternions(values: np.ndarray) -> np.ndarray:
    """glTF has w last."""
    return unit(np.roll(values, 1, axis=1))


def read_takes(path: Path, options: ReadOptions) -> Work[list[FileTake]]:
    """Reads a take for each animation that moves the skeleton."""
    try:
        return (yield from _read(GltfFile(path), options))
    except DAMAGE:
        raise MotionError("it is damaged, or is not a glTF 2.0 file") from None


def _read(file: GltfFile, options: ReadOptions) -> Work[list[FileTake]]:
    nodes, animations = file.document["nodes"], file.document.get("animations", [])
    check_size(0, len(nodes))
    parents, bones = _parents(nodes), _bones(file.document)
    kept = [node for node in parents if node in bones]
    nearest = {-1: -1}  # of each node, the joint that it is or hangs from
    for node, parent in parents.items():
        nearest[node] = kept.index(node) if node in bones else nearest[parent]
    rest = _world(nodes, parents, kept, {}, np.zeros(1))
    joints = Joints.at([bones[node] for node in kept], [nearest[parents[node]] for node in kept], rest.positions[0])
    moving = [_tracks(file, animation, _carriers(parents, kept)) for animation in animations]
    if not any(moving):
        raise MotionError("it has no animation of a skeleton")
    rate = _rate(max((track.times for tracks in moving for track in tracks.values()), key=len))
    takes, frames, read_by = dict[str, FileTake](), 0, None
    for number, (animation, tracks) in enumerate(zip(animations, moving, strict=True)):
        yield number / len(animations)
        if not tracks:
            continue
        start = min(track.times[0] for track in tracks.values())
        count = round((max(track.times[-1] for track in tracks.values()) - start) * rate) + 1
        check_sampling(frames := frames + count, len(nodes), file.size)
        world = _world(nodes, parents, kept, tracks, start + np.arange(count) / rate)
        build = partial(
            take_of, joints, *joints.to_local(Pose(rot.change(rest.rotations, world.rotations), world.positions))
        )
        if read_by is None:
            # A VRM animation keeps to metres. Other files are often captures, converted in the unit that they had.
            read_by = options.over(rate, 1.0, "Y") if _humanoid(file.document) else life_size(build, rate, options)
        name = str(animation.get("name") or f"Take {number + 1}")
        name = f"{name} {number + 1}" if name in takes else name
        takes[name] = build(read_by)
    return [take._replace(name=name if len(takes) > 1 else "") for name, take in takes.items()]


def _parents(nodes: list[dict]) -> dict[int, int]:
    """Each node's parent, with parents first."""
    found = {child: parent for parent, node in enumerate(nodes) for child in node.get("children", [])}
    order = [node for node in range(len(nodes)) if node not in found]
    for node in order:
        order += [child for child in dict.fromkeys(nodes[node].get("children", [])) if found[child] == node]
    return {node: found.get(node, -1) for node in order}


def _carriers(parents: dict[int, int], kept: list[int]) -> set[int]:
    """The joints' nodes, with all that they hang from."""
    carriers = set(kept)
    for node in reversed(parents):
        if node in carriers:
            carriers.add(parents[node])
    return carriers


def _humanoid(document: dict) -> dict[str, dict]:
    return document.get("extensions", {}).get("VRMC_vrm_animation", {}).get("humanoid", {}).get("humanBones", {})


def _bones(document: dict) -> dict[int, str]:
    """The name of each node that is a bone: the humanoid's, else the largest skin's, else any but a camera."""
    if humanoid := _humanoid(document):
        return {bone["node"]: name for name, bone in humanoid.items()}
    nodes = document["nodes"]
    bare = [number for number, node in enumerate(nodes) if "camera" not in node]
    joints = max((skin["joints"] for skin in document.get("skins", [])), key=len, default=bare)
    return {node: str(nodes[node].get("name") or f"Node {node}") for node in joints}


def _tracks(file: GltfFile, animation: dict, nodes: set[int]) -> _Tracks:
    tracks = _Tracks()
    for channel in animation["channels"]:
        node, prop = channel["target"].get("node"), channel["target"]["path"]
        if node not in nodes or prop not in AT_REST or (node, prop) in tracks:
            continue
        sampler = animation["samplers"][channel["sampler"]]
        times, kind = file.array(sampler["input"])[:, 0], sampler.get("interpolation", "LINEAR")
        values = file.array(sampler["output"])
        is_ordered = len(times) and np.isfinite(times).all() and (np.diff(times) >= 0).all()
        if not is_ordered or values.shape != (len(times) * (3 if kind == "CUBICSPLINE" else 1), len(AT_REST[prop])):
            raise MotionError(f"the keys of node {node} are out of order, or do not fit their times")
        tracks[node, prop] = _Track(times, values, kind)
    return tracks


def _rate(times: np.ndarray) -> float:
    """glTF times its keys in seconds. The densest track of a capture has a key on most frames."""
    steps = np.diff(np.unique(times))
    rate = 1 / steps[steps < SKIPPING * np.median(steps)].mean() if len(steps) else 0
    if rate < SLOWEST - WHOLE_RATE:
        return USUAL_RATE
    return float(min(round(rate) if abs(rate - round(rate)) < WHOLE_RATE else round(rate, 2), FASTEST))


def _world(nodes: list[dict], parents: dict[int, int], kept: list[int], tracks: _Tracks, times: np.ndarray) -> Pose:
    """Scales move the joints, and are then left out."""
    matrices, needed = {-1: np.tile(np.eye(4), (len(times), 1, 1))}, _carriers(parents, kept)
    for number in (number for number in parents if number in needed):
        node, local = nodes[number], matrices[-1].copy()
        place, turn, scale = (
            tracks[number, prop].at(times) if (number, prop) in tracks else np.array([node.get(prop, rest)], float)
            for prop, rest in AT_REST.items()
        )
        local[:, :3, :3], local[:, :3, 3] = rot.to_matrix(_quaternions(turn)) * scale[:, None], place
        if "matrix" in node:
            local[:] = np.array(node["matrix"], float).reshape(4, 4).T
        matrices[number] = matrices[parents[number]] @ local
    world = np.stack([matrices[node] for node in kept], axis=1)
    axes = world[..., :3, :3] / np.maximum(length(world[..., :3, :3].swapaxes(-1, -2)), 1e-30)[..., None, :]
    return Pose(rot.from_matrix(axes * np.copysign(1, np.linalg.det(axes))[..., None, None]), world[..., :3, 3])
