"""Walks and runs from the joint angles of ordinary gait. Like a raw capture, they slide a little."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from ..adapt.bodies import build_body, find_anatomy
from ..body import Body
from ..clip import Clip
from ..feet.footprints import sole_heights
from ..feet.tracks import rolling
from ..frames.smoothing import blurred
from ..frames.spans import interpolated
from ..geometry import rotations as rot
from ..geometry.vectors import FORWARD, LEFT, UP
from ..skeleton import Skeleton

STRIDE, RUNNING_STRIDE, BREATH = 1.1, 0.76, 3.0  # seconds
TURNING = np.radians(9)  # a second
# Degrees at each tenth of a stride, from the foot's landing: the thigh forward, the knee bent, the toes down.
THIGH = (24, 20, 9, -2, -11, -16, -7, 11, 25, 27), (28, 22, 2, -17, -21, -7, 14, 34, 43, 37)
KNEE = (5, 17, 14, 9, 7, 12, 36, 62, 50, 16), (19, 38, 35, 19, 28, 63, 90, 87, 55, 22)
FOOT = (-17, -1, 0, 0, 2, 13, 48, 44, 14, -12), (-5, 0, 3, 26, 66, 88, 84, 52, 12, -9)
AT_EASE = 3, 6, 0  # degrees of the same three, while standing
RUNNING_STANCE, LEAP = 0.33, 0.025  # of a stride; metres on a person

Keys = Sequence[tuple[float, float]]
FINE_RATE, SWAY = 120, 0.012  # frames a second at which it is made; metres on a person that the hips go sideways


def _cycle(degrees: tuple[int, ...], phase: np.ndarray) -> np.ndarray:
    knots, values = np.linspace(0, 1, len(degrees) + 1), np.radians([*degrees, degrees[0]])
    return CubicSpline(knots, values, bc_type="periodic")(phase)


def _keyed(keys: Keys | float, times: np.ndarray) -> np.ndarray:
    if not isinstance(keys, Sequence):
        return np.full(len(times), float(keys))
    seconds, values = zip((-1, keys[0][1]), *keys, (times[-1] + 1, keys[-1][1]), strict=True)
    return PchipInterpolator(seconds, values)(times)


def walk(
    skeleton: Skeleton, seconds: float, fps: float, turning: Keys | float = TURNING, effort: Keys | float = 1.0
) -> Clip:
    """Animates any biped. An `effort` of 0 stands, 1 walks and 2 runs. Keys are pairs of a time and a value.

    Its rate is high while it is made, so that it is the same walk at any `fps`.
    """
    body, steps = build_body(skeleton, find_anatomy(skeleton)), int(np.ceil(FINE_RATE / fps))
    times, rate = np.arange(round(seconds * fps) * steps + 1) / (fps * steps), fps * steps
    going, running = (_keyed(effort, times) - [[0], [1]]).clip(0, 1)
    paces = np.array([1 / _mix(STRIDE, RUNNING_STRIDE, running), _keyed(turning, times)])
    phase, angles = (np.cumsum(paces, axis=1) - paces[:, :1]) / rate
    turns = _turns(body, phase, going, running, (1 - going) * np.sin(2 * np.pi * times / BREATH))
    rest = Clip.at_rest(skeleton, len(times), rate)
    reference = body.reference_pose.rotations
    clip = rest.oriented({bone: rot.multiply(turn, reference[bone]) for bone, turn in turns.items()})

    # The body goes wherever the lower foot pushes it, and flies on from where a runner's leaves the ground.
    soles = np.array([sole_heights(clip, foot) for foot in body.feet]).min(axis=0)
    pushes = np.array([np.gradient(rolling(clip, body, foot).ball[:, 1]) for foot in body.feet])
    pushes, step = np.where((phase - 0.03) % 1 < 0.5, *pushes), phase % 0.5
    flight = ((step - RUNNING_STANCE) / (0.5 - RUNNING_STANCE)).clip(0, 1)
    pace = blurred(_mix(pushes, interpolated(pushes, (step > 0.05) & (step < 0.27)), running), 0.12 * rate)
    leaping = interpolated(soles, flight == 0) - 4 * LEAP * body.size * flight * (1 - flight)
    headings = rot.about(UP, angles)
    path = np.cumsum(rot.rotate(headings, pace[:, None] * FORWARD), axis=0)
    path += rot.rotate(headings, SWAY * body.size * (going * np.sin(2 * np.pi * phase))[:, None] * LEFT)
    path[:, 2] = body.floor - _mix(blurred(soles, 0.04 * rate), blurred(leaping, 0.02 * rate), running)
    home = skeleton.offsets[0]
    clip = clip.moved(body.root_bone, path + home - rot.rotate(headings, home), headings)
    return replace(clip.poses(slice(None, None, steps)), fps=fps)


def _mix(first: np.ndarray | float, second: np.ndarray | float, share: np.ndarray) -> np.ndarray:
    return first + (second - first) * share


def _turns(
    body: Body, phase: np.ndarray, going: np.ndarray, running: np.ndarray, breath: np.ndarray
) -> dict[int, np.ndarray]:
    """Returns each bone's turn from the matched pose. The numbers are the animation: degrees, and stride phases."""
    anatomy = body.anatomy

    def wave(degrees: float, lag: float = 0.0, beats: int = 1) -> np.ndarray:
        return np.radians(degrees) * np.cos(2 * np.pi * beats * (phase - lag)) * going

    turns = {anatomy.hips: rot.multiply(rot.about(UP, wave(-5)), rot.about(FORWARD, wave(3, 0.15)))}
    lean = np.radians(4 * going + 8 * running + 1.2 * breath) + wave(0.8, 0.1, 2)
    turns[anatomy.chest] = rot.multiply(rot.about(UP, wave(4, 0.03) + wave(7, -0.1) * running), rot.about(LEFT, lean))
    turns[anatomy.head] = rot.multiply(rot.about(UP, np.radians(7) * breath**3), rot.about(LEFT, wave(0.8, 0.2, 2)))
    for limb in anatomy.limbs:
        lag, inward = 0.5 if limb.side == "R" else 0.0, -limb.outward[0]
        if limb.is_leg:
            thigh, knee, foot = (
                _mix(np.radians(still), _mix(_cycle(slow, phase - lag), _cycle(fast, phase - lag), running), going)
                for still, (slow, fast) in zip(AT_EASE, (THIGH, KNEE, FOOT), strict=True)
            )
            flat = rot.about(UP, -inward * np.radians(5))
            turns |= {limb.upper: rot.about(LEFT, -thigh), limb.middle: rot.about(LEFT, knee - thigh)}
            turns[limb.end] = rot.multiply(flat, rot.about(LEFT, foot))
            if limb.toe is not None:
                push = _mix(0.58, RUNNING_STANCE, running)
                bend = np.radians(38) * going * np.exp(-((((phase - lag) % 1 - push) / 0.08) ** 2))
                turns[limb.toe] = rot.multiply(flat, rot.about(LEFT, foot - bend))
        else:
            hanging = rot.about(FORWARD, inward * np.radians(83 - 6 * running))
            swing = np.radians(4 + 10 * running + breath) + _mix(wave(17, lag + 0.02), wave(30, lag - 0.12), running)
            elbow = np.radians(12 + 15 * going + 62 * running) - wave(11, lag + 0.08)
            turns[limb.upper] = rot.multiply(rot.about(LEFT, swing), hanging)
            turns[limb.middle] = rot.multiply(rot.about(LEFT, swing - elbow), hanging)
    return turns
