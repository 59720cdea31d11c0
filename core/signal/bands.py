"""Splits a motion into octaves, so that each can be exaggerated or calmed (Bruderlin and Williams 1995)."""

from collections.abc import Sequence

import numpy as np

from ..clip import Clip
from .convolution import b_spline
from .filters import smoothed
from .signals import Signals

# In Hz. The first band lies below the first edge, and the last above the last.
EDGES = (0.5, 1, 2, 4, 8, 16)


class Bands:
    """A clip's octaves. The split is made once, so that trying gains on one frame costs next to nothing."""

    def __init__(self, clip: Clip, bones: np.ndarray | None = None) -> None:
        self.clip, self.signals = clip, Signals(clip, bones)
        values = self.signals.values
        if len(self.signals):
            levels = smoothed(self.signals, [b_spline(edge / clip.fps) for edge in EDGES])
            # Travel and spin are no sway about a mean, and keep their size.
            rest = np.where(self.signals.roams[:, None], levels[0], values.mean(axis=0))
            self.bands = np.diff([rest, *levels, self.signals.unbroken()[0]], axis=0).astype(np.float32)

    def mixed(self, gains: Sequence[float], frames: slice = slice(None)) -> Clip:
        """Sums the bands, each times its gain, on some frames or all."""
        extra = np.array(gains, float) - 1
        if not (extra.any() and len(self.signals)):
            return self.clip if frames == slice(None) else self.clip.poses(frames)
        values = self.signals.values[frames] + np.tensordot(extra, self.bands[:, frames], axes=1)
        if frames == slice(None):
            return self.signals.rebuilt(values).closed_like(self.clip)
        return self.signals.rebuilt(values, np.arange(len(self.clip))[frames])
