"""A rig that gets new motion from the library: where that begins, and how it is keyed."""

from collections.abc import Callable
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
from ....core.graph.dubins import FloorPose
from ....core.graph.routes import spot_at
from ....core.library.performer import with_roots_of
from ....core.work import Work
from ..bodies.adapters import plain_rig
from ..curves import channels
from ..properties.access import played_action, scene_settings, take_record
from ..takes import new_takes, other_takes
from ..takes.takes import Take

Writer = Callable[[str], Action]  # keys a result into a new action of that name


def upright(host: Take, points: np.ndarray) -> np.ndarray:
    """Converts points of the world to the space of the host's clips."""
    return rot.rotate(rot.between(host.up, UP), points)


def spot_of(host: Take, frame: int) -> FloorPose:
    """Returns where the rig stands on a frame, and which way it faces."""
    return spot_at(host.clip, host.known_body, frame)


def _rooted(host: Take, clip: Clip, start: int) -> Clip:
    """With its travel on the bone that has it in the rig's own take."""
    return rooted_like(replace(clip, start=start), host.clip, host.known_body, other_takes.rest_of(host))


def keying(host: Take, clip: Clip, start: int) -> Work[Writer]:
    """Gets a clip ready to key from a frame on, and returns what writes it."""
    return new_takes.prepare_upright(host, _rooted(host, clip, start))


def set_aside(action: Action) -> None:
    """Has the file keep a new action that no rig plays, with nothing to go back to."""
    action.use_fake_user = True
    take_record(action).original, take_record(action).replaces = None, False


def preview(host: Take, clip: Clip, start: int) -> Work[None]:
    """Plays a clip on the rig, as a preview action.

    One preview replaces another, and Go Back leads to what the rig played before the first.
    """
    stored = scene_settings().graph
    yield from new_takes.assign_new_action(host, _rooted(host, clip, start), "Library Preview", stored.preview)
    stored.preview = played_action(host.rig.obj)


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
        yield from new_takes.assign_new_action(self.take, _rooted(self.take, clip, clip.start), name, instead_of)
        return played_action(self.take.rig.obj)

    def upright(self, points: ArrayLike) -> np.ndarray:
        """Converts points of the world to the space of its clips."""
        return upright(self.take, np.array(points, float))

    def in_world(self, points: np.ndarray) -> np.ndarray:
        """Converts points of its clips to the world."""
        return rot.rotate(rot.between(UP, self.take.up), points)

    def shown(self, pose: Clip, frame: int) -> Clip:
        """Returns a pose as a preview needs it on a frame of the take: with any root where the take has it."""
        pose = with_roots_of(pose, self.take.clip.poses(slice(frame, frame + 1)), self.body)
        return turned_upright(pose, self.take.up, back=True)
