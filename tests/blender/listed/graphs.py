"""The library and its motion graph."""

import bpy

EDITS = {
    "follow_path": {"curve": "Line"},
    "go_to": {"stops": False},
    "random_walk": {"seconds": 3},
    "steer": {"moves": "20 0; 20 40"},
}
OTHERS = {"snap_clips": {}}
ELSEWHERE = {
    *("library_add", "library_add_files", "library_remove", "add_label", "remove_label", "suggest_labels"),
    *("build_graph", "list_transitions", "preview_transition", "ban_transition", "lift_ban"),
    *("library_show", "add_path_part", "remove_path_part", "add_hub", "remove_hub", "find_hubs"),
}


def _library(rig, source):
    """The source's take, and a line and a goal that are a few steps long for this rig."""
    import stage

    bpy.ops.motionwright.library_add(action=stage.action(source).name)
    host = stage.module("core.work").finish(stage.module("operators.bridge.takes.new_takes").open_host(rig))
    size, here = host.known_body.size, stage.module("operators.bridge.library.target_rigs").spot_of(host, 25).place
    stage.module("operators.bridge.bodies.example").add_curve("Line", [(0, 0, 0), (0.5 * size, -3 * size, 0)])
    bpy.context.scene.cursor.location = here.real + size, here.imag - 3 * size, 0


SET_UPS = dict.fromkeys([*EDITS, *OTHERS], _library)
