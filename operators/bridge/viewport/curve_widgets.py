"""Editable curves. Blender has that widget on nodes alone, so the scene keeps a hidden node group for them."""

from collections.abc import Sequence
from typing import cast

import bpy
from bpy.types import CurveMapping, Scene, ShaderNodeFloatCurve

from ....core.errors import MotionError
from ..properties.access import scene_settings

SHAPE, SPEED = "Shape", "Speed"
STEPS = 256  # as many as Blender's own table of a curve has
FASTEST = 4.0  # the top of the speed curve; its bottom is as many times slower


def curve_node(scene: Scene, name: str) -> ShaderNodeFloatCurve | None:
    """Finds the node that holds a named curve."""
    return group.nodes.get(name) if (group := scene_settings(scene).curves) else None


def reset_curve(scene: Scene, name: str, heights: Sequence[float]) -> None:
    """Makes a curve anew through evenly spaced points. Both axes run from 0 to 1."""
    settings = scene_settings(scene)
    settings.curves = settings.curves or bpy.data.node_groups.new(".Motionwright Curves", "ShaderNodeTree")
    if old := curve_node(scene, name):
        settings.curves.nodes.remove(old)
    node = settings.curves.nodes.new("ShaderNodeFloatCurve")
    node.name, points = name, node.mapping.curves[0].points
    points[0].location.y, points[1].location.y = heights[0], heights[-1]
    for index, height in enumerate(heights[1:-1], start=1):
        points.new(index / (len(heights) - 1), height)
    node.mapping.update()


def curve_heights(scene: Scene, name: str) -> tuple[float, ...]:
    """Samples a curve at even steps, from 0 to 1."""
    if (node := curve_node(scene, name)) is None:
        raise MotionError(f"There is no {name.lower()} curve yet. Make one in the panel first")
    mapping = cast(CurveMapping, node.mapping)
    mapping.initialize()
    return tuple(mapping.evaluate(mapping.curves[0], step / STEPS) for step in range(STEPS + 1))
