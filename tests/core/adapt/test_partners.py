"""Two actors at once."""

from dataclasses import replace

import numpy as np
import takes
from scipy.spatial import ConvexHull

from core.adapt.retargeting import Retargeting
from core.adapt.settings import Settings
from core.adapt.together import retarget_together
from core.example.figures import PERSON
from core.geometry import rotations as rot
from core.geometry.vectors import UP
from core.work import finish


def deepest_in_belly(avoids):
    """Of two fat characters whose slim sources stand face to face, 35 cm apart."""
    clip, body = takes.walking()
    standing, fat = clip.poses(np.full(60, 15)), takes.skinned(replace(PERSON, belly=0.3))
    one = standing.moved(body.root_bone, standing.pose.positions[:, body.anatomy.hips] * [-1, -1, 0])
    other = one.moved(body.root_bone, np.tile([0, -0.35, 0], (60, 1)), rot.about(UP, np.full(60, np.pi)))
    actors = (Retargeting(own, body, fat, Settings(avoid_collisions=avoids)) for own in (one, other))
    trunk = fat.skin.part(np.isin(fat.skin.owners, [fat.anatomy.hips, *fat.anatomy.spine]))
    ours, theirs = (
        trunk.in_poses(done.clip.pose, done.clip.scales, np.tile(np.arange(len(trunk)), (60, 1)))[30]
        for done in finish(retarget_together(*actors))
    )
    faces = ConvexHull(theirs).equations
    return -(ours @ faces[:, :3].T + faces[:, 3]).max(axis=1).min()


def test_fat_partners_make_room_for_each_other():
    assert deepest_in_belly(avoids=False) > 0.05
    assert -0.06 < deepest_in_belly(avoids=True) < 0.005
