"""From the mouse in a 3D view to a place in the world."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from bpy.types import Context, Event, Object, Region, RegionView3D
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ..properties.access import current_scene

AXES = {"X": Vector((1, 0, 0)), "Y": Vector((0, 1, 0)), "Z": Vector((0, 0, 1))}
EDGE_ON = 0.12  # the sine of the angle under which a plane is too flat to point at
HORIZON = 0.2  # of the slope at which a plane was grabbed; a flatter ray would run off to infinity
MOST_HITS = 16  # faces of the character that a ray passes before it gives up
DEPTH_STEP = 0.01  # of the distance from the view, for each notch of the wheel


class Mouse:
    """Locates the mouse in a 3D view."""

    def __init__(self, region: Region, event: Event) -> None:
        self.region, self.view = region, cast(RegionView3D, region.data)
        self.place = Vector((event.mouse_x - region.x, event.mouse_y - region.y))

    def beside(self, point: Iterable[float]) -> Vector:
        """Returns the place under the mouse that is as far away as a point."""
        return view3d_utils.region_2d_to_location_3d(self.region, self.view, self.place[:], Vector(tuple(point)))

    def on_screen(self, point: Iterable[float]) -> Vector:
        """Returns the way from the mouse to a point, in pixels."""
        found = view3d_utils.location_3d_to_region_2d(self.region, self.view, Vector(tuple(point)))
        return Vector((1e6, 1e6)) if found is None else found - self.place

    @property
    def step_away(self) -> Vector:
        """Returns the move in depth for one notch of the wheel."""
        way = view3d_utils.region_2d_to_vector_3d(self.region, self.view, self.place[:])
        return way * DEPTH_STEP * self.view.view_distance


@dataclass
class Pointer:
    """Moves what was grabbed at `origin`, with the mouse at `pressed`.

    It stays in the view's plane, or in that across `normal`. A `lock` such as "X" or "not X" overrides both.
    """

    region: Region
    view: RegionView3D
    origin: Vector
    pressed: tuple[float, float]
    normal: Vector | None = None
    lock: str = ""

    def toggle(self, lock: str) -> None:
        """Sets a lock, or lifts it if it is set."""
        self.lock = "" if self.lock == lock else lock

    def _ray(self, mouse: tuple[float, float]) -> tuple[Vector, Vector]:
        return (
            view3d_utils.region_2d_to_origin_3d(self.region, self.view, mouse, clamp=self.view.view_distance * 10),
            view3d_utils.region_2d_to_vector_3d(self.region, self.view, mouse),
        )

    def shift(self, mouse: tuple[float, float]) -> Vector:
        """Returns how far the mouse has taken what was grabbed."""
        return self._under(mouse) - self._under(self.pressed)

    def _under(self, mouse: tuple[float, float]) -> Vector:
        (eye, ray), origin = self._ray(mouse), self.origin
        flat = view3d_utils.region_2d_to_location_3d(self.region, self.view, mouse, origin)
        if axis := AXES.get(self.lock):
            found = geometry.intersect_line_line(origin, origin + axis, eye, eye + ray)
            return found[0] if found and cast(Vector, ray.cross(axis)).length > EDGE_ON / 4 else origin
        if (normal := AXES[self.lock[-1]] if self.lock else self.normal) is None:
            return flat
        facing = self._ray(self.pressed)[1].dot(normal)
        if abs(facing) < EDGE_ON:
            return flat - (flat - origin).project(normal)
        slope = max(ray.dot(normal) / facing, HORIZON) * facing
        return eye + (ray + normal * (slope - ray.dot(normal))) * ((origin - eye).dot(normal) / slope)

    def surface(self, context: Context, mouse: tuple[float, float], rig: Object) -> Vector | None:
        """Finds what is under the mouse, other than the character."""
        (eye, ray), graph = self._ray(mouse), context.evaluated_depsgraph_get()
        for _ in range(MOST_HITS):
            is_hit, place, _, _, obj, _ = current_scene(context).ray_cast(graph, eye, ray)
            if not is_hit or obj is None:
                break
            if (own := cast(Object, obj.original)).find_armature() != rig and own not in rig.children_recursive:
                return place
            eye = place + ray * 1e-4 * self.view.view_distance
        return None
