"""A take from every humanoid folder on every humanoid character. Give a PNG's path to have the worst rendered."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import scenes
from benchmarks.scenes import DATA, finish, module, ops, say
from tools import render

ANIMALS, FRAMES, WORST = ("dog_biped", "Dog.fbx", "Fox.glb"), 600, 6
checking = module("core.feet.checking")


def directions(take: Any) -> np.ndarray:
    limbs = [limb.joints for limb in take.body.anatomy.limbs]
    return module("core.geometry.vectors").unit(np.diff(take.clip.pose.positions[:, limbs], axis=2))


def figures(source: Any, rig: Any) -> tuple[float, float, float, int]:
    """Slide and sinking in mm, degrees between the limbs, and pops that the source does not have."""
    ops.retarget(source=source.name)
    theirs, ours = (finish(scenes.takes.open_take(obj)) for obj in (source, rig))
    apart = np.degrees(module("core.geometry.vectors").angle_between(directions(theirs), directions(ours))).mean()
    old = np.array([-99, *(pop.frame for pop in checking.find_pops(theirs.clip, theirs.body))])
    pops = sum(np.abs(old - pop.frame).min() > 0.2 * ours.clip.fps for pop in checking.find_pops(ours.clip, ours.body))
    slide, sinking = checking.measure_slide(ours.clip, ours.body), checking.measure_sinking(ours.clip, ours.body)
    return 1000 * slide.mean, 1000 * sinking.amount, float(apart), int(pops)


def stage(take: str, character: str) -> tuple[Any, Any]:
    scenes.clear()
    source = scenes.take(take, edit=lambda rows: rows[:FRAMES])
    return source, scenes.character(character)


def main() -> None:
    folders = [DATA / "cmu", *(path for path in sorted((DATA / "skeletons").iterdir()) if path.name not in ANIMALS)]
    characters = [path.name for path in sorted((DATA / "characters").iterdir()) if path.name not in ANIMALS]
    results = {}
    for take in (str(min(folder.glob("*.bvh")).relative_to(DATA)) for folder in folders):
        scenes.clear()
        source = scenes.take(take, edit=lambda rows: rows[:FRAMES])
        for character in characters:
            before = module("operators.bridge.scenes").Snapshot()
            results[take, character] = figures(source, scenes.character(character))
            before.roll_back()
    table = np.array(list(results.values()))
    say(f"{len(results)} pairs", "", "slide mm", "sinking mm", "limbs deg", "new pops")
    for percentile in (50, 90):
        say(f"{percentile}th percentile", "", *map(float, np.percentile(table, percentile, axis=0)))
    worst = sorted(results, key=lambda pair: -np.max(np.divide(results[pair], (1, 10, 12, 3))))[:WORST]
    rows = []
    for pair in worst:
        say(*pair, *results[pair])
        source, rig = stage(*pair)
        ops.retarget(source=source.name)
        span = scenes.takes.take_span(source)
        floor = finish(module("operators.bridge.bodies.characters").open_character(rig)).body.floor
        rows += [render.strip(rig, span[len(span) // 9 :: len(span) // 7][:6], floor)] if sys.argv[2:] else []
    if rows:
        render.save(rows, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
