"""Poses a rig frame by frame while it is steered. No key is written, and it ends up as it was."""

import numpy as np

from ....core.adapt.upright import turned_upright
from ....core.clip import Clip
from ....core.work import finish
from ..bodies import characters
from ..curves import channels
from ..takes.takes import Take
from ..viewport.previews import Preview


class LivePoser:
    """Shows poses on a rig, in place of its take."""

    def __init__(self, host: Take) -> None:
        self.host, self._pose = host, host.clip.cut(0, 1)
        rest = finish(characters.at_rest(host.rig, self._pose))
        self._before = channels.read(host.rig.nodes, (), np.zeros(1))
        self._preview = Preview("steer", Take(host.rig, rest, rest.clip, host.upright), lambda _frame: self._pose)
        # Bones that the rig's own take has moved must go back to rest too.
        self._preview.posed = frozenset(host.rig.keyable)
        self._preview.show(0, as_keyed=True)
        self._preview.posed = frozenset()

    def show(self, pose: Clip) -> None:
        """Shows one upright frame."""
        self._pose = turned_upright(pose, self.host.up, back=True)
        self._preview.show(0)

    def let_go(self) -> None:
        """Puts the rig back as it was."""
        channels.show(self.host.rig.nodes, self._before, sorted({*self.host.rig.keyable, *self._preview.posed}))
