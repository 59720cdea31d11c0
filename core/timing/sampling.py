"""A take at any moments, in any order. Unlike `retime`, it costs only as much as the frames asked for."""

import numpy as np

from ..clip import Channel, Clip
from ..geometry.vectors import dot, unit


def _taps(frames: int, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(4, times) frames and weights of a Catmull-Rom spline, which goes straight on at the ends."""
    times = np.clip(times, 0, frames - 1)
    first = np.minimum(times.astype(int), max(frames - 2, 0))
    t = times - first
    weights = np.array([t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2, t * (t * (4 - 3 * t) + 1), t * t * (t - 1)]) / 2
    for outer, inner, at_end in ((0, (1, 2), first == 0), (3, (2, 1), first >= frames - 2)):
        weights[list(inner)] += np.array([[2], [-1]]) * weights[outer] * at_end
        weights[outer] *= ~at_end
    return (first + np.arange(-1, 3)[:, None]).clip(0, frames - 1), weights


def values_at(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Interpolates values (frames, ...) at any times, by a Catmull-Rom spline."""
    frames, weights = _taps(len(values), times)
    return np.einsum("kf,kf...->f...", weights, values[frames])


def clip_at(clip: Clip, times: np.ndarray) -> Clip:
    """Samples the bones and the other channels. Before the first frame and after the last, they hold."""
    nearest = np.round(times).astype(int).clip(0, len(clip) - 1)
    turns, offsets = clip.rotations[nearest], clip.offsets[nearest]
    between = np.flatnonzero(np.abs(times.clip(0, len(clip) - 1) - nearest) > 1e-6)
    near, total, moved = turns[between], np.zeros_like(turns[between]), np.zeros_like(offsets[between])
    for frames, weights in zip(*_taps(len(clip), times[between]), strict=True):
        tap = clip.rotations[frames]
        total += tap * (weights[:, None] * np.sign(dot(tap, near)))[..., None]
        moved += (clip.offsets[frames] - offsets[between]) * weights[:, None, None]
    turns[between], offsets[between] = unit(total), offsets[between] + moved
    scales = np.broadcast_to(clip.scales[0], offsets.shape) if clip.is_unscaled else values_at(clip.scales, times)
    channels = {
        key: Channel(values[nearest] if stepped else np.interp(times, np.arange(len(clip)), values), stepped)
        for key, (values, stepped) in clip.channels.items()
    }
    return Clip(clip.skeleton, clip.fps, turns, offsets, scales, clip.start, channels=channels)
