"""An hour in one take: find every front kick, build a family of them, and hit three targets."""

import resource
from collections import Counter
from functools import partial

import numpy as np
from bl_ext.user_default.motionwright.core.frames.spans import runs
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    current_scene,
    scene_settings,
    take_record,
)
from bl_ext.user_default.motionwright.operators.bridge.takes import takes
from bpy.types import Object

from benchmarks.measuring import print_row, seconds
from staging import scenes
from staging.scenes import ops

KICKS, FRAMES = "135_04", 108_000  # at 30 frames a second


def capture() -> tuple[Object, list[str]]:
    """Joins all CMU takes on one skeleton, over and over at other speeds. Returns the rig, and each frame's take."""
    tables = {}
    for path in sorted((scenes.DATA / "cmu").glob("*.bvh")):
        tables[path.stem] = np.loadtxt(path.read_text().partition("Frame Time:")[2].splitlines()[2:])
    parts, names, chance = [], [""], np.random.default_rng(0)
    while len(names) < FRAMES:
        for name, table in tables.items():
            parts.append(table[np.arange(0, len(table) - 1, chance.uniform(3.3, 4.8)).round().astype(int)])
            names += [name] * len(parts[-1])
    scenes.clear()
    rig = scenes.take(f"cmu/{KICKS}.bvh", edit=lambda _rows: np.vstack(parts)[:FRAMES])
    current_scene().render.fps = take_record(scenes.action(rig)).rate = 30
    return rig, names[: FRAMES + 1]


def main() -> None:
    """Prints the time and the result of each step."""
    rig, names = capture()
    kicks = [range(*span) for span in runs(np.array(names) == KICKS)]
    clip = finish(takes.open_motion(rig, kicks[0])).clip
    foot = clip.pose.positions[:, clip.skeleton.index("RightFoot"), 2]
    apex = kicks[0].start + int(foot.argmax())
    each = int(np.diff((foot > 0.7 * foot.max()).astype(int)).clip(0).sum())
    search = partial(ops.find_similar, frame_start=apex - 22, frame_end=apex + 22)
    print_row("first search s", seconds(search), "next s", seconds(search))
    settings = scene_settings()
    found = Counter(names[(match.frame_start + match.frame_end) // 2] for match in settings.matches)
    print_row("front kicks with that foot", each * len(kicks), "matches by take", dict(found))

    rig = scenes.character("m2m_human-female.glb")
    print_row("family s", seconds(partial(ops.build_family, parameter="FOOT")))
    middle = np.array(settings.families.built[0].target)
    for offset in ((0, 0, 0), (0.03, 0, -0.03), (-0.02, 0, 0.02)):
        time = seconds(partial(ops.apply_family, target=middle + offset))
        current_scene().frame_set(scenes.action(rig).pose_markers[0].frame)
        miss = np.linalg.norm(np.array(rig.matrix_world @ scenes.pose_bones(rig)["foot_r"].head) - middle - offset)
        print_row("target s", time, "miss mm", 1000 * float(miss))
    print_row("peak GB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


if __name__ == "__main__":
    main()
