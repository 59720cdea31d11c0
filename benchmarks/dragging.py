"""A drag, from a new place for the hand to the posed rig: updates a second, with 5,400 constraints and with few."""

import sys
import time
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.scenes import module, ops, say

TAKE, CHARACTER, FRAME, UPDATES = "cmu/14_04.bvh", "m2m_human-female.glb", 300, 240
# With --cpu, all is timed by the processor time that it takes, for a machine that is busy with other work.
clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
sights, handles, sessions = (
    module(f"operators.bridge.{name}") for name in ("viewport.overlay_cache", "viewport.handles", "live.sessions")
)


def seconds(call: Callable[[], object]) -> float:
    started = clock()
    call()
    return clock() - started


def rigify() -> Any:
    operators: Any = bpy.ops
    operators.preferences.addon_enable(module="rigify")
    operators.object.armature_human_metarig_add()
    operators.pose.rigify_generate()
    operators.object.mode_set(mode="OBJECT")
    return scenes.activate(bpy.data.objects["rig"])


def crowd(rig: Any, is_whole_body: bool) -> None:
    """Enough to ask 5,400 numbers of each update, counting an inequality only on the frames where it binds."""
    anatomy, names = (take := sights.of(rig).take).body.anatomy, take.clip.skeleton.names
    upper = [anatomy.limb("arm.R").end, anatomy.head] if is_whole_body else [anatomy.hips, anatomy.chest]
    for bone in (*upper, *(leg.middle for leg in anatomy.legs)):
        ops.add_constraint(kind="PATH", bone=names[bone])


def measure(name: str, frames: int, is_whole_body: bool | None = None, is_rigify: bool = False) -> None:
    scenes.clear()
    source = scenes.take(TAKE, frames)
    rig = rigify() if is_rigify else scenes.character(CHARACTER)
    ops.retarget(source=source.name, avoid_collisions=False, keep_touches=False)
    bpy.data.objects.remove(source)
    bpy.context.scene.frame_set(FRAME)
    if is_whole_body is not None:
        crowd(rig, is_whole_body)
    module("operators.bridge.cache").clear()
    reading = seconds(lambda: sights.of(rig))
    sight, started = sights.of(rig), clock()
    hand, index = sight.take.body.anatomy.limb("arm.L").end, FRAME - sight.take.clip.start
    session = sessions.Session(rig, sights.of(rig), handles.Handle("JOINT", sight.places[index, hand], hand, index))
    pressing, times, rows, misses = clock() - started, [], [], []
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
    measure("a hand alone", 600)
    for count in (600, 6000):
        measure("with trunk and knees held", count, is_whole_body=False)
        measure("with head, other hand and knees held", count, is_whole_body=True)
    measure("a hand on Rigify", 600, is_rigify=True)
