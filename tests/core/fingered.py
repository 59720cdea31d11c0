"""A person with fingers."""

import numpy as np

from core.adapt.bodies import build_body, find_anatomy
from core.geometry import rotations as rot
from core.geometry.kinematics import Pose, Tree
from core.mannequin import PERSON, skeleton_of
from core.skeleton import Skeleton

KNUCKLES = {"index": -0.03, "middle": -0.01, "ring": 0.01, "little": 0.03}
WHOLE = dict.fromkeys(("thumb", *KNUCKLES), 3)


def fingered(joints=WHOLE, seed=None, curl=0.0, reach=0.09):
    """Each finger has a marker at its tip. With a seed, the fingers' bones have random axes and tails."""
    plain = skeleton_of(PERSON)
    names, parents, heads = list(plain.names), list(plain.parents), list(plain.rest.positions)
    for side, x in (("L", 1), ("R", -1)):
        hand = plain.index(f"hand.{side}")
        for finger, count in joints.items():
            is_thumb, parent = finger == "thumb", hand
            place = heads[hand] + ([x * 0.025, -0.02, -0.01] if is_thumb else [x * reach, KNUCKLES[finger], 0])
            for joint in range(count + 1):
                names.append(f"{finger}_{joint + 1 if joint < count else 'end'}.{side}")
                parents.append(parent)
                heads.append(place)
                bend = curl * (joint + 1)
                way = np.array([x * 0.7, -0.7, 0] if is_thumb else [x * np.cos(bend), 0, -np.sin(bend)])
                place, parent = place + way * 0.09 / count, len(names) - 1
    added, random = len(names) - len(plain), np.random.default_rng(seed)
    own = rot.identity(added) if seed is None else rot.exp(random.normal(0, 2, (added, 3)))
    turns, offsets = Tree(np.array(parents)).to_local(Pose(np.vstack([plain.rest.rotations, own]), np.array(heads)))
    tails = np.vstack([plain.tails, np.tile([0, 0.02, 0], (added, 1))])
    skeleton = Skeleton(tuple(names), np.array(parents), turns, offsets, tails)
    return build_body(skeleton, find_anatomy(skeleton))
