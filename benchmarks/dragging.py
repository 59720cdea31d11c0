"""A drag, from a new place for the hand to the posed rig: updates a second, with 5,400 constraints and with few."""

import sys
import time
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.scenes import module, ops, say, seconds

TAKE, CHARACTER, FRAME, UPDATES = "cmu/14_04.bvh", "m2m_human-female.glb", 300, 240
# With --cpu, updates are timed by the processor time that they take, for a machine that is busy with other work.
clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
sights, handles, sessions = (module(f"operators.bridge.{name}") for name in ("sights", "handles", "sessions"))


def rigify() -> Any:
    operators: Any = bpy.ops
    operators.preferences.addon_enable(module="rigify")
    operators.object.armature_human_metarig_add()
    operators.pose.rigify_generate()
    operators.object.mode_set(mode="OBJECT")
    return scenes.activate(bpy.data.objects["rig"])


def crowd(rig: Any) -> None:
    """Enough to have 5,400 numbers asked of each update, counting an inequality only where it binds."""
    anatomy, names = (take := sights.of(rig).take).body.anatomy, take.clip.skeleton.names
    other = anatomy.limb("arm.R").end
    for kind, bone in (
        ("PATH", other),
        ("PATH", anatomy.head),
        ("PATH", anatomy.limb("leg.R").middle),
        ("ORIENT", other),
    ):
        ops.add_constraint(kind=kind, bone=names[bone])
        item = rig.animation_data.action.motionwright.constraints.entries[-1]
        item.frame_start, item.frame_end = (
            FRAME - (120 if kind == "PATH" else 30),
            FRAME + (120 if kind == "PATH" else 30),
        )
    ops.solve()


def measure(name: str, frames: int, is_crowded: bool, is_rigify: bool = False) -> None:
    scenes.clear()
    source = scenes.take(TAKE, frames)
    rig = rigify() if is_rigify else scenes.character(CHARACTER)
    ops.retarget(source=source.name, avoid_collisions=False, keep_touches=False)
    bpy.data.objects.remove(source)
    bpy.context.scene.frame_set(FRAME)
    if is_crowded:
        crowd(rig)
    reading = seconds(lambda: sights.of(rig))
    sight, started = sights.of(rig), time.perf_counter()
    hand, index = sight.take.body.anatomy.limb("arm.L").end, FRAME - sight.take.clip.start
    session = sessions.Session(rig, sights.of(rig), handles.Handle("JOINT", sight.places[index, hand], hand, index))
    pressing, times, rows, misses = time.perf_counter() - started, [], [], []
    bone = rig.pose.bones[sight.take.clip.skeleton.names[hand]]
    for angle in np.linspace(0, 4 * np.pi, UPDATES):
        place = session.start + 0.15 * np.array([0, np.sin(angle), 1 - np.cos(angle)])
        started = clock()
        session.move(place)
        session.update()
        bpy.context.view_layer.update()
        times.append(clock() - started)
        rows.append(session.drag.tracker.rows)
        misses.append(np.linalg.norm(np.array(rig.matrix_world @ bone.head) - place))
    session.close()
    release = seconds(lambda: ops.drag(bone=bone.name, frame_start=FRAME, location=session.start + [0, 0, 0.2]))
    rates = map(float, 1 / np.percentile(times, (50, 95)))
    say(
        name,
        len(rig.pose.bones),
        frames,
        min(rows),
        *rates,
        1000 * float(np.median(misses)),
        reading,
        pressing,
        release,
    )


if __name__ == "__main__":
    say(
        "drag",
        "bones",
        "frames",
        "constraints",
        "median /s",
        "slowest 5% /s",
        "lag mm",
        "first read s",
        "press s",
        "release s",
    )
    measure("alone", 600, False)
    for count in (600, 6000):
        measure("crowded", count, True)
    measure("Rigify", 600, False, is_rigify=True)
