"""Takes a span out of a clip and closes the gap."""

from dataclasses import replace

import numpy as np

from ..body import Body
from ..clip import Channel, Clip, Marker
from ..contacts import Contact, contact_mask
from ..errors import MotionError
from ..frames.spans import ease, runs
from .placing import Placing
from .seams import PACE_REACH
from .warping import displaced, displacement

LETTING_GO = 0.08  # seconds either side of the seam that a foot gets to change its state


def remove_span(clip: Clip, body: Body | None, start: int, stop: int, seconds: float = 0.3) -> tuple[Clip, Clip]:
    """Takes a span out. Returns the joined clip, and the same before its seam was smoothed over `seconds` either way.

    What follows the span is moved along the floor, and turned, to go on from where the span began.
    """
    if start < 2 or stop > len(clip) - 2:
        raise MotionError("At least 2 frames must be left on each side of the span. To cut off an end, use Trim")
    placing, frames = Placing(clip, body), np.arange(len(clip))
    turn = placing.headings[start] - placing.headings[stop]
    moved = placing.moved(stop, placing.places[start], turn if body else 0.0, frames >= stop)
    kept = np.r_[0:start, stop : len(clip)]
    joined = replace(
        moved.poses(kept),
        start=clip.start,
        contacts=_joined_contacts(clip, kept, start),
        markers=tuple(
            Marker(f if f < start else f - (stop - start), name) for f, name in clip.markers if not start <= f < stop
        ),
        channels={key: Channel(values[kept], stepped) for key, (values, stepped) in clip.channels.items()},
    )
    # Each side goes half way to meet the other's pose and pace.
    reach = max(1, min(round(PACE_REACH * clip.fps), start, len(clip) - 1 - stop))
    gap = displacement(clip.poses(slice(start, start + 1)), moved.poses(slice(stop, stop + 1)))[0]
    before = displacement(clip.poses(slice(start - reach, start - reach + 1)), clip.poses(slice(start, start + 1)))[0]
    after = displacement(moved.poses(slice(stop, stop + 1)), moved.poses(slice(stop + reach, stop + reach + 1)))[0]
    lags = (np.arange(len(joined)) - start)[:, None, None]
    fade = 1 - ease(np.abs(lags) / max(seconds * clip.fps, 1))
    change = np.where(lags < 0, 0.5, -0.5) * fade * (gap + lags * fade * (after - before) / reach)
    return displaced(joined, change), joined


def _joined_contacts(clip: Clip, kept: np.ndarray, seam: int) -> tuple[Contact, ...]:
    """A contact on both sides of the seam becomes one. One that ends there lets go early, to give the foot time."""
    found, reach = [], round(LETTING_GO * clip.fps)
    for part, kind in dict.fromkeys((contact.part, contact.kind) for contact in clip.contacts):
        down = contact_mask(clip.contacts, len(clip), part)[kept]
        mask = contact_mask(clip.contacts, len(clip), part, kind)[kept]
        if down[seam - 1] != down[seam]:
            mask[max(seam - reach, 0) : seam + reach] = False
        found += [Contact(start, stop, part, kind) for start, stop in runs(mask)]
    return tuple(sorted(found, key=lambda contact: (contact.start, contact.part)))
