"""Everything that the add-on keeps in a .blend file. Enabling the add-on loads this, so it imports no numpy.

The numbers in enum items are stored too, and never change.
"""

import inspect

import bpy
from bpy.props import CollectionProperty, PointerProperty

from . import rig, scene, take

# Stored with every take and rig.
FORMAT_VERSION = 1

CLASSES = (*take.CLASSES, *rig.CLASSES, *scene.CLASSES)
OWNERS = (
    (bpy.types.Action, take.TakeRecord),
    (bpy.types.Object, rig.RigRecord),
    (bpy.types.Scene, scene.SceneSettings),
)


# A linked character's record must be editable on its override.
for _group in (*rig.CLASSES, take.SavedValue):
    for _prop in inspect.get_annotations(_group).values():
        _prop.keywords["override"] = {"LIBRARY_OVERRIDABLE"} | (
            {"USE_INSERTION"} if _prop.function is CollectionProperty else set()
        )


def attach() -> None:
    for owner, group in OWNERS:
        owner.motionwright = PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"})


def detach() -> None:
    for owner, _ in OWNERS:
        del owner.motionwright
