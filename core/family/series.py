"""A parametric motion graph: each node is a family, and each transition is made for the two members that it joins.

See Heck and Gleicher (2007).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..blend.blending import Blend
from ..blend.registration import Registration
from ..blend.source import Source
from ..blend.transitions import SHORTEST, Bridge, bridge, chained, length_for
from ..clip import Clip, Marker
from ..compare.poses import FAIR
from ..edit.placing import PlanarTransform
from ..errors import MotionError
from ..feet.planting import plant
from ..feet.tracks import hips_track
from ..frames.spans import ease
from ..geometry.vectors import length
from ..graph.routes import led_to, nearest_turn
from ..work import Work, stage
from .family import APEX, MET, Family, Member
from .parameters import Turn
from .reaching import place_of, reach

MOST = 200  # goals
LOST = 0.02  # what it costs, as a distance, to leave out a second
CLEAR = 0.04  # seconds either side of an apex that no transition touches
ROUNDS, ON_THE_SPOT = 3, 0.3  # the latter in metres on a person
STRETCH = 3  # times its usual slack that the solver may add, since each piece stands only roughly where the first did
STRAIN = 0.2  # how much a correction by the solver counts, beside a miss, in choosing a family


class Piece(NamedTuple):
    """A member as a take that starts on the origin, and the value that it can be given."""

    family: Family
    source: Source
    member: Member
    value: np.ndarray

    @classmethod
    def of(cls, family: Family, goal: np.ndarray) -> "Piece":
        """Makes a family's piece for a goal."""
        member = family.solve(goal)
        return cls(family, Source(family.rough(member, goal), family.body), member, family.within(goal, member))


class Series(NamedTuple):
    """Planted motions, one after another.

    For each goal: its family, its frame, and how far it is missed. `worst` is the distance in a transition.
    """

    clip: Clip
    families: list[Family]
    frames: list[int]
    misses: list[float]
    worst: float

    def is_missed(self, goal: int) -> bool:
        """Tells whether a goal is missed by more than a correction could hide."""
        parameter = self.families[goal].parameter
        return self.misses[goal] > max(MET * parameter.tolerance, 0 if parameter.limb else parameter.slack)


class _Step(NamedTuple):
    """A piece, the way into it, and the move that puts it in the world."""

    piece: Piece
    way: Bridge | None
    move: PlanarTransform
    miss: float


def joined(first: Piece, second: Piece, earliest: int = 0) -> Bridge:
    """Makes the transition from after one's apex to before the other's, where they are most alike."""
    fps, seconds = first.source.clip.fps, SHORTEST
    for _ in range(2):  # the place tells the length, which needs room
        room, clear = seconds * fps / 2, CLEAR * fps
        rows = _between(max(first.member.apex + clear, earliest), len(first.source) - 1, room)
        columns = _between(0, second.member.apex - clear, room)
        costs = first.source.poses.at(rows + 0.0).grid(second.source.poses.at(columns + 0.0))
        lost = LOST / fps * ((rows[-1] - rows)[:, None] + columns)
        row, column = np.unravel_index((costs + lost).argmin(), costs.shape)
        seconds = length_for(float(costs[row, column]))
    middle = int(rows[row]), int(columns[column])
    seconds = min(seconds, 2 * max(second.member.apex - middle[1], 3) / fps)
    earliest = min(max(first.member.apex + 1, earliest), middle[0] - 2)
    return bridge(first.source, second.source, middle, seconds, earliest)


def _between(first: float, last: float, room: float) -> np.ndarray:
    last = max(last, 2)
    first = min(first, last - 4) if last > 4 else 0
    margin = min(room, (last - first) / 2)
    return np.arange(round(first + margin), round(last - margin) + 1)


