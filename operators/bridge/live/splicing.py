"""Puts a base's own keys back wherever its live edits changed nothing, so that reduced or hand-made keys survive."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FCurve

from ..curves import actions, channels, keys, modifiers, splicing
from ..curves.channels import ChannelValues
from ..rigs.rigs import PlainRig, Reading

FLIPPED = 0.1  # a value that differs by this on an unchanged frame has wrapped, or changed its sign


@keys.read_once()
def restore_keys(rig: PlainRig, base: Sequence[FCurve], before: Reading, basis: ChannelValues) -> bool:
    """Puts the base's keys back on the unchanged frames, and tells whether any curve changed.

    `before` is what the base's curves give, and `basis` what was just keyed.
    """
    frames, own, theirs = before.frames, channels.by_path(actions.curves_of(rig.obj)), channels.by_path(base)
    # A base with a key on every frame has nothing more to give.
    written = {
        path
        for (path, index), old in theirs.items()
        if (path, index) in own and not keys.is_dense(old, points := keys.points(old), frames)
        if not np.array_equal(points, keys.points(own[path, index]))
    }
    changes = channels.differences(before.basis, basis, rig.key_sizes) if written else []
    for part, changed in enumerate(changes):
        for node, mask in zip(rig.nodes, changed.T, strict=True):
            if (path := node.path(prop := node.properties[part])) in written:
                places = [(path, index) for index in range(len(channels.AT_REST[prop]))]
                if all(place in own and place in theirs for place in places):
                    _restore([own[place] for place in places], [theirs[place] for place in places], frames, mask)
    return bool(written)


def _restore(curves: list[FCurve], bases: list[FCurve], frames: np.ndarray, changed: np.ndarray) -> None:
    """For the components of one property."""
    new, old = (np.array([keys.sample(curve, frames) for curve in group]) for group in (curves, bases))
    if np.abs(new - old)[:, ~changed].max(initial=0) < FLIPPED:
        for curve, base, values in zip(curves, bases, np.where(changed, new, old), strict=True):
            if modifiers.shaping(base) and not modifiers.shaping(curve):
                modifiers.copy(base, curve)
            keys.set_table(curve, keys.table_of(base))
            splicing.write(curve, frames, values, changed)
