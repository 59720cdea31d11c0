"""Turns keys and the pointer into what a steered character is asked to do."""

import math
from collections.abc import Sequence
from typing import cast

from bpy.types import Area, Event, RegionView3D, SpaceView3D
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ...core.graph.commands import SteeringCommand

# In the view: real is to the right, and imaginary away.
WAYS = {"W": 1j, "S": -1j, "A": -1, "D": 1, "UP_ARROW": 1j, "DOWN_ARROW": -1j, "LEFT_ARROW": -1, "RIGHT_ARROW": 1}
NUMBERS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
SHIFTS = ("LEFT_SHIFT", "RIGHT_SHIFT")
ARRIVED = 0.6  # metres on a person, from the pointer


class Controls:
    """The keys that are held, and the pointer, in one viewport."""

    def __init__(self, area: Area, labels: Sequence[str], floor: float, size: float) -> None:
        self.region = next(region for region in area.regions if region.type == "WINDOW")
        self.view = cast(RegionView3D, cast(SpaceView3D, area.spaces.active).region_3d)
        self.labels, self.floor, self.size = labels, floor, size
        self.held, self.pointer, self.chosen = set[str](), (0, 0), 0
        self._reached = complex(math.inf)

    def take(self, event: Event) -> bool:
        """Notes an event, and tells whether it is one of the controls."""
        self.pointer = event.mouse_x - self.region.x, event.mouse_y - self.region.y
        if event.type == "WINDOW_DEACTIVATE":  # its keys will never be seen to come up
            self.held.clear()
        elif event.type in NUMBERS[: len(self.labels)]:
            self.chosen = NUMBERS.index(event.type)
        elif event.type in (*WAYS, *SHIFTS, "LEFTMOUSE"):
            (self.held.discard if event.value == "RELEASE" else self.held.add)(event.type)
        else:
            return False
        return True

    @property
    def label(self) -> str:
        """Returns the chosen gait, or the next one while Shift is held."""
        return self.labels[(self.chosen + 1 if self.held & {*SHIFTS} else self.chosen) % len(self.labels)]

    def command(self, place: complex) -> SteeringCommand:
        """Returns what is asked of a character that stands on a place."""
        way = self._pointed(place) if "LEFTMOUSE" in self.held else self._keyed()
        return SteeringCommand(round(math.degrees(math.atan2(way.real, -way.imag))) if way else None, self.label)

    def _keyed(self) -> complex:
        right = self.view.view_rotation @ Vector((1, 0, 0))
        return sum(WAYS[key] for key in self.held & WAYS.keys()) * complex(right.x, right.y)

    def _pointed(self, place: complex) -> complex:
        eye = view3d_utils.region_2d_to_origin_3d(self.region, self.view, self.pointer)
        ray = view3d_utils.region_2d_to_vector_3d(self.region, self.view, self.pointer)
        hit = geometry.intersect_line_plane(eye, eye + ray, (0, 0, self.floor), (0, 0, 1))
        if hit is None or (self.view.is_perspective and (hit - eye).dot(ray) < 0):  # above the horizon
            return complex(ray.x, ray.y)
        goal, near = complex(hit.x, hit.y), ARRIVED * self.size
        # Stopping takes a step or two, which must not send the character back to circle the pointer.
        if abs(goal - place) < near:
            self._reached = goal
        return 0 if abs(goal - self._reached) < near else goal - place

    @property
    def hints(self) -> str:
        """Returns the keys to use, for the status bar."""
        gaits = "  ".join(f"{number} {label}" for number, label in enumerate(self.labels, start=1) if label)
        switching = f"    {gaits}    Shift: the next" if len(self.labels) > 1 else ""
        return f"WASD, arrows or hold the left button: go{switching}    Enter: keep    Esc: cancel"
