"""Search, families and natural poses."""

import bpy
import stage
from stage import ops

EDITS = {"apply_family": {"turn": 0.05}, "family_series": {"amounts": "2, -2"}, "natural_pose": {"limb": "arm.L"}}
OTHERS = {"find_similar": {"frame_start": 10, "frame_end": 30}}
ELSEWHERE = {"mark_range", "tick_matches", "cut_out_matches", "build_family", "remove_family", "drag_family"}


def _family(rig, source):
    ops.library_add(action=stage.action(source).name)
    ops.library_add(action=stage.action(rig).name, mirrored=True)
    ops.build_family(parameter="TURN", examples="LIBRARY")


def _target(rig, source):
    ops.library_add(action=stage.action(source).name)
    places = stage.track(rig, times=[25])[0]
    bpy.context.scene.cursor.location = places.mean(axis=0)


SET_UPS = {"apply_family": _family, "family_series": _family, "natural_pose": _target}
