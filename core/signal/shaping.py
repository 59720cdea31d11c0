"""Wave shaping (Bruderlin and Williams 1995): each value goes through a curve.

-1 and 1 are a bone's furthest from its mean, either way.
"""

from collections.abc import Callable

import numpy as np

from ..clip import Clip
from .signals import Signals

Curve = Callable[[np.ndarray], np.ndarray]


def soft_limit(values: np.ndarray, limit: float) -> np.ndarray:
    """Rounds values off towards a limit. Those well within it stay as they are."""
    return values / (1 + (values / limit) ** 4) ** 0.25


PRESETS: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "SOFT_LIMIT": lambda x, amount: soft_limit(x, 1 - 0.9 * amount),
    "UPPER_LIMIT": lambda x, amount: np.where(x > 0, soft_limit(x, 1 - 0.9 * amount), x),
    "LOWER_LIMIT": lambda x, amount: np.where(x < 0, soft_limit(x, 1 - 0.9 * amount), x),
    "SNAP": lambda x, amount: np.tanh((0.01 + 4 * amount) * x) / np.tanh(0.01 + 4 * amount),
    "PEAKS": lambda x, amount: x + amount * (x**3 - x),
}


def shaped(clip: Clip, curve: Curve, bones: np.ndarray | None = None) -> Clip:
    """Sends each bone's swing through a curve.

    The curve acts along the line in which each bone mostly moves, so the result does not depend on bone rolls.
    That line points the way of its largest component. A body's travel and spin are left alone.
    """
    signals = Signals(clip, bones)
    values, spans = signals.unbroken()
    if not len(signals):
        return clip
    # An opening T-pose must not set the range.
    usual = np.concatenate([values[start:stop] for start, stop in spans if stop - start > 3] or [values])
    middle = usual.mean(axis=0)
    axes = np.linalg.eigh(np.einsum("fsi,fsj->sij", usual - middle, usual - middle))[1][..., -1]
    axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    reach = np.maximum(np.abs(((usual - middle) * axes).sum(axis=-1)).max(axis=0), 1e-12)
    shares = np.clip(((signals.values - middle) * axes).sum(axis=-1) / reach, -1, 1)
    change = (curve(shares) - shares) * reach * ~signals.roams
    return signals.rebuilt(signals.values + change[..., None] * axes)
