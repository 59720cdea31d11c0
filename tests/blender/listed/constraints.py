"""Constraints, and dragging."""

import bpy
from mathutils import Vector


def _head(rig):
    names = [bone.name for bone in rig.pose.bones if "head" in bone.name.lower()]
    return rig.pose.bones[min(names, key=len)]


_PIN = {"bone": "", "frame_start": 24, "frame_end": 26, "location": (0, 0, 0)}
_ADDED = {"kind": "STAY", "bone": ""}
EDITS = {"solve": {}, "drag": _PIN, "add_constraint": _ADDED, "remove_constraint": {}}
OTHERS = {"pin": _PIN}
ELSEWHERE = {"apply_constraints", "cycle_edit"}


def _aim(rig, _source):
    """Each rig has its own name for the head, and its own size."""
    head = _head(rig)
    place = rig.matrix_world @ head.head
    _PIN.update(bone=head.name, location=place - Vector((0, 0, 0.05 * place.z)))
    _ADDED.update(bone=head.name)


def _pinned(rig, source):
    _aim(rig, source)
    for _ in range(2):  # one is left when the other is removed
        bpy.ops.motionwright.pin(**_PIN)
    # The take with its pins is the original that must survive.
    rig.animation_data.action.motionwright.is_working_copy = False


SET_UPS = {"pin": _aim, "drag": _aim, "add_constraint": _aim, "solve": _pinned, "remove_constraint": _pinned}
