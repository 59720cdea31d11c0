"""What the tests of combined takes measure and set up."""

import bpy
import numpy as np
import stage
from stage import ops

CMU_FEET = (("LeftFoot", "LeftToeBase"), ("RightFoot", "RightToeBase"))
CMU = {"global_scale": 0.056444}


def facing(rig, times, bones=("thigh.L", "thigh.R")):
    across = -np.diff(stage.track(rig, bones, times), axis=1)[:, 0]
    return np.degrees(np.unwrap(np.arctan2(across[:, 1], across[:, 0])))


def turn(rig, **bones):
    return float(np.diff(facing(rig, stage.frames(rig), **bones)[[0, -1]])[0])


def add_to_blend(name, weight):
    ops.add_blend_take()
    item = bpy.context.scene.motionwright.blend.takes[-1]
    item.action, item.weight = bpy.data.actions[name], weight
    return item
