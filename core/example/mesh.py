"""A skinned character, made of rounded tubes along its bones."""

from typing import NamedTuple

import numpy as np

from ..frames.spans import ease
from ..geometry.vectors import X, Y, Z, cross, dot, unit
from ..mannequin import Proportions, bones_of

COLOURS = {
    "Skin": (0.85, 0.55, 0.38),
    "Shirt": (0.1, 0.42, 0.62),
    "Trousers": (0.12, 0.13, 0.2),
    "Boots": (0.36, 0.17, 0.07),
}
RINGS, SIDES = 21, 16  # of each tube; enough to look round, and to bend at a joint


class WeightedMesh(NamedTuple):
    """A mesh with its skin weights.

    `weights` is (points, bones), with the object as bone 0. Each face has an index into `COLOURS`.
    """

    points: np.ndarray
    faces: np.ndarray
    colours: np.ndarray
    weights: np.ndarray


def mesh_of(size: Proportions) -> WeightedMesh:
    """Models a character of some proportions. The numbers here are its drawing, as shares of those."""
    bones, parts = bones_of(size), list[WeightedMesh]()

    def tube(
        start: np.ndarray, end: np.ndarray, radii: list[float], carriers: list[str], colour: str, depth: float = 1.0
    ) -> None:
        axis, shares = unit(end - start), (1 - np.cos(np.linspace(0, np.pi, RINGS))) / 2
        wide = X if abs(axis[0]) < 0.5 else Y
        around = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)[:, None]
        ring = np.cos(around) * wide + depth * np.sin(around) * cross(axis, wide)
        cap = min(0.5, max(radii) / float(dot(end - start, axis)))
        rounding = np.sqrt(1 - (1 - np.minimum(np.minimum(shares, 1 - shares) / cap, 1)) ** 2)
        widths = np.interp(shares, np.linspace(0, 1, len(radii)), radii) * np.maximum(rounding, 0.01)
        points = (start + shares[:, None, None] * (end - start) + widths[:, None, None] * ring).reshape(-1, 3)
        # Each bone takes over from the one before, over a tube's width about its head.
        passed = [np.ones(len(points))] + [
            ease(dot(points - bones[name][1], axis) / max(radii) / 1.2 + 0.5).round(2) for name in carriers[1:]
        ]
        weights = np.zeros((len(points), len(bones) + 1))
        columns = [list(bones).index(name) + 1 for name in carriers]
        weights[:, columns] = -np.diff([*passed, np.zeros(len(points))], axis=0).T
        grid = np.arange(len(points)).reshape(RINGS, SIDES) + sum(len(part.points) for part in parts)
        beside = np.roll(grid, -1, axis=1)
        faces = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)
        parts.append(WeightedMesh(points, faces, np.full(len(faces), list(COLOURS).index(colour)), weights))

    def ball(centre: np.ndarray, radius: float, bone: str, colour: str) -> None:
        tube(centre - radius * Z, centre + radius * Z, [radius], [bone], colour)

    girth = [size.belly * 0.95, size.belly, (size.belly + size.shoulders) / 2, size.shoulders * 0.95]
    tube(bones["hips"][1] - 0.25 * size.back * Z, bones["head"][1], girth, ["hips", "spine", "chest"], "Shirt", 0.85)
    radius = size.head / 2
    face = bones["head"][1] + 0.8 * radius * Z
    ball(face, radius, "head", "Skin")
    ball(face - radius * (Y + 0.1 * Z), 0.2 * radius, "head", "Skin")
    for side, x in (("L", X), ("R", -X)):
        hip, ankle, shoulder, wrist = (bones[f"{name}.{side}"][1] for name in ("thigh", "foot", "upper_arm", "hand"))
        leg, foot = [f"thigh.{side}", f"shin.{side}"], [f"foot.{side}", f"toe.{side}"]
        arm = [f"upper_arm.{side}", f"forearm.{side}"]
        ball(face + radius * (0.35 * x - 0.85 * Y + 0.28 * Z), 0.1 * radius, "head", "Trousers")
        radii = [1.7 * size.limb, 1.25 * size.limb, 0.95 * size.limb]
        tube(hip + size.limb * Z, ankle - 0.4 * size.ankle * Z, radii, leg, "Trousers")
        heel = ankle * [1, 1, 0] + 0.5 * size.foot * Y + 0.55 * size.ankle * Z
        tube(heel, heel - 2 * size.foot * Y, [1.25 * size.limb], foot, "Boots", 0.44 * size.ankle / size.limb)
        radii = [1.2 * size.limb, size.limb, 0.8 * size.limb]
        tube(shoulder - 1.2 * size.limb * x, wrist + 0.5 * size.limb * x, radii, arm, "Shirt")
        tube(wrist - 0.3 * size.limb * x, bones[f"hand.{side}"][2], [1.05 * size.limb], [f"hand.{side}"], "Skin", 0.6)
        ball(wrist + size.limb * (0.9 * x - Y), 0.42 * size.limb, f"hand.{side}", "Skin")
    return WeightedMesh(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
