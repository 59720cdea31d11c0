"""Plays a clip on another clock. Its contacts, markers and other channels follow."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..clip import Channel, Clip, Marker
from ..contacts import Contact, cut_contacts
from ..signal.jumps import Spans
from ..signal.signals import Signals
from .time_map import TimeMap

LOBES = 4


def retime(clip: Clip, time: TimeMap) -> Clip:
    """Resamples a clip by a time map, with a Lanczos kernel (Duchon 1979).

    Where the take speeds up, it is first filtered by as much, so that nothing aliases.
    """
    signals = Signals(clip)
    values, spans = signals.unbroken()
    weights, nearest = _weights(time, spans), np.round(time.old).astype(int)
    values = (weights @ values.reshape(len(clip), -1)).reshape(len(time), -1, 3) if len(signals) else values[nearest]
    # A weight that must stay between 0 and 1 must not ring.
    channels = {
        key: Channel(old[nearest] if stepped else (weights @ old).clip(old.min(), old.max()), stepped)
        for key, (old, stepped) in clip.channels.items()
    }
    markers = tuple(Marker(round(time.new(frame)), name) for frame, name in clip.markers)
    contacts = tuple(found for contact in clip.contacts if (found := _retimed(contact, time)))
    return replace(signals.rebuilt(values, nearest), contacts=contacts, markers=markers, channels=channels)


def retime_keeping_loop(clip: Clip, time: TimeMap) -> tuple[Clip, TimeMap]:
    """Retimes a clip, and returns the map used: a loop ends on its last pose, even if that falls between frames."""
    time = time.reaching(len(clip) - 1) if clip.cycle else time
    return retime(clip, time).closed_like(clip), time


def at_rate(clip: Clip, fps: float) -> Clip:
    """Resamples to another number of frames a second, at the same speed."""
    if abs(clip.fps / fps - 1) < 1e-6:
        return clip
    return replace(retime_keeping_loop(clip, TimeMap.steady(len(clip), clip.fps / fps))[0], fps=fps)


def delayed(clip: Clip, frames: int) -> Clip:
    """Delays the bones within the clip's own frames. An end pose is held, but a loop comes round again."""
    earlier = np.arange(len(clip)) - frames
    held = clip.poses(earlier.clip(0, len(clip) - 1))
    if clip.cycle is None:
        return held
    # Travel cannot come round.
    comes_round = ~np.isin(np.arange(len(clip.skeleton)), clip.cycle.travellers)[:, None]
    wrapped = clip.poses(earlier % (len(clip) - 1))
    turns = np.where(comes_round, wrapped.rotations, held.rotations)
    return replace(wrapped, rotations=turns, offsets=np.where(comes_round, wrapped.offsets, held.offsets))


def reverse(clip: Clip, start: int = 0, stop: int | None = None) -> Clip:
    """Puts the frames from `start` up to `stop` in the opposite order."""
    stop, order = stop or len(clip), np.arange(len(clip))
    order[start:stop] = order[start:stop][::-1]
    inside = [replace(c, start=stop - c.stop, stop=stop - c.start) for c in cut_contacts(clip.contacts, start, stop)]
    later = [contact.shifted(stop) for contact in cut_contacts(clip.contacts, stop, len(clip))]
    earlier = cut_contacts(clip.contacts, 0, start) if start else ()
    return replace(
        clip.poses(order),
        start=clip.start,
        contacts=(*earlier, *sorted(inside, key=lambda contact: contact.start), *(later if stop < len(clip) else ())),
        markers=tuple(Marker(start + stop - 1 - f if start <= f < stop else f, name) for f, name in clip.markers),
        channels={key: Channel(values[order], stepped) for key, (values, stepped) in clip.channels.items()},
    )


def _retimed(contact: Contact, time: TimeMap) -> Contact | None:
    start, stop = np.searchsorted(time.old, [contact.start - 0.5, contact.stop - 0.5]).tolist()
    return replace(contact, start=start, stop=stop) if start < stop else None


def _weights(time: TimeMap, spans: Spans) -> sparse.csr_array:
    """(new frames, old frames): a Lanczos kernel, widened by the local speed, that stays within each span."""
    edges = np.array(spans)[np.searchsorted([stop for _, stop in spans], np.round(time.old), "right")]
    first, last = edges[:, 0], edges[:, 1] - 1
    times = time.old.clip(first, last)
    # Narrowing the kernel towards an end keeps the first and last pose, so that loops still close.
    widths = np.clip(np.minimum(times - first, last - times), 1, np.maximum(time.speeds, 1))
    counts = 2 * np.ceil(LOBES * widths).astype(int)
    rows = np.repeat(np.arange(len(time)), counts)
    columns = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts // 2 - 1 - times.astype(int), counts)
    lags = columns - times[rows]
    taps = np.sinc(lags / widths[rows]) * np.sinc((lags / (LOBES * widths[rows])).clip(-1, 1)) / widths[rows]
    # Lanczos alone bends a steady movement a little; tilting the kernel puts that right.
    moments = [np.bincount(rows, np.abs(taps) * lags**power) for power in range(3)]
    missing, drift = 1 - np.bincount(rows, taps), -np.bincount(rows, taps * lags)
    spread = np.maximum(moments[0] * moments[2] - moments[1] ** 2, 1e-12)
    tilt = (drift * moments[0] - missing * moments[1]) / spread
    taps += np.abs(taps) * (((missing - tilt * moments[1]) / moments[0])[rows] + tilt[rows] * lags)
    # Beyond an end, a value is the end's, twice, less that of its mirror image.
    ends = columns.clip(first[rows], last[rows])
    mirrored = (2 * ends - columns).clip(first[rows], last[rows])
    entries = np.r_[2 * taps, -taps], (np.r_[rows, rows], np.r_[ends, mirrored])
    return sparse.csr_array(entries, shape=(len(time), spans[-1][1]))
