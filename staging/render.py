"""Strips of frames, rendered in Blender, for the demo, the benchmarks and the manual."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    current_scene,
)
from bpy.types import ArmatureModifier, ColorManagedViewSettings, Material, Object, Scene, SceneDisplay, View3DShading
from mathutils import Matrix, Vector

from staging import scenes

IMAGES = scenes.CHECKOUT / "docs" / "images"
CELL = (240, 320)  # pixels
DISTANCE = 3  # from the camera to the figure, in heights of the picture
Image = np.ndarray  # (rows from the top, columns, 4)


def _figure_points(rig: Object) -> np.ndarray:
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [mesh.evaluated_get(graph) for mesh in _parts(rig) if mesh.type == "MESH"]
    return np.array([mesh.matrix_world @ Vector(corner) for mesh in meshes for corner in mesh.bound_box])


def _parts(rig: Object) -> list[Object]:
    return [
        obj
        for obj in current_scene().objects
        if obj == rig or obj.find_armature() == rig or obj in rig.children_recursive
    ]


def material(name: str, colour: Sequence[float]) -> Material:
    """Makes a material of a plain colour."""
    made = bpy.data.materials.new(name)
    made.diffuse_color = (*colour, 1)  # type: ignore[assignment]
    return made


def _mesh_object(
    name: str, points: Sequence, faces: Sequence, colours: Sequence[tuple], indices: Sequence[int] = ()
) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    for colour in colours:
        mesh.materials.append(material(name, colour))
    for polygon, index in zip(mesh.polygons, indices, strict=False):
        polygon.material_index = index
    obj = bpy.data.objects.new(name, mesh)
    current_scene().collection.objects.link(obj)
    return obj


def flesh_out(rig: Object) -> None:
    """Gives a bare skeleton sticks to be seen by, since bones do not render."""
    bones = [bone for bone in scenes.armature(rig).bones if bone.use_deform]
    extent = np.ptp(np.array([end for bone in bones for end in (bone.head_local, bone.tail_local)]), axis=0).max()
    points, faces, owners = list[Vector](), list[list[int]](), list[str]()
    for bone in bones:
        width, size = min(0.22 * bone.length, 0.022 * extent), bone.length
        ring = [(width, 0.2 * size, 0), (0, 0.2 * size, width), (-width, 0.2 * size, 0), (0, 0.2 * size, -width)]
        faces += [
            [len(points) + corner for corner in (tip, 2 + side, 2 + (side + 1) % 4)]
            for tip in (0, 1)
            for side in range(4)
        ]
        points += [bone.matrix_local @ Vector(point) for point in [(0, 0, 0), (0, size, 0), *ring]]
        owners.append(bone.name)
    obj = _mesh_object(f"{rig.name} Sticks", points, faces, [(0.75, 0.25, 0.03)])
    for index, name in enumerate(owners):
        obj.vertex_groups.new(name=name).add(list(range(6 * index, 6 * index + 6)), 1, "REPLACE")
    obj.parent = cast(ArmatureModifier, obj.modifiers.new("Armature", "ARMATURE")).object = rig


def _floor(height: float, centre: np.ndarray, tile: float) -> Object:
    steps = range(-14, 15)
    x, y = np.round(centre[:2] / tile / 2) * 2
    points = [((x + a) * tile, (y + b) * tile, height) for a in steps for b in steps]
    cells = [(a, b) for a in range(28) for b in range(28)]
    faces = [[29 * a + b, 29 * a + b + 29, 29 * a + b + 30, 29 * a + b + 1] for a, b in cells]
    return _mesh_object("Floor", points, faces, [(1, 1, 1), (0.82, 0.82, 0.84)], [(a + b) % 2 for a, b in cells])


def _set_look(scene: Scene, cell: tuple[int, int]) -> None:
    view, display = cast(ColorManagedViewSettings, scene.view_settings), cast(SceneDisplay, scene.display)
    shading = cast(View3DShading, display.shading)
    # The stubs lack the items that Blender adds to these enums as it runs.
    scene.render.engine = "BLENDER_WORKBENCH"  # type: ignore[assignment]
    view.view_transform = "Standard"  # type: ignore[assignment]
    view.exposure = 0.9
    scene.render.resolution_x, scene.render.resolution_y = cell
    scene.render.resolution_percentage = 100
    scene.render.film_transparent = True
    display.render_aa = "5"
    shading.color_type = "TEXTURE"
    shading.show_shadows = True
    shading.shadow_intensity = 0.3


def strip(
    rig: Object,
    frames: Sequence[int],
    floor: float = 0.0,
    turn: float = 35.0,
    cell: tuple[int, int] = CELL,
    glides: bool = False,
) -> Image:
    """Renders one figure on each frame, seen from `turn` degrees left of its front, over a chequered floor.

    For an animation, the camera `glides` along a straight line.
    """
    scene = current_scene()
    if not any(part.type == "MESH" for part in _parts(rig)):
        flesh_out(rig)
    shown, hidden = _parts(rig), {obj: obj.hide_render for obj in scene.objects}
    for obj in hidden:
        obj.hide_render = hidden[obj] or obj not in shown
    optics = bpy.data.cameras.new("Strip")
    camera = scene.camera = bpy.data.objects.new("Strip", optics)
    scene.collection.objects.link(camera)
    _set_look(scene, cell)
    boxes = []
    for frame in frames:
        scene.frame_set(frame)
        points = _figure_points(rig)
        boxes.append((points.min(axis=0), points.max(axis=0)))
    tall = max(high[2] for _, high in boxes) - floor
    size = 1.2 * max(tall, max(max(high[:2] - low[:2]) for low, high in boxes) * cell[1] / cell[0] * 0.9)
    optics.sensor_fit = "VERTICAL"
    optics.sensor_height = 36
    optics.lens = DISTANCE * optics.sensor_height
    optics.clip_start, optics.clip_end = size / 10, 50 * size
    pictures = []
    middles = np.mean(boxes, axis=1)[:, :2]
    if glides:
        middles = np.vander(frames, 2) @ np.polyfit(frames, middles, 1)
    for frame, middle in zip(frames, middles, strict=True):
        scene.frame_set(frame)
        centre = np.r_[middle, floor + tall / 2]
        ground = _floor(floor, centre, size / 6)
        aim = Matrix.Rotation(np.radians(turn), 4, "Z") @ Matrix.Rotation(np.radians(80), 4, "X")
        camera.matrix_world = Matrix.Translation(centre) @ aim @ Matrix.Translation((0, 0, DISTANCE * size))
        pictures.append(_rendered())
        bpy.data.objects.remove(ground)
    bpy.data.objects.remove(camera)
    for obj, was_hidden in hidden.items():
        obj.hide_render = was_hidden
    return np.hstack(pictures)


def _rendered() -> Image:
    with tempfile.TemporaryDirectory() as folder:
        current_scene().render.filepath = str(Path(folder, "cell.png"))
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(current_scene().render.filepath)
        pixels = np.array(image.pixels).reshape(-1, np.array(image.size)[0], 4)[::-1]
    bpy.data.images.remove(image)
    return np.dstack([pixels[..., :3] * pixels[..., 3:] + 0.95 * (1 - pixels[..., 3:]), np.ones(pixels.shape[:2])])


def save(rows: Sequence[Image], path: Path) -> None:
    """Saves strips of one width, from the top down."""
    pixels = np.vstack(rows)
    image = bpy.data.images.new("Strips", pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels[::-1].ravel().tolist())
    image.filepath_raw, image.file_format = str(path), "JPEG" if path.suffix == ".jpg" else "PNG"
    image.save()
    bpy.data.images.remove(image)
