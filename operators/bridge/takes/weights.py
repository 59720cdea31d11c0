"""The weights of the blend list, which the artist may key like any property of the scene."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from bpy.types import ID, FCurve

from ..curves import actions

if TYPE_CHECKING:
    import numpy as np

    from ..properties.blending import BlendItem


def _curve(item: "BlendItem") -> FCurve | None:
    path = item.path_from_id("weight")
    return next((curve for curve in actions.curves_of(cast(ID, item.id_data)) if curve.data_path == path), None)


def weights_of(items: Sequence["BlendItem"], frames: "np.ndarray") -> "np.ndarray":
    """Samples the weights: (items, frames) if any is keyed, else (items, 1)."""
    import numpy as np

    from ..curves import keys

    curves = [curve if (curve := _curve(item)) and actions.plays(curve) else None for item in items]
    rows = [keys.sample(c, frames) if c else np.array([item.weight]) for item, c in zip(items, curves, strict=True)]
    return np.array(np.broadcast_arrays(*rows), float)


def drop_keys(items: Sequence["BlendItem"], index: int) -> None:
    """Drops the keys of an item that is about to go. Curves name items by their place, so later ones move up."""
    curves = [_curve(item) for item in items]
    if own := curves[index]:
        actions.curve_store(cast(ID, items[index].id_data)).fcurves.remove(own)
    for item, curve in zip(items[index:], curves[index + 1 :], strict=False):
        if curve:
            curve.data_path = item.path_from_id("weight")
