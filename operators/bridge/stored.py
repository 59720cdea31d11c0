"""Everything that the add-on keeps in a .blend file. Enabling the add-on loads this, so it imports no numpy."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Armature, Object, PropertyGroup

# Stored with every take and rig. The numbers in enum items are stored too, and never change.
FORMAT_VERSION = 1

PARTS = [
    (f"{part}.{side}", f"{name} {part.capitalize()}", f"The {name.lower()} {about}", 2 * row + column)
    for row, (part, about) in enumerate(
        (("heel", "heel"), ("ball", "ball of the foot, or hind paw"), ("hand", "hand, or front paw"), ("knee", "knee"))
    )
    for column, (side, name) in enumerate((("L", "Left"), ("R", "Right")))
]
KINDS = [
    ("PLANTED", "Planted", "Stays where it lands", "PINNED", 0),
    ("PIVOTING", "Pivoting", "Stays down while the foot turns", "DRIVER_ROTATIONAL_DIFFERENCE", 1),
    ("SLIDING", "Sliding", "Stays down and slides on purpose", "FORWARD", 2),
    ("MOVING_FLOOR", "Moving Floor", "Goes with the floor of a walk in place", "TRACKING_BACKWARDS", 3),
]


def _contact_edited(contact: Any, _context: Any) -> None:
    contact.id_data.motionwright.contacts_edited = True
    if contact.frame_end < contact.frame_start:
        contact.frame_end = contact.frame_start


class ContactItem(PropertyGroup):
    part: EnumProperty(name="Part", description="What touches", items=PARTS, update=_contact_edited)
    kind: EnumProperty(name="Kind", description="How it behaves while it touches", items=KINDS, update=_contact_edited)
    frame_start: IntProperty(name="Start", description="First frame of the contact", update=_contact_edited)
    frame_end: IntProperty(name="End", description="Last frame of the contact", update=_contact_edited)


class UnkeyedValue(PropertyGroup):
    """What a channel held before the add-on first keyed it. `name` is its data path."""

    index: IntProperty()
    value: FloatProperty()


class TakeRecord(PropertyGroup):
    version: IntProperty(description="Format of this record; 0 while there is none")
    slot: StringProperty(description="The action slot that this record describes")
    armature: PointerProperty(type=Armature, description="The skeleton that the take was made for")
    home: FloatVectorProperty(size=16, description="The rig's world matrix at rest, row by row; it gives the scale")
    rate: FloatProperty(
        name="Capture Rate",
        description="Frames of this take in one second of real time. 0 takes the scene's rate, unless the steps "
        "are plainly too slow or fast for it",
        min=0,
        max=2000,
        precision=2,
    )
    fingerprint: StringProperty(description="Of the keys as the add-on last saw them")

    original: PointerProperty(type=Action, description="The action that this one replaced")
    original_slot: StringProperty()
    replaces: BoolProperty(description="There is something to go back to, if only a rig with no action")
    is_working_copy: BoolProperty(description="Further edits may change this action itself")
    unkeyed: CollectionProperty(type=UnkeyedValue)

    contacts: CollectionProperty(type=ContactItem)
    active_contact: IntProperty(name="Contact", description="The contact shown below the list")
    contacts_edited: BoolProperty(description="The artist changed the contacts, so they are never detected afresh")


def _bone_chosen(row: Any, _context: Any) -> None:
    row.is_chosen, row.is_doubtful = True, False


def _bone_names(row: Any, _context: Any, _text: str) -> list[str]:
    return ["(Object)", *row.id_data.data.bones.keys()]


class MapRow(PropertyGroup):
    """`name` is the role, such as "thigh.L"."""

    label: StringProperty()
    bone: StringProperty(
        name="Bone",
        description="The bone that plays this part; empty for none",
        search=_bone_names,
        update=_bone_chosen,
    )
    is_chosen: BoolProperty(description="Set by the artist, and kept when the rig is recognised again")
    is_doubtful: BoolProperty(description="Found from shape alone, or needed and missing")


class RigRecord(PropertyGroup):
    version: IntProperty(description="Format of this record; 0 while there is none")
    bone_map: CollectionProperty(type=MapRow)
    active_row: IntProperty(name="Part", description="A part of the body")
    set_aside: PointerProperty(type=Action, description="The edited take, while the original is shown")
    set_aside_slot: StringProperty()


class Finding(PropertyGroup):
    """`name` is the kind of fault."""

    summary: StringProperty()
    frame: IntProperty()
    is_fault: BoolProperty()


def _is_armature(_settings: Any, obj: Object) -> bool:
    return obj.type == "ARMATURE"


TRAVEL = [
    ("SCALED", "Fit Body", "Steps and travel grow or shrink with the legs", 0),
    ("SOURCE", "As Source", "Follow the source's own path through the world, and change the stride to suit", 1),
    ("IN_PLACE", "In Place", "Walk on the spot", 2),
]


class SceneSettings(PropertyGroup):
    source: PointerProperty(type=Object, name="Source", description="The rig that has the take", poll=_is_armature)
    travel: EnumProperty(name="Travel", description="How far the character goes", items=TRAVEL)
    show_contacts: BoolProperty(
        name="Show Contacts", description="Draw the take's contacts in the viewport", default=True
    )
    findings: CollectionProperty(type=Finding)
    checked: StringProperty(description="The action that the findings are about")


CLASSES = (ContactItem, UnkeyedValue, TakeRecord, MapRow, RigRecord, Finding, SceneSettings)
OWNERS = ((Action, TakeRecord), (Object, RigRecord), (bpy.types.Scene, SceneSettings))


def attach() -> None:
    for owner, group in OWNERS:
        owner.motionwright = PointerProperty(type=group)


def detach() -> None:
    for owner, _ in OWNERS:
        del owner.motionwright
