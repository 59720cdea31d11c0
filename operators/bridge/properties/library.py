"""What the scene remembers of the library of takes and its graph."""

from collections.abc import Sequence
from typing import TypeVar

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Object, PropertyGroup, Text

from ....core.errors import MotionError
from . import graph

Item = TypeVar("Item")
LIBRARY_VERSION = 1
# The options of a path that may begin with //. Newer Blenders warn of one that does not say so.
RELATIVE_PATH: set = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class LabelItem(PropertyGroup):
    """Says what a take does over a span of frames."""

    name: StringProperty(name="Label", description="What the take does here, such as walk, run or turn left")
    frame_start: IntProperty(name="Start", description="First frame of the span")
    frame_end: IntProperty(name="End", description="Last frame of the span")


class LibraryItem(PropertyGroup):
    """Holds one take: either an action with its rig, or a file with a compact copy of its take."""

    uid: IntProperty(description="Never changes, and is never used again")
    action: PointerProperty(type=Action, name="Action", description="The take")
    rig: PointerProperty(type=Object, description="The rig that the action was made for")
    filepath: StringProperty(name="File", description="Where the take came from")
    file_take: IntProperty(description="Which of the file's takes it is")
    packed: PointerProperty(type=Text, description="Holds the compact copy of the file's take")
    fingerprint: StringProperty(description="Of the take when it was last read")
    seconds: FloatProperty(description="How long it lasted then")
    is_mirrored: BoolProperty(description="Left and right are swapped")
    is_used: BoolProperty(name="Use", description="Make new motion from this take too", default=True)
    labels: CollectionProperty(type=LabelItem)
    active_label: IntProperty(name="Label", description="A span of the take")
    suggested_labels: StringProperty(description="The labels as they were suggested; any others are the artist's")
    note: StringProperty(description="Why the graph leaves the take out")


class LibrarySettings(PropertyGroup):
    """Holds the library's takes."""

    version: IntProperty(description="Format of the library; 0 while there is none")
    takes: CollectionProperty(type=LibraryItem)
    active_take: IntProperty(name="Take", description="A take of the library")
    last_uid: IntProperty()
    mirrored: BoolProperty(name="Mirrored Copies", description="Also add each take with left and right swapped")


def highlighted(items: Sequence[Item], index: int, noun: str) -> Item:
    """Returns the highlighted item of a list, and refuses to go on without one."""
    if not 0 <= index < len(items):
        raise MotionError(f"Highlight a {noun} in its list first")
    return items[index]


def name_of(item: LibraryItem) -> str:
    """Returns the name that a take is shown under, which follows its action's."""
    if item.filepath or not item.action:
        return item.name
    return f"{item.action.name} Mirrored" if item.is_mirrored else item.action.name


class LibraryProperties:
    """Adds the library and its graph to the scene's settings."""

    library: PointerProperty(type=LibrarySettings)
    graph: PointerProperty(type=graph.GraphSettings)


CLASSES = (LabelItem, LibraryItem, LibrarySettings, *graph.CLASSES)
