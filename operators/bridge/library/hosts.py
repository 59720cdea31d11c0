"""A rig that is to get motion from examples."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Action, Object
from numpy.typing import ArrayLike

from ....core.adapt.upright import turned_upright
from ....core.body import Body
from ....core.clip import Channel, Clip
from ....core.edit.travel import rooted_like
from ....core.geometry import rotations as rot
from ....core.geometry.vectors import UP
from ....core.library.performer import with_roots_of
from ....core.work import Work
from ..bodies.adapters import plain_rig
from ..curves import channels
from ..properties.access import played_action
from ..takes import new_takes, other_takes
from ..takes.takes import Take
from . import results


@dataclass
class TargetRig:
    """A rig, with the take that it plays now."""

    take: Take

    @classmethod
    def open(cls, obj: Object) -> Work["TargetRig"]:
        """Reads a rig's take or, if it has none, its rest pose."""
        return cls((yield from new_takes.open_host(obj)))

    @property
    def body(self) -> Body:
        """Returns the rig's body."""
        return self.take.known_body

    def as_posed(self) -> Work["TargetRig"]:
        """Returns the rig with one frame for a take: the pose that it has now."""
        take, plain = self.take, plain_rig(self.take.rig.obj)
        basis = channels.read(plain.nodes, (), np.zeros(1))
        basis.locations[:, plain.hierarchy.connected] = 0
        switches = {key: Channel(own.values[:1], own.stepped) for key, own in take.reading.clip.channels.items()}
        reading = yield from take.rig.showing(plain.reading_of(basis, take.clip.fps, 1, switches))
        return TargetRig(replace(take, reading=reading, clip=turned_upright(reading.clip, take.up)))

    def give(self, clip: Clip, name: str, instead_of: Action | None) -> Work[Action]:
        """Keys a clip into a new action, and returns that. Its travel is on the bone that has it in the rig's take."""
        clip = rooted_like(clip, self.take.clip, self.body, other_takes.rest_of(self.take))
        yield from new_takes.give(self.take, clip, name, instead_of)
        return played_action(self.take.rig.obj)

    def upright(self, points: ArrayLike) -> np.ndarray:
        """Converts points of the world to the space of its clips."""
        return results.upright(self.take, np.array(points, float))

    def in_world(self, points: np.ndarray) -> np.ndarray:
        """Converts points of its clips to the world."""
        return rot.rotate(rot.between(UP, self.take.up), points)

    def shown(self, pose: Clip, frame: int) -> Clip:
        """Returns a pose as a preview needs it on a frame of the take: with any root where the take has it."""
        pose = with_roots_of(pose, self.take.clip.poses(slice(frame, frame + 1)), self.body)
        return turned_upright(pose, self.take.up, back=True)
