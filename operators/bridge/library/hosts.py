"""A rig that is to get motion from examples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....core.adapt.upright import turned_upright
from ....core.body import Body
from ....core.clip import Channel, Clip
from ....core.edit.travel import rooted_like
from ....core.geometry import rotations as rot
from ....core.geometry.vectors import UP
from ....core.library.performer import with_roots_of
from ....core.work import Work
from ..bodies.adapters import plain_rig
from ..curves import actions, channels
from ..takes import new_takes, other_takes
from ..takes.takes import Take
from . import results


@dataclass
class TargetRig:
    take: Take

    @classmethod
    def open(cls, obj: Any) -> Work["TargetRig"]:
        return cls((yield from new_takes.open_host(obj)))

    @property
    def body(self) -> Body:
        return self.take.known_body

    def as_posed(self) -> Work["TargetRig"]:
        """With one frame for a take: the pose that the rig has now."""
        take, plain = self.take, plain_rig(self.take.rig.obj)
        basis = channels.read(plain.nodes, (), np.zeros(1))
        basis.locations[:, plain.hierarchy.connected] = 0
        switches = {key: Channel(own.values[:1], own.stepped) for key, own in take.reading.clip.channels.items()}
        reading = yield from take.rig.showing(plain.reading_of(basis, take.clip.fps, 1, switches))
        return TargetRig(replace(take, reading=reading, clip=turned_upright(reading.clip, take.up)))

    def give(self, clip: Clip, name: str, instead_of: Any) -> Work[Any]:
        """Returns the new action, whose travel is on the bone that has it in the rig's own take."""
        clip = rooted_like(clip, self.take.clip, self.body, other_takes.rest_of(self.take))
        yield from new_takes.assign_new_action(self.take, clip, name, instead_of)
        return actions.action_of(self.take.rig.obj)

    def upright(self, points: Any) -> np.ndarray:
        return results.upright(self.take, np.array(points, float))

    def in_world(self, points: np.ndarray) -> np.ndarray:
        return rot.rotate(rot.between(UP, self.take.up), points)

    def shown(self, pose: Clip, frame: int) -> Clip:
        """As a preview needs it on a frame of the take: with any root where the take has it."""
        pose = with_roots_of(pose, self.take.clip.poses(slice(frame, frame + 1)), self.body)
        return turned_upright(pose, self.take.up, back=True)
