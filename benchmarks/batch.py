"""Every CMU take onto one character in one batch, beside importing and baking each."""

import resource

import bpy

from benchmarks import rivals, scenes
from benchmarks.scenes import DATA, ops, say, seconds

CHARACTER = "m2m-sample-rig.glb"


def baked() -> float:
    rig, total = scenes.character(CHARACTER), 0.0
    for path in scenes.files.takes_in(DATA / "cmu"):
        total += seconds(lambda path=path: bpy.ops.import_anim.bvh(filepath=str(path)))  # type: ignore[misc]
        source = bpy.context.object
        rivals.constrain(source, rig)
        total += seconds(lambda source=source: rivals.bake(source))  # type: ignore[misc]
        bpy.data.batch_remove([source, *bpy.data.actions])
    return total


if __name__ == "__main__":
    scenes.clear()
    bpy.context.scene.render.fps = 120
    scenes.character(CHARACTER)
    before, memory = len(bpy.data.actions), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ours = seconds(lambda: ops.retarget_batch(directory=str(DATA / "cmu")))
    keys = sum(len(curve.keyframe_points) for action in bpy.data.actions for curve in scenes.actions.all_curves(action))
    grown, made = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory) / 1e3, len(bpy.data.actions) - before
    scenes.clear()
    theirs = baked()
    say("takes", "batch s", "import and bake s", "ratio", "growth MB", "of which keys MB")
    say(made, ours, theirs, theirs / ours, round(grown), round(keys * 72 / 1e6))
