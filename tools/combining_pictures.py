"""Renders the manual's strips of combined takes: python3 tools/blender.py tools/combining_pictures.py"""

import numpy as np
from bl_ext.user_default.motionwright.operators.bridge.takes import takes
from bpy.types import Object

from staging import render, scenes
from staging.scenes import ops

CHARACTER = "m2m_human-female.glb"


def staged(*names: str) -> tuple[Object, list[str]]:
    """Returns a character that plays the last of these takes, and the names of their actions."""
    scenes.clear()
    sources = [scenes.take(f"cmu/{name}.bvh") for name in names]
    rig = scenes.character(CHARACTER)
    ops.retarget(source=sources[-1].name)
    return rig, [scenes.action(source).name for source in sources]


def spread(rig: Object, start: float, stop: float, turn: float = 80) -> render.Image:
    """Renders eight frames between two shares of the take's length."""
    span = takes.take_span(rig)
    frames = span.start + np.linspace(start, stop, 8) * (len(span) - 1)
    return render.strip(rig, frames.round().astype(int).tolist(), turn=turn, cell=(160, 240))


def main() -> None:
    """Saves the strips of a blend, a transition and a mirror image."""
    rig, (run, _) = staged("16_35", "16_16")
    rows = []
    for weight in (0.001, 0.5, 0.999):
        ops.blend(other=run, weight=weight)
        rows.append(spread(rig, 0.2, 0.55))
        ops.go_back()
    render.save(rows, render.IMAGES / "blend.jpg")

    rig, (jump, idle, _) = staged("16_05", "16_01", "16_16")
    ops.transition(other=jump)
    rows = [spread(rig, 0.45, 0.85)]
    ops.go_back()
    ops.match_pose(other=idle, frame=5, at="END")
    render.save([*rows, spread(rig, 0.72, 1)], render.IMAGES / "transition.jpg")

    rig, _ = staged("135_04")
    rows = [spread(rig, 0.15, 0.4, 0)]
    ops.mirror()
    render.save([*rows, spread(rig, 0.15, 0.4, 0)], render.IMAGES / "mirror.jpg")


if __name__ == "__main__":
    main()
