"""A character's volumes and sole points as lines that its bones carry, for the viewport to draw."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ....core.work import Work
from .. import cache

if TYPE_CHECKING:
    from ....core.body import Body


@dataclass
class Outline:
    """For each bone's name, the ends of its lines, (2n, 3), in the space of its pose bone."""

    body: "Body"
    sizes: Any
    volumes: dict[str, Any] = field(default_factory=dict)
    soles: dict[str, Any] = field(default_factory=dict)

    def redraw(self, obj: Any) -> None:
        import numpy as np

        from ....core.adapt.bodies import build_body
        from ....core.adapt.volumes import CollisionProxies
        from ....core.geometry import rotations as rot
        from ..bodies import fits

        body = build_body(self.body.skeleton, self.body.anatomy, self.body.skin, None, fits.corrections(obj))
        names, self.volumes = body.skeleton.names, {}
        for volume in () if body.is_quadruped else CollisionProxies(body).volumes.values():
            rings = volume.loft.outline()
            rings += volume.loft.nearest(rings)[1] * [1, 1, 0] * obj.motionwright.fit.margin * body.size
            lines = [
                np.stack(ends, axis=2).reshape(-1, 3)
                for ends in ((rings, np.roll(rings, 1, axis=1)), (rings[1:, ::4], rings[:-1, ::4]))
            ]
            local = rot.unrotate(body.reference_pose.rotations[volume.bone], np.vstack(lines)) / self.sizes[volume.bone]
            self.volumes[names[volume.bone]] = np.vstack(
                [self.volumes.get(names[volume.bone], np.zeros((0, 3))), local]
            )
        for foot in body.feet:
            star = (
                rot.unrotate(body.reference_pose.rotations[foot.limb.end], np.kron(np.eye(3), [[1], [-1]]))
                * 0.03
                * body.size
            )
            ball = foot.ball + star[5] / (0.03 * body.size) * foot.ball_height
            self.soles[names[foot.limb.end]] = (
                np.vstack([foot.heel, ball, foot.heel + star, ball + star]) / self.sizes[foot.limb.end]
            )


SHOWN: dict[str, Outline] = cache.kept({})


def show(obj: Any) -> Work[None]:
    from ..bodies.characters import open_character

    character = yield from open_character(obj)
    outline = Outline(character.body, character.rig.sizes)
    outline.redraw(obj)
    SHOWN[obj.name] = outline
