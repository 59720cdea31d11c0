"""The weights of the blend list, which the artist may key like any property of the scene."""

from typing import TYPE_CHECKING, Any

from ..curves import actions

if TYPE_CHECKING:
    import numpy as np


def _curve(item: Any) -> Any | None:
    path = item.path_from_id("weight")
    return next((curve for curve in actions.curves_of(item.id_data) if curve.data_path == path), None)


def weights_of(items: list[Any], frames: "np.ndarray") -> "np.ndarray":
    """(items, frames) if any is keyed, else (items, 1)."""
    import numpy as np

    from ..curves import keys

    curves = [curve if (curve := _curve(item)) and actions.plays(curve) else None for item in items]
    rows = [keys.sample(c, frames) if c else np.array([item.weight]) for item, c in zip(items, curves, strict=True)]
    return np.array(np.broadcast_arrays(*rows), float)


def drop_keys(items: Any, index: int) -> None:
    """Before an item is removed. Curves name items by their place in the list, so later ones must move up."""
    curves = [_curve(item) for item in items]
    if own := curves[index]:
        actions.curve_store(items[index].id_data).fcurves.remove(own)
    for item, curve in zip(items[index:], curves[index + 1 :], strict=False):
        if curve:
            curve.data_path = item.path_from_id("weight")
