"""Comparing a result with the one from a clean scene."""

import stage
from stage import LIMBS

CMU = [f"{side}{name}" for side in ("Left", "Right") for name in ("UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand")]


def same(rig, clean, names=LIMBS, within=0.002):
    return stage.length(stage.track(rig, names) - clean).max() < within
