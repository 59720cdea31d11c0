"""Motion warping (Witkin and Popović 1995): a displacement map, keyed on a few frames, on top of a take.

The take keeps all its detail. See also Bruderlin and Williams (1995).
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

from ..clip import Clip
from ..geometry import rotations as rot


def displacement(clip: Clip, other: Clip) -> np.ndarray:
    """Subtracts a clip from another: (frames, bones, 9) of turn and shift in the parent's space, and of scale."""
    turns = rot.log(rot.change(clip.rotations, other.rotations))
    return np.concatenate([turns, other.offsets - clip.offsets, other.scales - clip.scales], axis=-1)


def displaced(clip: Clip, change: np.ndarray) -> Clip:
    """Adds a `displacement` to a clip."""
    turns = rot.multiply(rot.exp(change[..., :3]), clip.rotations)
    return replace(clip, rotations=turns, offsets=clip.offsets + change[..., 3:6], scales=clip.scales + change[..., 6:])


@dataclass(frozen=True, eq=False)
class WarpKey:
    """A displacement (bones, 9) on one frame. A zero key, which pins the take as it is, has none."""

    frame: int
    change: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Warp:
    """A displacement map that interpolates its keys.

    The change dies away `spread` frames from the nearest key. With no spread, the outer keys hold for good.
    """

    keys: Sequence[WarpKey]
    spread: float = 0.0
    is_cubic: bool = True

    def at(self, frames: np.ndarray, bones: int) -> np.ndarray:
        """Evaluates the map: (frames, bones, 9)."""
        zero = np.zeros((bones, 9))
        keys = {float(key.frame): zero if key.change is None else key.change for key in self.keys}
        if self.spread > 0:
            edges = [-np.inf, *sorted(keys), np.inf]
            for before, after in itertools.pairwise(edges):
                if after - before > 2 * self.spread:
                    keys |= {time: zero for time in (before + self.spread, after - self.spread) if np.isfinite(time)}
        result, times = np.zeros((len(frames), bones * 9)), np.array(sorted(keys))
        values = np.array([keys[time].ravel() for time in times]).reshape(len(times), bones * 9)
        used = values.any(axis=0)
        if len(times) == 1:
            result[:] = values
        elif used.any():
            values, inside = values[:, used], frames.clip(times[0], times[-1])
            if self.is_cubic:
                # Monotone slopes never overshoot a key, and level ends join the take without a kink.
                slopes = PchipInterpolator(times, values).derivative()(times)
                slopes[[0, -1]] = 0
                result[:, used] = CubicHermiteSpline(times, values, slopes)(inside)
            else:
                result[:, used] = np.column_stack([np.interp(inside, times, column) for column in values.T])
        return np.where(np.abs(result) < 1e-14, 0, result).reshape(len(frames), bones, 9)

    def applied(self, clip: Clip, influence: float = 1.0) -> Clip:
        """Adds a share of the map to a clip."""
        return displaced(clip, influence * self.at(np.arange(len(clip)), len(clip.skeleton)))
