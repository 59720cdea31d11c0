"""Retarget and Fix Footskate: time beside Bake Action, growth with length, and memory."""

import tracemalloc

from benchmarks import rivals, scenes
from benchmarks.scenes import finish, module, ops, say, seconds

TAKE, CHARACTER = "cmu/14_04.bvh", "m2m_human-female.glb"


def measure(frames: int) -> None:
    scenes.clear()
    source, rig = scenes.take(TAKE, frames), scenes.character(CHARACTER)
    whole = seconds(lambda: ops.retarget(source=source.name))
    plain = seconds(lambda: ops.retarget(source=source.name, avoid_collisions=False, keep_touches=False))
    take, body = (
        finish(scenes.takes.open_take(source)),
        finish(module("operators.bridge.bodies.characters").open_character(rig)).body,
    )
    core = seconds(lambda: finish(module("core.adapt.retargeting").retarget(take.clip, take.body, body)))
    tracemalloc.start()
    ops.retarget(source=source.name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    rig.animation_data_clear()
    rivals.constrain(source, rig)
    bake = seconds(lambda: rivals.bake(source))
    scenes.activate(source)
    say(frames, whole, core, plain, bake, bake / whole, seconds(ops.fix_footskate), round(peak / 1e6))


if __name__ == "__main__":
    say("frames", "Retarget s", "core s", "no collisions s", "Bake Action s", "ratio", "Fix Footskate s", "peak MB")
    for count in (100, 200, 2000, 20_000):  # the first pays for the imports
        measure(count)
