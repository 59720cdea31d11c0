"""Whether two single poses are the same but for their place."""

import numpy as np

from ..body import Body
from ..clip import Clip
from ..compare.poses import Poses
from ..edit.placing import PlanarTransform
from ..feet.tracks import hips_track

SAME = 0.001  # metres on a person
NO_TURN = 1e-4  # radians that single precision leaves between equal poses


def align_poses(pose: Clip, goal: Clip, body: Body) -> tuple[float, PlanarTransform]:
    """Measures how far apart two one-frame clips are, and finds the move that lays the first on the second."""
    ours, theirs = (Poses(clip, body).samples for clip in (pose, goal))
    turn = float(ours.turns(theirs)[0])
    move = PlanarTransform.between(
        hips_track(pose, body)[0], hips_track(goal, body)[0], turn if abs(turn) > NO_TURN else 0.0
    )
    return float(ours.paired(theirs)[0]), move._replace(
        shift=np.where(np.abs(move.shift) < 1e-6 * body.size, 0, move.shift)
    )
