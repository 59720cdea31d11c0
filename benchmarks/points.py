"""How closely and how quickly a skeleton is fitted to markers and joint positions."""

from functools import partial

import numpy as np
from bl_ext.user_default.motionwright.core.fit.fitting import fit_points
from bl_ext.user_default.motionwright.core.fit.landmarks import landmarks_of
from bl_ext.user_default.motionwright.core.io.c3d import read_c3d
from bl_ext.user_default.motionwright.core.io.formats import load
from bl_ext.user_default.motionwright.core.io.positions import read_positions
from bl_ext.user_default.motionwright.core.work import finish

from benchmarks.measuring import cpu_seconds, print_row
from staging.scenes import DATA


def lasting(track: np.ndarray, frames: float) -> np.ndarray:
    """Plays a track forwards and backwards until it has this many frames."""
    return np.pad(track, [(0, round(frames) - len(track))] + [(0, 0)] * (track.ndim - 1), "reflect")


if __name__ == "__main__":
    print_row("file", "report")
    for path in [*sorted((DATA / "markers").glob("*.trc")), DATA / "markers" / "cmu_02_05.c3d"]:
        print_row(path.name, load(path)[0].notes[2])

    markers = read_c3d((DATA / "markers" / "cmu_02_05.c3d").read_bytes())
    landmarks = landmarks_of([label.rpartition(":")[2] for label in markers.labels])
    joints = np.load(DATA / "sources" / "video2bvh_3d_pose.npy")
    print_row("minutes", "41 markers at 120 fps, s", "17 joints at 30 fps, s")
    for minutes in (1, 10):
        fits = (
            fit_points(lasting(markers.places / 1000, 60 * minutes * markers.rate), landmarks, markers.rate),
            read_positions(lasting(joints, 60 * minutes * 30)),
        )
        print_row(minutes, *(cpu_seconds(partial(finish, fit)) for fit in fits))
