"""Strips of frames, rendered in Blender, for the demo, the benchmarks and the manual."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

CELL = (240, 320)  # pixels
Image = np.ndarray  # (rows from the top, columns, 4)


def _figure_points(rig: Any) -> np.ndarray:
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [mesh.evaluated_get(graph) for mesh in _parts(rig) if mesh.type == "MESH"]
    return np.array([mesh.matrix_world @ Vector(corner) for mesh in meshes for corner in mesh.bound_box])


def _parts(rig: Any) -> list[Any]:
    return [
        obj
        for obj in bpy.context.scene.objects
        if obj == rig or obj.find_armature() == rig or obj in rig.children_recursive
    ]


def _mesh_object(
    name: str, points: Sequence, faces: Sequence, colours: Sequence[tuple], indices: Sequence[int] = ()
) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    for colour in colours:
        material: Any = bpy.data.materials.new(name)
        material.diffuse_color = (*colour, 1)
        mesh.materials.append(material)
    for polygon, index in zip(mesh.polygons, indices, strict=False):
        polygon.material_index = index
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def flesh_out(rig: Any) -> None:
    """Gives a bare skeleton sticks to be seen by, since bones do not render."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    extent = np.ptp([end for bone in bones for end in (bone.head_local, bone.tail_local)], axis=0).max()
    points, faces, owners = list[Any](), list[Any](), list[str]()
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
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = rig


def _floor(height: float, centre: np.ndarray, tile: float) -> Any:
    steps = range(-14, 15)
    x, y = np.round(centre[:2] / tile / 2) * 2
    points = [((x + a) * tile, (y + b) * tile, height) for a in steps for b in steps]
    cells = [(a, b) for a in range(28) for b in range(28)]
    faces = [[29 * a + b, 29 * a + b + 29, 29 * a + b + 30, 29 * a + b + 1] for a, b in cells]
    return _mesh_object("Floor", points, faces, [(1, 1, 1), (0.82, 0.82, 0.84)], [(a + b) % 2 for a, b in cells])


def strip(
    rig: Any,
    frames: Sequence[int],
    floor: float = 0.0,
    turn: float = 35.0,
    cell: tuple[int, int] = CELL,
    glides: bool = False,
) -> Image:
    """One figure on each frame, seen from `turn` degrees left of its front, over a chequered floor.

    For an animation, the camera `glides` along a straight line.
    """
    scene: Any = bpy.context.scene
    if not any(part.type == "MESH" for part in _parts(rig)):
        flesh_out(rig)
    shown, hidden = _parts(rig), {obj: obj.hide_render for obj in scene.objects}
    for obj in hidden:
        obj.hide_render = hidden[obj] or obj not in shown
    camera = scene.camera = bpy.data.objects.new("Strip", bpy.data.cameras.new("Strip"))
    scene.collection.objects.link(camera)
    scene.render.engine, scene.display.render_aa, scene.view_settings.view_transform = (
        "BLENDER_WORKBENCH",
        "5",
        "Standard",
    )
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *cell, 100
    scene.render.film_transparent, scene.display.shading.color_type, scene.display.shading.show_shadows = (
        True,
        "TEXTURE",
        True,
    )
    scene.view_settings.exposure, scene.display.shading.shadow_intensity = 0.9, 0.3
    boxes = []
    for frame in frames:
        scene.frame_set(frame)
        points = _figure_points(rig)
        boxes.append((points.min(axis=0), points.max(axis=0)))
    tall = max(high[2] for _, high in boxes) - floor
    size = 1.2 * max(tall, max(max(high[:2] - low[:2]) for low, high in boxes) * cell[1] / cell[0] * 0.9)
    camera.data.lens, camera.data.sensor_fit, camera.data.sensor_height = 108, "VERTICAL", 36
    camera.data.clip_start, camera.data.clip_end, pictures = size / 10, 50 * size, []
    middles = np.mean(boxes, axis=1)[:, :2]
    if glides:
        middles = np.vander(frames, 2) @ np.polyfit(frames, middles, 1)
    for frame, middle in zip(frames, middles, strict=True):
        scene.frame_set(frame)
        centre = np.r_[middle, floor + tall / 2]
        ground = _floor(floor, centre, size / 6)
        aim = Matrix.Rotation(np.radians(turn), 4, "Z") @ Matrix.Rotation(np.radians(80), 4, "X")
        camera.matrix_world = Matrix.Translation(centre) @ aim @ Matrix.Translation((0, 0, 3 * size))
        pictures.append(_rendered())
        bpy.data.objects.remove(ground)
    bpy.data.objects.remove(camera)
    for obj, was_hidden in hidden.items():
        obj.hide_render = was_hidden
    return np.hstack(pictures)


def _rendered() -> Image:
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = str(Path(folder, "cell.png"))
        bpy.ops.render.render(write_still=True)
        image: Any = bpy.data.images.load(bpy.context.scene.render.filepath)
        pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return np.dstack([pixels[..., :3] * pixels[..., 3:] + 0.95 * (1 - pixels[..., 3:]), np.ones(pixels.shape[:2])])


def save(rows: Sequence[Image], path: Path) -> None:
    """Strips of one width, from the top down."""
    pixels = np.vstack(rows)
    image: Any = bpy.data.images.new("Strips", pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels[::-1].astype(np.float32).ravel())
    image.filepath_raw, image.file_format = str(path), "JPEG" if path.suffix == ".jpg" else "PNG"
    image.save()
    bpy.data.images.remove(image)
