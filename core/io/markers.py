"""Makes takes from labelled markers: one for each person, with the artist's own names for unknown labels."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import MotionError
from ..fit.landmarks import landmarks_of
from ..wording import first_few
from ..work import Work, stage
from .arrays import read_bytes
from .file_take import FileTake, ReadOptions
from .points import Points, fitted_take

NAMES_FILE = "marker_names.txt"
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
FEWEST_LANDMARKS = 6  # the hips, knees and ankles; a subject with fewer is a prop
MOST_LABELS, MOST_LISTED, LONGEST_LABEL = 4000, 80, 64


class Markers(NamedTuple):
    """Holds a file's `places` (frames, markers, 3), NaN in the gaps. `unit` is the file's own word for it."""

    places: np.ndarray
    labels: Sequence[str]
    rate: float
    unit: str


def marker_takes(markers: Markers, path: Path, up: str, options: ReadOptions) -> Work[list[FileTake]]:
    """Fits a skeleton to each person in the file at `path`, whose format usually has this `up` axis."""
    if len(markers.labels) > MOST_LABELS:
        raise MotionError(f"it has {len(markers.labels):,} markers, and the limit is {MOST_LABELS:,}")
    names, subjects = _own_names(path.with_name(NAMES_FILE)), defaultdict(list)
    for column, label in enumerate(markers.labels):
        subjects[label.rpartition(":")[0]].append(column)
    found = {}
    for subject, columns in subjects.items():
        labels = [markers.labels[column].rpartition(":")[2][:LONGEST_LABEL] for column in columns]
        landmarks = landmarks_of([names.get(label, label) for label in labels])
        unit = UNITS.get(markers.unit.strip().lower())
        found[subject] = Points(markers.places[:, columns], labels, landmarks, markers.rate, unit, up)
    if not found:
        raise MotionError("it has no markers")
    people = [subject for subject, points in found.items() if len(set(points.landmarks) - {None}) >= FEWEST_LANDMARKS]
    people = people or [max(found, key=lambda subject: len(found[subject].labels))]
    takes = []
    for number, subject in enumerate(people):
        work = fitted_take(found[subject], options, subject if len(people) > 1 else "", _advice(found[subject]))
        takes.append((yield from stage(work, number / len(people), (number + 1) / len(people))))
    return takes


def _advice(points: Points) -> str:
    unknown = [label for label, landmark in zip(points.labels, points.landmarks, strict=True) if landmark is None]
    if not unknown:
        return ""
    return (
        f'. To name them, put a file "{NAMES_FILE}" beside it, with a line such as "{unknown[0]} = LKNE" for each of '
        f"LASI, RASI, SACR, LKNE, RKNE, LANK and RANK. These labels are unknown: {first_few(unknown, MOST_LISTED)}"
    )


def _own_names(path: Path) -> dict[str, str]:
    """The known label that the artist has given to each of the file's own."""
    names = dict[str, str]()
    lines = read_bytes(path).decode("utf-8-sig", "replace").splitlines() if path.is_file() else []
    for number, line in enumerate(lines, start=1):
        own, equals, known = (part.strip() for part in line.rpartition("="))
        if not line.strip() or line.lstrip().startswith("#") or (equals and not known):
            continue
        if not own or landmarks_of([known]) == [None]:
            raise MotionError(f'line {number} of "{NAMES_FILE}" should be a label, "=" and a known label such as LKNE')
        names[own] = known
    return names
