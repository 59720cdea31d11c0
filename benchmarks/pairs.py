"""A take from every humanoid folder on every humanoid character. Give a PNG's path to have the worst rendered."""

import sys
from pathlib import Path

import numpy as np
from bl_ext.user_default.motionwright.core.feet import checking
from bl_ext.user_default.motionwright.core.geometry.vectors import angle_between, unit
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge.bodies.characters import open_character
from bl_ext.user_default.motionwright.operators.bridge.scenes import Snapshot
from bl_ext.user_default.motionwright.operators.bridge.takes import takes
from bl_ext.user_default.motionwright.operators.bridge.takes.takes import Take
from bpy.types import Object

from benchmarks.measuring import print_row
from staging import render, scenes
from staging.scenes import DATA, ops

ANIMALS, FRAMES, WORST = ("dog_biped", "Dog.fbx", "Fox.glb", "m2m_fox-dog.glb"), 600, 6


def directions(take: Take) -> np.ndarray:
    """Returns the direction of each limb's two bones on each frame."""
    limbs = [limb.joints for limb in take.known_body.anatomy.limbs]
    return unit(np.diff(take.clip.pose.positions[:, limbs], axis=2))


def figures(source: Object, rig: Object) -> tuple[float, float, float, int]:
    """Returns slide and sinking in mm, degrees between the limbs, and pops that the source does not have."""
    ops.retarget(source=source.name)
    theirs, ours = (finish(takes.open_take(obj)) for obj in (source, rig))
    apart = np.degrees(angle_between(directions(theirs), directions(ours))).mean()
    old = np.array([-99, *(pop.frame for pop in checking.find_pops(theirs.clip, theirs.known_body))])
    pops = sum(
        np.abs(old - pop.frame).min() > 0.2 * ours.clip.fps for pop in checking.find_pops(ours.clip, ours.known_body)
    )
    slide, sinking = (
        checking.measure_slide(ours.clip, ours.known_body),
        checking.measure_sinking(ours.clip, ours.known_body),
    )
    return 1000 * slide.mean, 1000 * sinking.amount, float(apart), int(pops)


def stage(take: str, character: str) -> tuple[Object, Object]:
    """Imports a take and a character into an empty file."""
    scenes.clear()
    source = scenes.take(take, edit=lambda rows: rows[:FRAMES])
    return source, scenes.character(character)


def main() -> None:
    """Prints the percentiles and the worst pairs."""
    folders = [DATA / "cmu", *(path for path in sorted((DATA / "skeletons").iterdir()) if path.name not in ANIMALS)]
    characters = [path.name for path in sorted((DATA / "characters").iterdir()) if path.name not in ANIMALS]
    results = {}
    for take in (str(min(folder.glob("*.bvh")).relative_to(DATA)) for folder in folders):
        scenes.clear()
        source = scenes.take(take, edit=lambda rows: rows[:FRAMES])
        for character in characters:
            before = Snapshot()
            results[take, character] = figures(source, scenes.character(character))
            before.roll_back()
    table = np.array(list(results.values()))
    print_row(f"{len(results)} pairs", "", "slide mm", "sinking mm", "limbs deg", "new pops")
    for percentile in (50, 90):
        print_row(f"{percentile}th percentile", "", *map(float, np.percentile(table, percentile, axis=0)))
    worst = sorted(results, key=lambda pair: -np.max(np.divide(results[pair], (1, 10, 12, 3))))[:WORST]
    rows = []
    for pair in worst:
        print_row(*pair, *results[pair])
        source, rig = stage(*pair)
        ops.retarget(source=source.name)
        span = takes.take_span(source)
        floor = finish(open_character(rig)).body.floor
        if sys.argv[2:]:
            rows.append(render.strip(rig, span[len(span) // 9 :: len(span) // 7][:6], floor))
    if rows:
        render.save(rows, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
