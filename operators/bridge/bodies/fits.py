"""The artist's settings on a rig, as `core` takes them."""

from typing import Any

import numpy as np

from ....core.adapt.point_pairs import PointPair
from ....core.adapt.settings import Corrections, Offsets, Settings, Travel
from ....core.errors import MotionError
from ..rigs.rigs import PlainRig


def corrections(obj: Any) -> Corrections:
    fit, pose = obj.motionwright.fit, {item.name: np.array(item.turn) for item in obj.motionwright.pose_corrections}
    return Corrections(pose, fit.heel_back, fit.ball_forward, fit.sole_down)


def settings(obj: Any, options: Any) -> Settings:
    fit, sides = obj.motionwright.fit, {"L": "left", "R": "right"}
    reaching = (
        f"{limb}.{side}" for limb in ("arm", "leg") for side in sides if getattr(fit, f"reach_{sides[side]}_{limb}")
    )
    offsets = Offsets(fit.arms_out, fit.legs_out, fit.lean, fit.head_up, fit.level_head)
    return Settings(
        Travel(options.travel),
        options.avoid_collisions,
        options.keep_touches,
        fit.margin,
        offsets,
        frozenset(reaching),
        options.planting,
    )


def point_pairs(source: PlainRig, target: PlainRig) -> list[PointPair]:
    def on(rig: PlainRig, name: str, point: Any, number: int) -> tuple[int, np.ndarray]:
        if name not in rig.hierarchy.index:
            raise MotionError(f'Point pair {number} names the bone "{name}", which "{rig.obj.name}" does not have')
        bone = rig.joint_of(name) or 0
        world = rig.home @ rig.hierarchy.rest[rig.hierarchy.index[name]] @ [*point, 1]
        return bone, rig.skeleton.rest.local(bone, world[:3])

    pairs = []
    for number, item in enumerate(target.obj.motionwright.pairs, start=1):
        theirs, ours = (
            on(source, item.source_bone, item.source_point, number),
            on(target, item.bone, item.point, number),
        )
        pairs.append(PointPair(theirs[0], ours[0], theirs[1], ours[1], item.weight))
    return pairs
