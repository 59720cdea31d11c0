"""Retarget and Fix Footskate: time beside Bake Action, growth with length, and memory."""

import tracemalloc

from bl_ext.user_default.motionwright.core.adapt.retargeting import retarget
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge.bodies.characters import open_character
from bl_ext.user_default.motionwright.operators.bridge.takes import takes

from benchmarks import baselines
from benchmarks.measuring import print_row, seconds
from staging import scenes
from staging.scenes import ops

TAKE, CHARACTER = "cmu/14_04.bvh", "m2m_human-female.glb"


def measure(frames: int) -> None:
    """Prints the row for a take of this length."""
    scenes.clear()
    source, rig = scenes.take(TAKE, frames), scenes.character(CHARACTER)
    whole = seconds(lambda: ops.retarget(source=source.name))
    plain = seconds(lambda: ops.retarget(source=source.name, avoid_collisions=False, keep_touches=False))
    take, body = (
        finish(takes.open_take(source)),
        finish(open_character(rig)).body,
    )
    core = seconds(lambda: finish(retarget(take.clip, take.known_body, body)))
    tracemalloc.start()
    ops.retarget(source=source.name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    rig.animation_data_clear()
    baselines.constrain(source, rig)
    bake = seconds(lambda: baselines.bake(source))
    scenes.activate(source)
    print_row(frames, whole, core, plain, bake, bake / whole, seconds(ops.fix_footskate), round(peak / 1e6))


if __name__ == "__main__":
    print_row(
        "frames", "Retarget s", "core s", "no collisions s", "Bake Action s", "ratio", "Fix Footskate s", "peak MB"
    )
    for count in (100, 200, 2000, 20_000):  # the first pays for the imports
        measure(count)
