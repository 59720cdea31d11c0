"""Renders the manual's strips of combined takes: python3 tools/blender.py tools/combining_pictures.py"""

from typing import Any

import numpy as np

from benchmarks import scenes
from benchmarks.scenes import actions, ops
from tools import render
from tools.pictures import FOLDER

CHARACTER = "m2m_human-female.glb"


def cast(*names: str) -> tuple[Any, list[str]]:
    """A character that plays the last of these takes, and the names of their actions."""
    scenes.clear()
    sources = [scenes.take(f"cmu/{name}.bvh") for name in names]
    rig = scenes.character(CHARACTER)
    ops.retarget(source=sources[-1].name)
    return rig, [actions.action_of(source).name for source in sources]


def spread(rig: Any, start: float, stop: float, turn: float = 80) -> render.Image:
    span = scenes.takes.take_span(rig)
    frames = span.start + np.linspace(start, stop, 8) * (len(span) - 1)
    return render.strip(rig, frames.round().astype(int).tolist(), turn=turn, cell=(160, 240))


def main() -> None:
    rig, (run, _) = cast("16_35", "16_16")
    rows = []
    for weight in (0.001, 0.5, 0.999):
        ops.blend(other=run, weight=weight)
        rows.append(spread(rig, 0.2, 0.55))
        ops.go_back()
    render.save(rows, FOLDER / "blend.jpg")

    rig, (jump, idle, _) = cast("16_05", "16_01", "16_16")
    ops.transition(other=jump)
    rows = [spread(rig, 0.45, 0.85)]
    ops.go_back()
    ops.match_pose(other=idle, frame=5, at="END")
    render.save([*rows, spread(rig, 0.72, 1)], FOLDER / "transition.jpg")

    rig, _ = cast("135_04")
    rows = [spread(rig, 0.15, 0.4, 0)]
    ops.mirror()
    render.save([*rows, spread(rig, 0.15, 0.4, 0)], FOLDER / "mirror.jpg")


if __name__ == "__main__":
    main()
