"""Everything that the add-on keeps in a .blend file. Enabling the add-on loads this, so it imports no numpy.

The numbers in enum items are stored too, and never change.
"""

import bpy
from bpy.props import PointerProperty

from . import rig, scene, take

# Stored with every take and rig.
FORMAT_VERSION = 1

CLASSES = (*take.CLASSES, *rig.CLASSES, *scene.CLASSES)
OWNERS = (
    (bpy.types.Action, take.TakeRecord),
    (bpy.types.Object, rig.RigRecord),
    (bpy.types.Scene, scene.SceneSettings),
)


def attach() -> None:
    for owner, group in OWNERS:
        owner.motionwright = PointerProperty(type=group)  # type: ignore[attr-defined]


def detach() -> None:
    for owner, _ in OWNERS:
        del owner.motionwright  # type: ignore[attr-defined]
