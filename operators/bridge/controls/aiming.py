"""From a change of the body to the channel values of the controls that make it."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ....core.geometry.kinematics import Pose
from ....core.skeleton import Skeleton
from ..rigs.hierarchy import Hierarchy
from ..rigs.matrices import compose, inverse
from .description import Control, Description
from .limb_planes import LimbPlanes
from .linkage import Linkage


class Aiming:
    """Places one set of controls. `placed` is their nodes, then those of the joints and twins that are no controls."""

    def __init__(
        self,
        obj: Object,
        hierarchy: Hierarchy,
        skeleton: Skeleton,
        description: Description,
        controls: Sequence[Control],
    ) -> None:
        follows = {control.bone: tuple(map(skeleton.index, control.follows)) for control in controls}
        for bone, joint in ({joint: joint for joint in description.joints} | description.twins).items():
            follows.setdefault(bone, (skeleton.index(joint),))
        limbs = sorted({joints for joints in follows.values() if len(joints) == 3})
        self.hierarchy, self.placed = hierarchy, [hierarchy.index[bone] for bone in follows]
        self.controls = self.placed[: len(controls)]
        self._planes = LimbPlanes(skeleton.rest, np.array(limbs, int).reshape(-1, 3))
        self._sources = [len(skeleton) + limbs.index(own) if own in limbs else own[0] for own in follows.values()]
        self._linkage = Linkage(obj, hierarchy, self.placed, hierarchy.parents[self.controls].tolist())

    def moves(self, old: Pose, new: Pose) -> np.ndarray:
        """Returns what takes each node along with the joints that it follows, in the world: (frames, placed, 4, 4)."""
        both = Pose(*map(np.stack, zip(old, new, strict=True)))
        then, now = np.concatenate([compose(*both[::-1], np.ones(3)), self._planes.frames(both)], axis=2)
        return (now @ inverse(then))[:, self._sources]

    def channels(self, places: np.ndarray, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the controls' locations and rotations for new `places` of the placed nodes, from a `shown` pose."""
        parents = self._linkage.moved(shown, places)
        return self.hierarchy.channels_for(self.controls, parents, places[:, : len(self.controls)])
