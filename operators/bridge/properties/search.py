"""What the scene remembers of searches and families."""

from typing import Any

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
from bpy.types import Action, Collection, Context, Object, PropertyGroup, Text

from .access import scene_settings
from .hooks import notifies

FAMILY_VERSION = 1
PARAMETERS = [
    ("HAND", "Hand", "Where the wrist is at the apex of a reach or punch", 0),
    ("FOOT", "Foot", "Where the ankle is at the apex of a kick", 1),
    ("TURN", "Turn", "How far the hips turn, from the first frame to the last", 2),
    ("HEIGHT", "Height", "How high the centre of mass gets above the floor", 3),
    ("DISTANCE", "Distance", "How far the hips get, from the first frame to the last", 4),
    ("FUNCTION", "Function", "What a script's function makes of a clip", 5),
]
LIMBS = [
    ("arm.L", "Left Hand", "The left wrist", 0),
    ("arm.R", "Right Hand", "The right wrist", 1),
    ("leg.L", "Left Foot", "The left ankle", 2),
    ("leg.R", "Right Foot", "The right ankle", 3),
]
# The property that holds the value of each kind of parameter.
VALUES = {"HAND": "target", "FOOT": "target", "TURN": "turn", "HEIGHT": "height", "DISTANCE": "distance"}
VALUES |= {"FUNCTION": "value"}


def _turning_families(_owner: object, context: Context, _text: str) -> list[str]:
    return [item.name for item in scene_settings(context.scene).families.built if item.parameter == "TURN"]


def gait_option(**more: Any) -> object:
    """Declares an option that names a family of turning walks."""
    description = "A family that is controlled by its Turn, to take the motion from. If empty, the graph"
    return StringProperty(name="Family", description=description, search=_turning_families, **more)


class SearchOptions:
    """Sets what Find Similar looks for."""

    frame_start: IntProperty(name="Start", description="First frame of the motion to look for", default=1)
    frame_end: IntProperty(name="End", description="Its last frame. If that is the first, the whole take", default=1)
    only_selected: BoolProperty(
        name="Selected Bones", description="Compare only the limbs, or the upper body, that have a selected bone"
    )
    reach: FloatProperty(
        name="Reach",
        description="Above 1, motions that are less alike are found too. Below 1, only close ones",
        default=1,
        min=0.2,
        max=2,
        soft_min=0.5,
        soft_max=1.5,
        subtype="FACTOR",
    )


class BuildOptions:
    """Sets what a family is controlled by."""

    parameter: EnumProperty(name="Control", description="What the clip is to be controlled by", items=PARAMETERS)
    side: EnumProperty(
        name="Side",
        description="Which hand or foot",
        items=[
            ("AUTO", "Automatic", "The one that moves most", 0),
            ("L", "Left", "The character's left", 1),
            ("R", "Right", "The character's right", 2),
        ],
    )
    apex: IntProperty(
        name="Apex",
        description="The frame of the first example on which the hand or foot is at its target. At 0, where it is "
        "stretched furthest",
    )
    function: StringProperty(
        name="Function",
        description='The NAME under which a script has put it in bpy.app.driver_namespace["motionwright.NAME"]',
    )


class ExampleOptions(BuildOptions):
    """Chooses the examples that a family is built from."""

    examples: EnumProperty(
        name="From",
        description="What is blended",
        items=[
            ("MATCHES", "Matches", "The ticked matches of Find Similar", 0),
            ("LIBRARY", "Library", "Each ticked take of the library, whole", 1),
        ],
    )


def with_values(**more: Any) -> type:
    """Returns a mixin with a value for each kind of parameter, for a family and for the operator that applies one."""
    properties = {
        "target": FloatVectorProperty(
            name="Target", description="Where the wrist or ankle lands, in the world", subtype="TRANSLATION", **more
        ),
        "turn": FloatProperty(
            name="Turn", description="To the left, from the first frame to the last", subtype="ANGLE", step=100, **more
        ),
        "height": FloatProperty(
            name="Height", description="The peak of the centre of mass, above the floor", unit="LENGTH", **more
        ),
        "distance": FloatProperty(
            name="Distance", description="From the first frame to the last, over the floor", unit="LENGTH", **more
        ),
        "value": FloatVectorProperty(
            name="Value", description="What the function is to give; any numbers beyond its own are ignored", **more
        ),
    }
    return type("Values", (), {"__annotations__": properties})


class SpanItem(PropertyGroup):
    """Names some frames of a take: a library's by its `uid`, or else an action with its rig."""

    uid: IntProperty(description="Of the library's take; 0 for an action that is not in the library")
    action: PointerProperty(type=Action, name="Action", description="None for a take that is a file, or mirrored")
    rig: PointerProperty(type=Object, description="The rig that the action was made for")
    frame_start: IntProperty(name="Start", description="First frame, in the take's own numbering")
    frame_end: IntProperty(name="End", description="Last frame. If that is the first, the whole take")
    likeness: FloatProperty(name="Likeness", description="To the marked motion", min=0, max=1, subtype="FACTOR")
    is_used: BoolProperty(name="Use", description="Cut this match out, or make it part of a family", default=True)


class SearchSettings(SearchOptions, PropertyGroup):
    """Holds the state of Find Similar."""

    web: PointerProperty(type=Text, description="Holds the match web, which can be made again")
    show_preview: BoolProperty(
        name="Preview",
        description="Show the highlighted match on the rig, over and over as the animation plays",
        update=notifies("match"),
    )


class FamilyItem(BuildOptions, with_values(update=notifies("family")), PropertyGroup):  # type: ignore[misc]
    """Holds one family of like motions.

    Its region is kept under "outline" and "spot", to be drawn while `rig` plays the action named under "beside".
    """

    version: IntProperty(description="Format of the family")
    examples: CollectionProperty(type=SpanItem)
    is_used: BoolProperty(name="Use", description="Let a series of targets draw on this family too", default=True)
    size: IntProperty(description="How many numbers its value has")
    summary: StringProperty(description="What it can reach")
    rig: PointerProperty(type=Object, description="The rig that it was last used on")
    result: PointerProperty(type=Action, description="What it last made")


class FamilySettings(ExampleOptions, PropertyGroup):
    """Holds the families, and the state of their panel."""

    built: CollectionProperty(type=FamilyItem)
    active: IntProperty(name="Family", description="A family of like motions")
    show_region: BoolProperty(name="Show Region", description="Draw what the family can reach", default=True)
    targets: PointerProperty(
        type=Collection, name="Targets", description="Objects to hit, by name. If empty, the selected objects"
    )
    amounts: StringProperty(name="Values", description="One for each motion, such as 30, -90, 0. Turns are in degrees")
    gait: gait_option()
    as_warp_key: BoolProperty(
        name="As Warp Key",
        description="Make the take pass through the pose, rather than only pose the rig",
        default=True,
    )


class SearchProperties:
    """Adds searches and families to the scene's settings."""

    search: PointerProperty(type=SearchSettings)
    matches: CollectionProperty(type=SpanItem)
    active_match: IntProperty(name="Match", description="Click one to see it on the rig", update=notifies("pick_match"))
    families: PointerProperty(type=FamilySettings)


CLASSES = (SpanItem, SearchSettings, FamilyItem, FamilySettings)
