"""What the scene remembers of the motion graph. The graph itself is built again whenever it is needed."""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Context, Object, PropertyGroup

from .access import scene_settings
from .blending import MetricOptions
from .hooks import notifies
from .options import factor


def _label_names(_owner: object, context: Context, _text: str) -> list[str]:
    takes = scene_settings(context.scene).library.takes
    return sorted({label.name for take in takes if take.is_used for label in take.labels})


def label_option(description: str, **more: Any) -> object:
    """Declares an option that names a label of the library."""
    return StringProperty(name="Label", description=description, search=_label_names, **more)


def speed_option() -> object:
    """Declares the speed at which a path is followed."""
    return FloatProperty(
        name="Speed", description="At 0, that of the takes", min=0, soft_max=6, max=1e5, unit="VELOCITY"
    )


class WalkOptions:
    """Sets the length and kind of a random walk."""

    seconds: FloatProperty(
        name="Length", description="How long it goes on", default=20, min=0.5, max=3600, unit="TIME_ABSOLUTE"
    )
    seed: IntProperty(name="Seed", description="Another number gives another walk", min=0)
    label: label_option("Keep to this label, such as idle. If empty, anything goes")


class GoOptions:
    """Sets how and when a goal is reached."""

    label: label_option("How to get there. If empty, by walking")
    stops: BoolProperty(
        name="Start and Stop", description="Set off from standing and end so, if the takes can", default=True
    )
    use_frame: BoolProperty(name="Arrive On", description="Be there on a given frame")
    frame: IntProperty(name="Frame", description="The frame on which to be there", default=150)


class SteerOptions:
    """Sets how the view behaves while a character is steered."""

    follow_view: BoolProperty(name="View Follows", description="Keep the character in sight", default=True)


class WalkSettings(WalkOptions, PropertyGroup):
    """Holds the panel's options for a random walk."""


class GoSettings(GoOptions, PropertyGroup):
    """Holds the panel's options for going to a goal."""

    target: PointerProperty(
        type=Object, name="Goal", description="Arrive at this object, facing along its -Y. If empty, at the 3D cursor"
    )


class SteerSettings(SteerOptions, PropertyGroup):
    """Holds the panel's options for steering."""


class TransitionItem(PropertyGroup):
    """Describes one transition of the graph. Takes go by their `uid`, and frames are their own."""

    take: IntProperty()
    frame: IntProperty()
    other_take: IntProperty()
    other_frame: IntProperty()
    distance: FloatProperty(description="How far apart a typical joint is, on a person")
    is_played: BoolProperty(description="It is in the last result")
    played_on: IntProperty(description="Its middle in the last result")


class HubItem(PropertyGroup):
    """Names a pose at which clips meet."""

    name: StringProperty(name="Hub", description="What the character does there, such as walk")
    take: IntProperty()
    frame: IntProperty(name="Frame", description="The frame of its take that has the pose")


class PartItem(PropertyGroup):
    """Says what to do on one part of a path."""

    label: label_option("What to do on this part. Stop and start take up none of the path")
    speed: speed_option()
    until: FloatProperty(
        name="Until",
        description="How far along the path this part ends",
        default=100,
        min=0,
        max=100,
        precision=0,
        subtype="PERCENTAGE",
    )


class GraphSettings(MetricOptions, PropertyGroup):
    """Holds the state of the Motion Graph panel."""

    quality: factor(
        "Quality", "How alike two poses must be for a transition. Higher is smoother, and leaves fewer ways to go", 0.5
    )
    summary: StringProperty(description="Of the graph as it was last built; a line for each fact")
    show_graph: BoolProperty(name="Show Graph", description="Draw the graph in the corner of the viewport")
    transitions: CollectionProperty(type=TransitionItem)
    active_transition: IntProperty(name="Transition", description="Of the graph", update=notifies("transition"))
    bans: CollectionProperty(type=TransitionItem)
    active_ban: IntProperty(name="Ban", description="A transition that is never used")
    preview: PointerProperty(type=Action, description="The last preview, which the next one replaces")

    curve: PointerProperty(
        type=Object,
        name="Path",
        description="A curve or a Grease Pencil stroke. If empty, the last line drawn with the Annotate tool",
        poll=lambda _settings, obj: obj.type in ("CURVE", "GPENCIL", "GREASEPENCIL"),
    )
    parts: CollectionProperty(type=PartItem)
    active_part: IntProperty(name="Part", description="A part of the path")
    walk: PointerProperty(type=WalkSettings)
    go: PointerProperty(type=GoSettings)
    steer: PointerProperty(type=SteerSettings)
    hubs: CollectionProperty(type=HubItem)
    active_hub: IntProperty(name="Hub", description="A pose at which clips meet")


CLASSES = (WalkSettings, GoSettings, SteerSettings, TransitionItem, HubItem, PartItem, GraphSettings)
