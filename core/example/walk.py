"""A walk from the joint angles of ordinary gait. Like a raw capture, it slides a little."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from .. import rotations as rot
from ..adapt.bodies import build_body, find_anatomy
from ..clip import Clip
from ..feet.footprints import sole_heights
from ..feet.tracks import rolling
from ..skeleton import Skeleton
from ..smoothing import blurred
from ..vectors import FORWARD, LEFT, UP

STRIDE = 1.1  # seconds
TURNING = np.radians(9)  # a second
# Degrees at each tenth of a stride, from the heel's landing: the thigh forward, the knee bent, the toes down.
THIGH = (24, 20, 9, -2, -11, -16, -7, 11, 25, 27)
KNEE = (5, 17, 14, 9, 7, 12, 36, 62, 50, 16)
FOOT = (-17, -1, 0, 0, 2, 13, 48, 44, 14, -12)


def _cycle(degrees: tuple[int, ...], phase: np.ndarray) -> np.ndarray:
    return CubicSpline(np.linspace(0, 1, len(degrees) + 1), np.radians([*degrees, degrees[0]]), bc_type="periodic")(
        phase
    )


def walk(skeleton: Skeleton, seconds: float, fps: float, turning: float = TURNING) -> Clip:
    """On any biped. Its rate is high while it is made, so that it is the same walk at any `fps`."""
    body, steps = build_body(skeleton, find_anatomy(skeleton)), int(np.ceil(120 / fps))
    times = np.arange(round(seconds * fps) * steps + 1) / (fps * steps)
    anatomy, phase = body.anatomy, times / STRIDE

    def wave(degrees: float, lag: float = 0.0, beats: int = 1) -> np.ndarray:
        return np.radians(degrees) * np.cos(2 * np.pi * beats * (phase - lag))

    turns = {anatomy.hips: rot.multiply(rot.about(UP, wave(-5)), rot.about(FORWARD, wave(3, 0.15)))}
    turns[anatomy.chest] = rot.multiply(
        rot.about(UP, wave(4, 0.03)), rot.about(LEFT, np.radians(4) + wave(0.8, 0.1, 2))
    )
    turns[anatomy.head] = rot.about(LEFT, wave(0.8, 0.2, 2))
    for limb in anatomy.limbs:
        lag, inward = 0.5 * (limb.side == "R"), -limb.outward[0]
        if limb.is_leg:
            thigh, knee, foot = (_cycle(curve, phase - lag) for curve in (THIGH, KNEE, FOOT))
            flat = rot.about(UP, -inward * np.radians(5))
            turns |= {limb.upper: rot.about(LEFT, -thigh), limb.middle: rot.about(LEFT, knee - thigh)}
            turns[limb.end] = rot.multiply(flat, rot.about(LEFT, foot))
            if limb.toe is not None:
                bend = np.radians(38) * np.exp(-((((phase - lag) % 1 - 0.58) / 0.08) ** 2))
                turns[limb.toe] = rot.multiply(flat, rot.about(LEFT, foot - bend))
        else:
            hanging, swing = rot.about(FORWARD, inward * np.radians(83)), np.radians(4) + wave(17, lag + 0.02)
            turns[limb.upper] = rot.multiply(rot.about(LEFT, swing), hanging)
            turns[limb.middle] = rot.multiply(rot.about(LEFT, swing - np.radians(27) + wave(11, lag + 0.08)), hanging)
    rest = Clip.at_rest(skeleton, len(times), fps * steps)
    clip = rest.oriented({bone: rot.multiply(turn, body.matched.rotations[bone]) for bone, turn in turns.items()})

    # The body goes wherever the lower foot pushes it.
    soles = np.array([sole_heights(clip, foot) for foot in body.feet])
    pushes = np.array([np.gradient(rolling(clip, body, foot).ball[:, 1]) for foot in body.feet])
    pace = blurred(np.where((phase - 0.03) % 1 < 0.5, *pushes), 0.12 * clip.fps)
    headings = rot.about(UP, turning * times)
    path = np.cumsum(rot.rotate(headings, pace[:, None] * FORWARD), axis=0)
    path += rot.rotate(headings, 0.012 * body.size * np.sin(2 * np.pi * phase)[:, None] * LEFT)
    path[:, 2] = body.floor - blurred(soles.min(axis=0), 0.04 * clip.fps)
    home = skeleton.offsets[0]
    return replace(
        clip.moved(body.carrier, path + home - rot.rotate(headings, home), headings).poses(slice(None, None, steps)),
        fps=fps,
    )