def series(families: Sequence[Family], goals: Sequence[np.ndarray], home: PlanarTransform) -> Work[Series]:
    """Meets goals one after another from `home`, each by the family that best can.

    A hand's or foot's goals are places in the world.
    """
    if not 0 < len(goals) <= MOST:
        raise MotionError(f"Give from 1 to {MOST} targets or values")
    steps, body, is_turn = list[_Step](), families[0].body, isinstance(families[0].parameter, Turn)
    goals = list(home.angle + np.cumsum(goals, axis=0)) if is_turn else goals
    for goal in goals:
        options = [_step(family, goal, steps[-1] if steps else None, home) for family in families]
        steps.append(min(options, key=lambda step: step.miss))
        yield 0.5 * len(steps) / len(goals)
    ways = [step.way for step in steps if step.way]
    clip = chained([step.piece.source for step in steps], ways, steps[0].piece.member.opening)
    clip = replace(steps[0].move.applied(clip, body.root_bone), start=1)
    frames = _apexes(steps, len(clip))
    clip = yield from stage(plant(replace(clip, markers=tuple(Marker(at, APEX) for at in frames)), body), 0.5, 0.8)
    clip = steps[0].piece.family.parameter.stand(clip).inverse.then(home).applied(clip, body.root_bone)
    misses, limbs = [step.miss for step in steps], [step.piece.family.parameter.limb for step in steps]
    reaches = zip(limbs, frames, steps, strict=True)
    places = {(limb, frame): step.move.of(step.piece.value) for limb, frame, step in reaches if limb}
    if places:
        clip = yield from stage(reach(clip, body, places), 0.8, 1)
        found = [place_of(clip.poses(np.array([frame])), limb)[0] for limb, frame in places]
        misses = length(np.subtract(found, goals)).tolist()
    worst = max((way.distance for way in ways), default=0.0)
    return Series(clip, [step.piece.family for step in steps], frames, misses, worst)


def _step(family: Family, goal: np.ndarray, last: _Step | None, home: PlanarTransform) -> _Step:
    """Where a piece stands depends on the transition, and that on the piece; so both are made a few times."""
    parameter, earliest = family.parameter, last.way.enter + 1 if last and last.way else 0
    move = parameter.stand(last.piece.source.clip, -1).then(last.move) if last else home
    if last and isinstance(parameter, Turn):  # a heading read from one frame may be a whole turn out
        move = move._replace(angle=last.move.angle + last.piece.value[0])
    stays = bool(parameter.limb) and _stays(family) and (last is None or _stays(last.piece.family))
    move = home if stays else move
    for _ in range(ROUNDS):
        piece = Piece.of(family, parameter.seen_from(move, goal))
        way = joined(last.piece, piece, earliest) if last else None
        if way and last and parameter.limb and not stays and way.distance > FAIR:
            way = _aimed(way, last.piece, piece, last.move.inverse.of(goal))
        if way and last and not stays:
            move = nearest_turn(way.move.then(last.move), move.angle)
        else:
            move = parameter.stand(piece.source.clip, piece.member.opening).inverse.then(home)
    if way and last and stays:
        way = led_to(way, move.then(last.move.inverse), family.body)
    own = parameter.seen_from(move, goal)
    if not parameter.limb:
        return _Step(piece, way, move, float(length(own - piece.value)))
    # The last round has moved the piece a little, which the solver makes up for.
    value = family.within(own, piece.member)
    value = value + (own - value) * min(1.0, STRETCH * parameter.slack / max(float(length(own - value)), 1e-12))
    gap = length(value - piece.member.value)
    return _Step(piece._replace(value=value), way, move, float(length(own - value) + STRAIN * gap))


def _aimed(way: Bridge, first: Piece, second: Piece, goal: np.ndarray) -> Bridge:
    """With the second turned towards a goal. Poses that are far apart may fit best at any angle, even back to back."""
    count = max(min(len(way.clip), len(first.source) - way.leave, way.enter + 1), 2)
    times = np.array([[way.leave], [way.enter + 1 - count]]) + np.arange(count, dtype=float)
    start = first.source.places[way.leave], second.source.places[round(times[1, 0])]
    wanted, own = np.subtract([goal, second.family.middle], start) @ [1, 1j, 0]
    turns, share = np.outer([0, np.angle(own / wanted)], np.ones(count)), ease(np.linspace(0, 1, count))
    registration = Registration([first.source, second.source], times, turns, 0 * turns)
    blend = Blend(registration, np.array([1 - share, share]), overhang=0)
    return replace(way, clip=blend.clip(), move=blend.moves[1].at(-1))


def _stays(family: Family) -> bool:
    """Whether it ends about where it began. Each piece then starts from home, or a boxer would wander off."""
    member = family.solve(family.middle)
    hips = hips_track(member.blend.poses(np.array([member.opening, -1])), family.body)
    return bool(length(hips[1, :2] - hips[0, :2]) < ON_THE_SPOT * family.body.size)


def _apexes(steps: Sequence[_Step], count: int) -> list[int]:
    found, start = [], -steps[0].piece.member.opening  # where a piece's frame 0 would be in the chain
    for step in steps:
        start += step.way.leave + len(step.way.clip) - 1 - step.way.enter if step.way else 0
        found.append(min(start + step.piece.member.apex, count - 1))
    return found
