"""Blends, transitions, loops and travel."""

import bpy
import stage
from stage import ops

OTHER = {"other": "Other"}
EDITS = {
    "blend": OTHER,
    "add_difference": OTHER | {"base": "Own"},
    "match_timing": OTHER | {"matches": "20=30"},
    "transition": OTHER,
    "build_sequence": {},
    "make_loop": {"frame_start": 10, "frame_end": 45, "repeats": 2},
    "match_pose": OTHER | {"frame": 20},
    "root_motion": {},
    "make_in_place": {},
    "add_travel": {},
    "mirror": {},
    "bend": {"curve": "Path"},
}
ELSEWHERE = {
    *("add_blend_take", "remove_blend_take", "add_match", "remove_match", "show_alignment", "hide_alignment"),
    *("add_sequence_take", "remove_sequence_take", "move_sequence_take"),
}


def _takes(rig, source):
    stage.action(source).name = "Other"
    stage.action(rig).copy().name = "Own"
    bpy.data.actions["Own"].use_fake_user = True


def _sequence(rig, source):
    _takes(rig, source)
    for name in ("Own", "Other"):
        ops.add_sequence_take(action=name)


SET_UPS = dict.fromkeys(("blend", "add_difference", "match_timing", "transition", "match_pose"), _takes)
SET_UPS |= {
    "build_sequence": _sequence,
    "add_travel": lambda rig, source: ops.retarget(source=source.name, travel="IN_PLACE"),
    "bend": lambda rig, source: stage.poly_curve([(0, 0, 0), (30, 30, 0), (0, 200, 0)]),
}
