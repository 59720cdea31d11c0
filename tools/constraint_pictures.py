"""Renders the tutorials on constraints: python3 tools/blender.py tools/constraint_pictures.py"""

from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np
from bl_ext.user_default.motionwright.core.example.figures import PERSON
from bl_ext.user_default.motionwright.operators.bridge.bodies.example import add_character
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    active_object,
    current_layer,
    current_scene,
    take_record,
)
from bl_ext.user_default.motionwright.operators.bridge.scenes import select_only
from bpy.types import Mesh, Object

from staging import render, scenes
from staging.scenes import ops

WALK, JUMP, WIDTH, WOOD = "cmu/16_32.bvh", "cmu/16_05.bvh", 1000, (0.55, 0.3, 0.12)


def person(take: str) -> Object:
    """Retargets a take onto the example's person, in an empty file."""
    scenes.clear()
    source = scenes.take(take)
    rig = add_character(PERSON, "Person")
    ops.retarget(source=source.name)
    return rig


def joint(rig: Object, bone: str, frame: int) -> np.ndarray:
    """Goes to a frame, and returns where a bone's head is in the world."""
    current_scene().frame_set(frame)
    return np.array(rig.matrix_world @ scenes.pose_bones(rig)[bone].head)


def prop(kind: str, place: np.ndarray, scale: tuple[float, float, float], **options: object) -> Object:
    """Adds one of Blender's primitives, in the colour of wood."""
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=place, **options)
    found = active_object()
    found.scale = scale
    cast(Mesh, found.data).materials.append(render.material("Prop", WOOD))
    return found


def exposure(
    rig: Object, frames: Sequence[int], props: Sequence[Object], cell: tuple[int, int], apart: float = 0.0
) -> render.Image:
    """Renders the figure on all frames in one picture, from its right, each `apart` metres further on."""
    scene, holder = current_scene(), bpy.data.objects.new("Exposure", None)
    scene.collection.objects.link(holder)
    for number, frame in enumerate(frames):
        scene.frame_set(frame)
        for part in (rig.children[0], *(() if number else props)):
            shown = part.evaluated_get(bpy.context.evaluated_depsgraph_get())
            ghost = bpy.data.objects.new("Ghost", bpy.data.meshes.new_from_object(shown))
            scene.collection.objects.link(ghost)
            ghost.parent, ghost.matrix_basis = holder, shown.matrix_world
            ghost.location.y -= number * apart
    current_layer().update()
    picture = render.strip(holder, [1], turn=-84, cell=cell)
    bpy.data.batch_remove([holder, *holder.children])
    return picture


def cells(rig: Object, frames: Sequence[int], props: Sequence[Object]) -> render.Image:
    """Renders the frames side by side."""
    return np.hstack([exposure(rig, [frame], props, (WIDTH // len(frames), 280)) for frame in frames])


def door_knob() -> list[render.Image]:
    """Renders a walk before and after its hand is pinned to a door knob."""
    rig, frames = person(WALK), (230, 265, 295, 325, 365)
    place = joint(rig, "hand.R", 290) * [1, 1, 0] + [-0.15, -0.3, 1.05]
    door = [
        prop("uv_sphere", place + [-0.02, -0.12, 0], (0.045,) * 3),
        prop("cube", place * [1, 1, 0] + [-0.02, -0.12, 1], (0.01, 0.01, 1)),
    ]
    scenes.activate(rig)
    before = cells(rig, frames, door)
    ops.pin(bone="hand.R", frame_start=265, frame_end=325, location=place)
    ops.add_constraint(kind="LOOK", bone="head", target=door[0].name)
    item = take_record(scenes.action(rig)).constraints.entries[1]
    item.frame_start, item.frame_end, item.weight = 230, 280, 0.3
    ops.solve()
    return [before, cells(rig, frames, door)]


def higher_jump() -> list[render.Image]:
    """Renders a jump before and after it is raised."""
    rig, frames = person(JUMP), range(85, 240, 19)
    post = prop("cube", joint(rig, "hips", 85) * [1, 1, 0] + [0, 0.5, 1.25], (0.01, 0.01, 1.25))
    scenes.activate(rig)
    before = exposure(rig, frames, [post], (WIDTH, 360), 0.6)
    ops.add_constraint(kind="FLIGHT", rise=0.35)
    return [before, exposure(rig, frames, [post], (WIDTH, 360), 0.6)]


def beam() -> list[render.Image]:
    """Renders a walk that ducks under a beam, and one that steps over a log."""
    rows = []
    for kind, height, scale in (("cube", 1.55, (0.1, 0.1, 0.6)), ("cylinder", 0.12, (0.12, 0.12, 0.4))):
        rig = person(WALK)
        thing = prop(kind, joint(rig, "hips", 290) * [1, 1, 0] + [0, 0, height], scale, rotation=(0, np.pi / 2, 0))
        scenes.activate(rig)
        ops.add_constraint(kind="AVOID", target=thing.name)
        is_beam = kind == "cube"
        rows.append(
            exposure(rig, range(130, 520, 62), [thing], (WIDTH, 340))
            if is_beam
            else cells(rig, range(240, 361, 30), [thing])
        )
    return rows


def stairs() -> list[render.Image]:
    """Renders a level walk that is made to climb stairs."""
    rig = person(WALK)
    foot = joint(rig, "hips", 200) * [1, 1, 0]
    treads = [
        prop("cube", foot + [0, -1.6 - 0.17 * step, 0.12 * step + 0.06], (0.5, 1.6 - 0.17 * step, 0.06))
        for step in range(6)
    ]
    select_only(treads)
    bpy.ops.object.join()
    scenes.activate(rig)
    ops.add_constraint(kind="TERRAIN", target=treads[0].name)
    return [exposure(rig, range(130, 480, 58), treads[:1], (WIDTH, 520))]


if __name__ == "__main__":
    for scene in (door_knob, higher_jump, beam, stairs):
        render.save(scene(), render.IMAGES / f"{scene.__name__.replace('_', '-')}.jpg")
