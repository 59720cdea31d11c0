"""Renders the tutorials on constraints: python3 tools/blender.py tools/constraint_pictures.py"""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.scenes import module, ops
from tools import render
from tools.pictures import FOLDER

context: Any = bpy.context
WALK, JUMP, WIDTH, WOOD = "cmu/16_32.bvh", "cmu/16_05.bvh", 1000, (0.55, 0.3, 0.12, 1)


def person(take: str) -> Any:
    scenes.clear()
    source = scenes.take(take)
    rig = module("operators.bridge.bodies.example").add_character(module("core.example.figures").PERSON, "Person")
    ops.retarget(source=source.name)
    return rig


def joint(rig: Any, bone: str, frame: int) -> np.ndarray:
    context.scene.frame_set(frame)
    return np.array(rig.matrix_world @ rig.pose.bones[bone].head)


def prop(kind: str, place: Any, scale: Any, **options: Any) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=place, **options)
    found: Any = context.object
    found.scale = scale
    found.data.materials.append(bpy.data.materials.new("Prop"))
    found.data.materials[0].diffuse_color = WOOD
    return found


def exposure(rig: Any, frames: Sequence[int], props: Sequence[Any], cell: tuple[int, int], apart: float = 0.0) -> Any:
    """The figure on each frame in one picture, from its right, each `apart` metres further on than it is."""
    scene, holder = context.scene, bpy.data.objects.new("Exposure", None)
    scene.collection.objects.link(holder)
    for number, frame in enumerate(frames):
        scene.frame_set(frame)
        for part in (rig.children[0], *(() if number else props)):
            shown = part.evaluated_get(context.evaluated_depsgraph_get())
            ghost = bpy.data.objects.new("Ghost", bpy.data.meshes.new_from_object(shown))
            scene.collection.objects.link(ghost)
            ghost.parent, ghost.matrix_basis = holder, shown.matrix_world
            ghost.location.y -= number * apart
    context.view_layer.update()
    picture = render.strip(holder, [1], turn=-84, cell=cell)
    bpy.data.batch_remove([holder, *holder.children])
    return picture


def cells(rig: Any, frames: Sequence[int], props: Sequence[Any]) -> Any:
    return np.hstack([exposure(rig, [frame], props, (WIDTH // len(frames), 280)) for frame in frames])


def door_knob() -> list[Any]:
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
    item = rig.animation_data.action.motionwright.constraints.entries[1]
    item.frame_start, item.frame_end, item.weight = 230, 280, 0.3
    ops.solve()
    return [before, cells(rig, frames, door)]


def higher_jump() -> list[Any]:
    rig, frames = person(JUMP), range(85, 240, 19)
    post = prop("cube", joint(rig, "hips", 85) * [1, 1, 0] + [0, 0.5, 1.25], (0.01, 0.01, 1.25))
    scenes.activate(rig)
    before = exposure(rig, frames, [post], (WIDTH, 360), 0.6)
    ops.add_constraint(kind="FLIGHT", rise=0.35)
    return [before, exposure(rig, frames, [post], (WIDTH, 360), 0.6)]


def beam() -> list[Any]:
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


def stairs() -> list[Any]:
    rig = person(WALK)
    foot = joint(rig, "hips", 200) * [1, 1, 0]
    treads = [
        prop("cube", foot + [0, -1.6 - 0.17 * step, 0.12 * step + 0.06], (0.5, 1.6 - 0.17 * step, 0.06))
        for step in range(6)
    ]
    module("operators.bridge.scenes").select_only(treads)
    bpy.ops.object.join()
    scenes.activate(rig)
    ops.add_constraint(kind="TERRAIN", target=treads[0].name)
    return [exposure(rig, range(130, 480, 58), treads[:1], (WIDTH, 520))]


if __name__ == "__main__":
    for scene in (door_knob, higher_jump, beam, stairs):
        render.save(scene(), FOLDER / f"{scene.__name__.replace('_', '-')}.jpg")
