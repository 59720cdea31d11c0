"""Detected touchdowns beside the public labels of the PFNN data set."""

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.scenes import DATA, finish, module, say

if __name__ == "__main__":
    say("take", "labels", "found within 0.1 s", "extra", "median ms early", "90th percentile ms off")
    for path in sorted((DATA / "contacts" / "pfnn").glob("*.bvh")):
        scenes.clear()
        scenes.ops.import_take(filepath=str(path))
        take = finish(scenes.takes.open_take(bpy.context.object))
        clip, lines = (
            module("core.feet.detection").with_contacts(take.clip, take.body),
            path.with_name(f"{path.stem}_footsteps.txt").read_text(),
        )
        early, extra = list[float](), 0
        # Each line is a right touchdown, then a left one.
        for column, foot in enumerate(take.body.feet[::-1]):
            down = module("core.feet.footprints").Footing.of(clip, foot).down
            starts = np.array([start for start, _ in module("core.frames.spans").runs(down)])
            labels = np.array([int(line.split()[column]) for line in lines.splitlines() if len(line.split()) > column])
            nearest = np.abs(labels[:, None] - starts).argmin(axis=1)
            early += ((labels - starts[nearest]) / clip.fps).tolist()
            extra += int(np.ptp(nearest)) + 1 - len(set(nearest))
        off = 1000 * np.abs(early)
        say(
            path.stem,
            len(early),
            int((off <= 100).sum()),
            extra,
            1000 * float(np.median(early)),
            float(np.percentile(off, 90)),
        )
