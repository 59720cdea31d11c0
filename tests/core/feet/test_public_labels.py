"""Contacts beside the touchdowns that come with the PFNN data (Holden, Komura and Saito, 2017)."""

import numpy as np
import pytest
import takes

from core.contacts import contact_mask
from core.feet.detection import detect_contacts
from core.frames.spans import runs
from tests import data

pytestmark = pytest.mark.quick

# The labels mostly come a few frames after the heel lands, and up to half a second after it in a stop.
NEAR, SAME_STEP = 15, 60  # frames at 120 a second; a stride takes about 90


def labels_of(name):
    """The right foot's touchdowns, and the left's."""
    rows = [line.split() for line in data.path(f"contacts/pfnn/{name}_footsteps.txt").read_text().splitlines()]
    return [np.array([int(row[column]) for row in rows if len(row) > column]) for column in range(2)]


def scores(masks, labels, within):
    """Recall and precision of the frames on which each foot comes down. A label is matched at most once."""
    matched = found = 0
    for down, own in zip(masks, labels, strict=True):
        # Steps before the first label and after the last are real, but were not labelled.
        starts = [start for start, _ in runs(down) if own[0] - within <= start <= own[-1] + within]
        found += len(starts)
        matched += len({np.abs(own - start).argmin() for start in starts if np.abs(own - start).min() <= within})
    return matched / sum(map(len, labels)), matched / max(found, 1)


@pytest.mark.parametrize("name", ["LocomotionFlat04_000", "LocomotionFlat09_000"])
def test_touchdowns_match_the_public_labels(name):
    clip, body = takes.real(f"contacts/pfnn/{name}.bvh", 3000)
    contacts, labels = detect_contacts(clip, body), labels_of(name)
    masks = [
        contact_mask(contacts, len(clip), f"heel.{side}") | contact_mask(contacts, len(clip), f"ball.{side}")
        for side in "RL"
    ]
    recall, precision = scores(masks, labels, SAME_STEP)
    assert recall > 0.95 and precision > 0.95
    recall, precision = scores(masks, labels, NEAR)
    assert recall > 0.8 and precision > 0.8

    # The labels have no lift-offs, but a foot is down just after its touchdown and in the air shortly before it.
    stance, swing = (
        np.concatenate([down[own + lag] for down, own in zip(masks, labels, strict=True)]) for lag in (6, -24)
    )
    assert stance.mean() > 0.95 and swing.mean() < 0.1


def test_masks_that_know_nothing_score_badly():
    labels, frames = labels_of("LocomotionFlat04_000"), np.arange(2428)
    for mask in (frames >= 0, frames < 0, frames % 20 < 10):
        assert min(scores([mask, mask], labels, SAME_STEP)) < 0.3
