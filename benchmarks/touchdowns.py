"""Detected touchdowns beside the public labels of the PFNN data set."""

import numpy as np
from bl_ext.user_default.motionwright.core.feet.detection import with_contacts
from bl_ext.user_default.motionwright.core.feet.footprints import Footing
from bl_ext.user_default.motionwright.core.frames.spans import runs
from bl_ext.user_default.motionwright.core.work import finish
from bl_ext.user_default.motionwright.operators.bridge.properties.access import (
    active_object,
)
from bl_ext.user_default.motionwright.operators.bridge.takes import takes

from benchmarks.measuring import print_row
from staging import scenes
from staging.scenes import DATA, ops

if __name__ == "__main__":
    print_row("take", "labels", "found within 0.1 s", "extra", "median ms early", "90th percentile ms off")
    for path in sorted((DATA / "contacts" / "pfnn").glob("*.bvh")):
        scenes.clear()
        ops.import_take(filepath=str(path))
        take = finish(takes.open_take(active_object()))
        clip, lines = (
            with_contacts(take.clip, take.known_body),
            path.with_name(f"{path.stem}_footsteps.txt").read_text(),
        )
        early, extra = list[float](), 0
        # Each line is a right touchdown, then a left one.
        for column, foot in enumerate(take.known_body.feet[::-1]):
            down = Footing.of(clip, foot).down
            starts = np.array([start for start, _ in runs(down)])
            labels = np.array([int(line.split()[column]) for line in lines.splitlines() if len(line.split()) > column])
            nearest = np.abs(labels[:, None] - starts).argmin(axis=1)
            early += ((labels - starts[nearest]) / clip.fps).tolist()
            extra += int(np.ptp(nearest)) + 1 - len(set(nearest))
        off = 1000 * np.abs(early)
        print_row(
            path.stem,
            len(early),
            int((off <= 100).sum()),
            extra,
            1000 * float(np.median(early)),
            float(np.percentile(off, 90)),
        )
