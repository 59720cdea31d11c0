"""Clips to test on: made from code, or read from real BVH files without Blender."""

from dataclasses import replace
from functools import cache

import numpy as np

from core.adapt.bodies import body_of, build_body, find_anatomy
from core.adapt.upright import find_up, turned_upright
from core.clip import Clip
from core.example.figures import PERSON, skeleton_of
from core.example.mesh import mesh_of
from core.example.walk import walk
from core.geometry import eulers
from core.geometry import rotations as rot
from core.io.bvh import read_bvh
from core.skeleton import Skeleton
from core.skin import Skin
from core.work import finish
from tests import data


def parse(text):
    bvh = finish(read_bvh(text))
    rows, fps = bvh.table, bvh.rate
    names, parents, offsets, channels, tails, stack = ["(Object)"], [-1], [np.zeros(3)], [[]], {}, [0]
    for keyword, *words in map(str.split, bvh.hierarchy):
        if keyword in ("ROOT", "JOINT"):
            names, parents, channels = [*names, words[0]], [*parents, stack[-1]], [*channels, []]
            stack.append(len(names) - 1)
        elif keyword == "END":
            stack.append(None)
        elif keyword == "OFFSET" and stack[-1] is None:
            tails[stack[-2]] = np.array(words, float)
        elif keyword == "OFFSET":
            offsets.append(np.array(words, float))
        elif keyword == "CHANNELS":
            channels[-1] = [word.upper() for word in words[1:]]
        elif keyword == "}":
            stack.pop()
    turns = rot.identity(len(names))
    turns[0] = rot.about(np.array([1.0, 0, 0]), np.pi / 2)
    skeleton = Skeleton(
        tuple(names),
        np.array(parents),
        turns,
        np.array(offsets),
        np.array([tails.get(b, np.zeros(3)) for b in range(len(names))]),
    )
    clip, columns = Clip.at_rest(skeleton, len(rows), fps), iter(rows.T)
    for bone, own in enumerate(channels):
        angles = np.zeros((len(rows), 3))
        for channel in own:
            (angles if "ROT" in channel else clip.offsets[:, bone])[:, "XYZ".index(channel[0])] = next(columns)
        if order := "".join(channel[0] for channel in own if "ROT" in channel)[::-1]:
            clip.rotations[:, bone] = eulers.to_quaternions(np.radians(angles), order)
    return clip


@cache
def real(name, most=1500):
    """Upright, with its body."""
    clip = parse(data.path(name).read_text())
    clip = clip.cut(0, min(most, len(clip)))
    clip = turned_upright(clip, find_up(clip, find_anatomy(clip.skeleton, clip)).axis)
    return clip, body_of(clip)


@cache
def walking(seconds=4, fps=60):
    clip = walk(skeleton_of(PERSON), seconds, fps)
    return clip, body_of(clip)


def skinned(proportions):
    skeleton, mesh = skeleton_of(proportions), mesh_of(proportions)
    bones = np.argsort(-mesh.weights, axis=1)[:, :4]
    return build_body(
        skeleton,
        find_anatomy(skeleton),
        Skin(skeleton, mesh.points, bones, np.take_along_axis(mesh.weights, bones, axis=1)),
    )


def swinging(angles, fps=120, axis=(0.0, 0.6, 0.8)):
    """One bone, a metre long, that turns about an axis."""
    skeleton = Skeleton(("(Object)", "arm"), np.array([-1, 0]), rot.identity(2), np.zeros((2, 3)), np.eye(2, 3))
    clip = Clip.at_rest(skeleton, len(angles), fps)
    clip.rotations[:, 1] = rot.about(np.array(axis), angles)
    return clip


def swing(clip, axis=(0.0, 0.6, 0.8)):
    return np.unwrap(rot.twist_angle(clip.rotations[:, 1], np.array(axis)))


def tone(hertz, frames=600, fps=120):
    return 0.2 * np.sin(2 * np.pi * hertz * np.arange(frames) / fps)


def noisy(clip, degrees, seed=0):
    turns = rot.exp(np.random.default_rng(seed).normal(0, np.radians(degrees), clip.offsets.shape))
    turns[:, 0] = rot.IDENTITY
    return replace(clip, rotations=rot.multiply(clip.rotations, turns))


def distances(a, b):
    return np.linalg.norm(a.pose.positions - b.pose.positions, axis=-1)
