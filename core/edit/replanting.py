"""After an edit, plants again the contacts that it disturbed, and leaves the others exactly as they are."""

import numpy as np
from scipy import ndimage

from ..body import Body
from ..clip import Clip
from ..contacts import contact_mask
from ..feet.decks import carried_like, held_still
from ..feet.detection import continuous_spans
from ..feet.ground import estimate_ground
from ..feet.planting import plant_span
from ..feet.tracks import part_tracks
from ..frames.spans import runs
from ..geometry.vectors import length
from ..work import Work, stage
from .scope import Scope

DISTURBED = 2e-4  # metres on a person
MARGIN, EASING = 0.35, 0.15  # seconds


def replant(
    clip: Clip, body: Body, before: Clip | None = None, within: Scope | None = None, firm_hips: bool = False
) -> Work[tuple[Clip, int]]:
    """Plants and counts the contacts that have moved since `before` an edit. With no such clip, all have."""
    if (still := held_still(clip, body.anatomy)) is not clip:
        planted, count = yield from replant(still, body, before and held_still(before, body.anatomy), within, firm_hips)
        return carried_like(planted, clip), count
    disturbed, count = np.full(len(clip), before is None), len(clip.contacts)
    if before is not None:
        old, new = part_tracks(before, body), part_tracks(clip, body)
        moved = {part: length(new[part] - old[part]) > DISTURBED * body.size for part in new}
        count = sum(bool(moved[c.part][c.start : c.stop].any()) for c in clip.contacts if c.part in moved)
        disturbed = np.any(
            [mask & contact_mask(clip.contacts, len(clip), part) for part, mask in moved.items()], axis=0
        )
    if not count:
        return clip, 0
    near = ndimage.maximum_filter1d(disturbed, 2 * round(MARGIN * clip.fps) + 1)
    if within:
        near[: within.start] = near[within.stop :] = False
    ground, parts = estimate_ground(clip if before is None else before, body), []
    for first, last in continuous_spans(clip, body)[1]:
        for start, stop in ((first + a, first + b) for a, b in runs(near[first:last]) if b - a > 3):
            part, joined = clip.cut(start, stop), (start > first, stop < last)
            work = plant_span(part, body, ground.cut(start, stop), anchored=joined, firm_hips=firm_hips)
            planted = yield from stage(work, start / len(clip), stop / len(clip))
            easing = (
                min(EASING, within.easing / 3) if within and (start == within.start or stop == within.stop) else EASING
            )
            inner = Scope(1 if start > first else 0, len(part) - 1 if stop < last else len(part), easing=easing)
            parts.append(inner.applied(part, planted))
    return clip.patched(parts), count
