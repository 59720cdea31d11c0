"""Points to fit: landmarks on a walking figure whose rotations are known, and the files that hold them."""

import struct
from functools import cache

import numpy as np

from core.clip import Clip
from core.fit.figure import NAMES, USUAL
from core.fit.landmarks import SITES, landmarks_of
from core.geometry import rotations as rot
from core.geometry.vectors import X, Y, Z

LABELS = [
    "C7",
    "CLAV",
    *(
        side + part
        for part in ["ASI", "PSI", "KNE", "ANK", "HEE", "TOE", "MT5", "SHO", "ELB", "WRA", "WRB"]
        for side in "LR"
    ),
]


@cache
def marching(frames=40, fps=20):
    """Its knees and elbows go from bent to dead straight and back."""
    clip, time = Clip.at_rest(USUAL, frames, fps), np.arange(frames) / fps
    for side, sign in (("L", 1), ("R", -1)):
        lift = np.maximum(sign * np.sin(np.pi * time), 0) ** 2
        turns = {
            "thigh": rot.about(X, -0.8 * lift),
            "shin": rot.about(X, 1.1 * lift),
            "upper_arm": rot.multiply(rot.about(X, 0.4 * lift), rot.about(Y, sign * 1.2)),
            "forearm": rot.about(Z, -sign * 1.2 * (1 - lift)),
        }
        for name, turn in turns.items():
            clip.rotations[:, NAMES.index(f"{name}.{side}")] = turn
    clip.rotations[:, 1] = rot.about(Z, 0.5 * time)
    clip.offsets[:, 1, 1] -= 0.3 * time
    return clip


def points_on(clip, landmarks):
    pose, sites = clip.pose, [SITES[name] for name in landmarks]
    places = [pose.positions[:, site.joint] + rot.rotate(pose.rotations[:, site.bone], site.place) for site in sites]
    return np.stack(places, axis=1)


def markers_on(clip):
    return points_on(clip, landmarks_of(LABELS))


def y_up(points):
    return points[..., [0, 2, 1]] * [1, 1, -1]


def degrees_off(clip, truth, names):
    bones = [NAMES.index(name) for name in names]
    return np.degrees(rot.angle(rot.change(clip.pose.rotations[:, bones], truth.pose.rotations[:, bones])))


def trc_text(points, labels=LABELS, rate=20, unit="m"):
    head = [
        "PathFileType\t4\t(X/Y/Z)\tmarch.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{rate}\t{rate}\t{len(points)}\t{len(labels)}\t{unit}",
        "Frame#\tTime\t" + "\t\t\t".join(labels),
        "\t\t" + "\t".join(f"{axis}{number + 1}" for number in range(len(labels)) for axis in "XYZ"),
        "",
    ]
    cells = np.where(np.isnan(points), "", np.char.mod("%.5f", points)).reshape(len(points), -1)
    return "\n".join([*head, *("\t".join([str(n + 1), str(n / rate), *row]) for n, row in enumerate(cells))]) + "\n"


def c3d_bytes(points, labels=LABELS, order="<", scale=-1.0):
    """In millimetres, with two analog numbers after each frame."""

    def record(name, group, content):
        return struct.pack("bb", len(name), group) + name + struct.pack(f"{order}H", len(content) + 2) + content

    header = bytes([2, 0x50]) + struct.pack(f"{order}5HfHHf", len(labels), 2, 1, len(points), 0, scale, 6, 1, 20)
    names = b"".join(label.encode().ljust(16) for label in labels)
    parameters = b"".join([
        bytes([1, 0x50, 4, 84 if order == "<" else 86]),
        record(b"POINT", -1, b"\0"),
        record(b"LABELS", 1, bytes([255, 2, 16, len(labels)]) + names + b"\0"),
        record(b"UNITS", 1, bytes([255, 1, 2]) + b"mm\0"),
    ])  # fmt: skip
    residuals = np.where(np.isnan(points[..., :1]), -1, 0)
    table = np.concatenate([np.nan_to_num(1000 * points / abs(scale)), residuals], axis=-1).reshape(len(points), -1)
    table = np.pad(table, ((0, 0), (0, 2)), constant_values=7)
    body = table.astype(f"{order}f4") if scale < 0 else table.round().astype(f"{order}i2")
    return header.ljust(512, b"\0") + parameters.ljust(2048, b"\0") + body.tobytes()
