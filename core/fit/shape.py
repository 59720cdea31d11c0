"""What stays the same through a take: the lengths of the bones, and where each point sits on its bone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry import rotations as rot
from ..geometry.kinematics import Pose
from ..geometry.vectors import dot, length
from ..skeleton import Skeleton
from .figure import BONES, HIPS, INDEX, LIMBS, MIRROR, NAMES, OFFSETS, ON_LINE, PARENTS, USUAL
from .landmarks import EXACT, Site

TAKE_ERROR = 0.004  # metres that a point is off on average over a take; skin slides the same way on many frames
LOPSIDED = 0.005  # metres by which a bone usually differs from its mirror image
SEEN_BONE = 0.1  # metres of spread for a bone with both ends given, since each source has its own idea of a spine
ANYWHERE = 0.1  # metres of spread for a marker that is not a landmark
# Metres on the usual figure. A marker further from every bone, or less steady on it, is not on the body.
FURTHEST, SHAKIEST = 0.25, 0.05
NEARNESS = 0.15  # metres of wobble that a metre from a bone counts as


class Physique(NamedTuple):
    """Holds each bone's offset from its parent (bones, 3), and each site's place from its joint (sites, 3)."""

    offsets: np.ndarray
    places: np.ndarray

    def on_bones(self, sites: Sequence[Site]) -> np.ndarray:
        """Returns each site's place in the space of its bone."""
        steps = [np.zeros(3) if site.joint == site.bone else self.offsets[site.joint] for site in sites]
        return self.places + steps


def best_shape(
    world: np.ndarray, points: np.ndarray, weights: np.ndarray, sites: Sequence[Site], size: float, slack: float = 1.0
) -> Physique:
    """Finds the likeliest shape, given the bones' rotations in the `world` and the points (frames, sites, 3).

    With the rotations known, each point is linear in the shape, so this is one least-squares problem. What the motion
    does not reveal stays as on the usual figure at this `size`. `slack` scales how far sites may leave their places.
    """
    frames, bones, turns = len(world), len(NAMES), rot.to_matrix(world)
    design = np.zeros((frames, len(sites), 3, bones + len(sites), 3))
    for column, site in enumerate(sites):
        for bone in USUAL.tree.path(HIPS, site.joint):
            design[:, column, :, bone] = turns[:, PARENTS[bone]]
        design[:, column, :, bones + column] = turns[:, site.bone]
    table = np.concatenate([design.reshape(frames, len(sites), 3, -1), points[..., None]], axis=-1)
    # Measuring from each frame's centre takes the place of the hips out of the problem.
    table -= np.einsum("fs,fsij->fij", weights**2 / (weights**2).sum(axis=1, keepdims=True), table)[:, None]
    table = (table * weights[..., None, None]).reshape(-1, table.shape[-1])
    products = table.T @ table / (frames * TAKE_ERROR**2)

    usual = size * np.vstack([OFFSETS, [site.place for site in sites]]).ravel()
    spreads = np.vstack([_bone_spreads(sites), [np.full(3, slack * site.spread) for site in sites]]).ravel()
    differences = _mirror_differences(len(usual)) / LOPSIDED
    matrix = products[:-1, :-1] + np.diag(spreads**-2) + differences.T @ differences
    found = np.linalg.solve(matrix, products[:-1, -1] + usual / spreads**2).reshape(-1, 3)
    return Physique(found[:bones], found[bones:])


def _bone_spreads(sites: Sequence[Site]) -> np.ndarray:
    spreads = np.array([np.full(3, ON_LINE), *(bone.spread for bone in BONES.values())])
    given = {site.joint for site in sites if site.spread == EXACT}
    for joint in given:
        if PARENTS[joint] in given:
            spreads[joint] = np.where(spreads[joint] > ON_LINE, SEEN_BONE, ON_LINE)
    return spreads


def _mirror_differences(unknowns: int) -> np.ndarray:
    """The rows that take each left bone's offset from the mirror image of the right one's."""
    rows = np.zeros((len(LIMBS), 3, unknowns // 3, 3))
    for row, name in zip(rows, LIMBS, strict=True):
        row[:, INDEX[f"{name}.L"]], row[:, INDEX[f"{name}.R"]] = np.eye(3), -np.diag(MIRROR)
    return rows.reshape(-1, unknowns)


def site_of(track: np.ndarray, pose: Pose, skeleton: Skeleton, bones: Sequence[int], size: float) -> Site | None:
    """Puts a marker on the one of `bones` that it is nearest to and steadiest on, or on none if it is off the body."""
    local = rot.unrotate(pose.rotations[:, bones], track[:, None] - pose.positions[:, bones])
    places, tails = np.median(local, axis=0), skeleton.tails[bones]
    wobble = length(local - places).mean(axis=0)
    distances = length(places - tails * (dot(places, tails) / dot(tails, tails)).clip(0, 1)[:, None])
    best = int(np.argmin(wobble + NEARNESS * distances))
    if distances[best] > FURTHEST * size or wobble[best] > SHAKIEST * size:
        return None
    return Site(bones[best], bones[best], places[best] / size, ANYWHERE)
