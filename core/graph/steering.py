"""Plays a graph a frame at a time, towards whatever is asked at that moment."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..blend.blending import Blend
from ..blend.source import Source
from ..clip import Clip
from ..edit.placing import PlanarTransform
from ..edit.splicing import concatenated
from ..errors import MotionError
from ..feet.tracks import part_tracks
from ..library.library import Library
from ..work import Work, stage
from .commands import SteeringCommand, check_recorded
from .dubins import FloorPose
from .graph import Graph
from .hubs import PASSING
from .planting import planted
from .policy import Policy, choices, nudge_limit
from .routes import Join, even_blend, even_bridge, led_to

MOST_FRAMES = 200_000  # of takes, which must all be at hand
MOST_LABELS = 9  # one for each number key
EAGERNESS, SOFTNESS = 3.0, 0.12  # a nudge's rate for each radian astray; the seconds that it takes to build up
FOOT_DEPTHS, HANDOVER = (-0.2, 0.1), 0.04  # seconds inside a contact that count; in which the pivot changes feet


class _Stretch(NamedTuple):
    """Frames of a take as they are, or of a `blend` that leads from it to the `other` by a `transition`."""

    take: int
    frames: range
    blend: Blend | None = None
    other: int = -1
    transition: int = -1


class GraphDriver:
    """Plays a graph by its policies.

    It plays sketches of the takes, so that it is soon ready. Only those that a recording has are retargeted.
    """

    def __init__(
        self,
        graph: Graph,
        library: Library,
        sources: dict[int, Source],
        policies: dict[str | None, Policy],
        spot: FloorPose,
    ) -> None:
        """The policy under None stands still."""
        self.graph, self.library, self.sources, self.policies, self.spot = graph, library, sources, policies, spot
        self.labels = [label for label in policies if label is not None]
        nodes, first = graph.nodes, policies.get(None) or policies[self.labels[0]]
        self.body, self.fps = next(iter(sources.values())).body, nodes.fps
        openers = graph.core & nodes.standing if self.can_stand else graph.core
        self._node = int(np.where(openers, first.values[:, 0], np.inf).argmin())
        self._feet = {take: _footholds(source) for take, source in sources.items()}
        self._speeds = {take: nodes.profiles[take].speeds for take in sources}
        place = sources[nodes.takes[self._node]].places[nodes.frames[self._node]] * [1, 1, 0]
        self._move = PlanarTransform.between(place, spot.point, spot.facing - nodes.facings[self._node])
        self._queue, self._played, self._moves = list[_Stretch](), list[_Stretch](), list[PlanarTransform]()
        self._at, self._nudge, self.joins = 0, 0.0, list[Join]()

    @classmethod
    def prepare(cls, graph: Graph, library: Library, spot: FloorPose) -> Work["GraphDriver"]:
        """Sketches the takes and learns a policy for each gait, and one for standing."""
        graph.check()
        takes, arcs = np.unique(graph.nodes.takes[graph.core]).tolist(), choices(graph)
        if (frames := sum(len(library[take]) for take in takes)) > MOST_FRAMES:
            raise MotionError(
                f"Steering needs all its takes at hand, and they have {frames:,} frames. Untick some in the library, "
                f"to get under {MOST_FRAMES:,}"
            )
        labels = sorted(set(graph.lasting) - {*PASSING, "idle"}, key=lambda name: (name != "walk", name != "run", name))
        policies: dict[str | None, Policy] = {name: Policy(graph, arcs, name) for name in labels[:MOST_LABELS] or [""]}
        if (graph.nodes.standing & graph.core).any():
            policies[None] = Policy(graph, arcs, "idle" if "idle" in graph.lasting else "", is_aimed=False)
        sources, performer = {}, library.known_performer
        for count, take in enumerate(takes):
            motion = yield from stage(library.motion(library[take]), *(0.7 * np.array([count, count + 1]) / len(takes)))
            sources[take] = Source(performer.sketch(motion), performer.body)
            yield 0.7 * (count + 1) / len(takes)
            _ = sources[take].clouds, sources[take].places  # so that no frame has to wait for them
        for count, policy in enumerate(policies.values()):
            yield from stage(policy.learn(), 0.7 + 0.3 * count / len(policies), 0.7 + 0.3 * (count + 1) / len(policies))
        return cls(graph, library, sources, policies, spot)

    @property
    def can_stand(self) -> bool:
        """Tells whether the takes let the body come to a stand."""
        return None in self.policies

    def __len__(self) -> int:
        return len(self._moves)

    def advance(self, command: SteeringCommand) -> Clip:
        """Plays one more frame, and returns its pose."""
        astray = command.heading_error(self.spot.facing)
        if command.label and command.label not in self.labels:
            raise MotionError(f'The graph cannot steer "{command.label}". Use one of: {", ".join(self.labels)}')
        if not self._queue:
            is_resting = command.heading is None and self.can_stand
            nodes, node = self.graph.nodes, self._node
            if is_resting and nodes.standing[node] and "idle" not in self.graph.lasting:  # it can only hold still
                self._queue = [_Stretch(int(nodes.takes[node]), range(nodes.frames[node], nodes.frames[node] + 1))]
            else:
                self._plan(self.policies[None if is_resting else command.label or self.labels[0]], astray)
        take, frames, blend, *_ = stretch = self._queue[0]
        frame = frames[self._at]
        pose = blend.poses(slice(frame, frame + 1)) if blend else self.sources[take].clip.poses(slice(frame, frame + 1))
        place, facing, foothold, speed = self._bearings(stretch, frame)
        # The nudge turns the body about the foot that it stands on, which therefore stays where it is.
        most = float(nudge_limit(speed))
        self._nudge += (np.clip(EAGERNESS * astray, -most, most) - self._nudge) * min(1 / (SOFTNESS * self.fps), 1)
        pivot = self._move.of(foothold)
        move = self._move = self._move.then(PlanarTransform.between(pivot, pivot, self._nudge / self.fps))
        self.spot = FloorPose(complex(*move.of(place)[:2]), float(facing + move.angle))
        if blend:  # the next take stays at its own height
            move = move._replace(shift=move.shift - blend.weights[1, frame] * blend.moves[1].shift[-1] * [0, 0, 1])
        self._moves.append(move)
        self._at += 1
        if self._at == len(frames):
            self._played.append(self._queue.pop(0))
            self._at, self._move = 0, blend.moves[1].at(-1).then(move) if blend else move
        return move.applied(pose, self.body.root_bone)

    def _plan(self, policy: Policy, astray: float) -> None:
        graph, nodes, arc = self.graph, self.graph.nodes, policy.choose(self._node, astray)
        ends, transition = [self._node, policy.arcs.targets[arc]], policy.arcs.transitions[arc]
        (take, other), (start, stop), self._node = nodes.takes[ends].tolist(), nodes.frames[ends].tolist(), int(ends[1])
        if transition < 0:
            self._queue = [_Stretch(take, range(start, stop))]
            return
        (ours, theirs), half = graph.transitions.frames[transition].tolist(), int(graph.halves[transition])
        self.joins.append(Join(int(transition), len(self) + ours - start))
        blend = even_blend(self.sources[take], self.sources[other], (ours, theirs), half)
        stretches = [
            _Stretch(take, range(start, ours - half)),
            _Stretch(take, range(len(blend)), blend, other, int(transition)),
            _Stretch(other, range(theirs + half + 1, stop)),
        ]
        self._queue = [stretch for stretch in stretches if stretch.frames]

    def _bearings(self, stretch: _Stretch, frame: int) -> tuple[np.ndarray, float, np.ndarray, float]:
        """The body's place and facing, its foothold and its speed, before the driver's own move."""

        def of_take(take: int, at: int, move: PlanarTransform) -> np.ndarray:
            facing = self.graph.nodes.profiles[take].headings[at] - np.pi / 2 + move.angle
            points = move.of(np.array([self.sources[take].places[at], self._feet[take][at]]))
            return np.r_[points.ravel(), np.cos(facing), np.sin(facing), self._speeds[take][at]]

        if blend := stretch.blend:
            takes = zip((stretch.take, stretch.other), blend.times[:, frame], blend.moves, strict=True)
            row = blend.weights[:, frame] @ [of_take(take, round(time), move.at(frame)) for take, time, move in takes]
        else:
            row = of_take(stretch.take, frame, PlanarTransform.none())
        return row[:3], np.arctan2(row[7], row[6]), row[3:6] * [1, 1, 0], row[8]

    def recording(self) -> Work[Clip]:
        """Returns all that was played, retargeted and planted."""
        check_recorded(len(self))
        stretches, sources, parts = self._played + self._queue[:1], {}, []
        takes = {take for stretch in stretches for take in (stretch.take, stretch.other) if take >= 0}
        for count, take in enumerate(takes):
            sources[take] = yield from stage(self._finished(take), *(0.6 * np.array([count, count + 1]) / len(takes)))
        for count, (take, frames, blend, other, transition) in enumerate(stretches):
            if blend:
                middle, half = self.graph.transitions.frames[transition].tolist(), int(self.graph.halves[transition])
                way = even_bridge(sources[take], sources[other], middle, half)
                parts.append(led_to(way, blend.moves[1].at(-1), self.body).clip)
            else:
                parts.append(sources[take].clip.cut(frames.start, frames.stop))
            yield 0.6 + 0.1 * count / len(stretches)
        clip = replace(concatenated(parts).cut(0, len(self)), markers=())
        move = PlanarTransform(*(np.array(column) for column in zip(*self._moves, strict=True)))
        return (yield from stage(planted(move.applied(clip, self.body.root_bone), self.body), 0.7, 1))

    def _finished(self, take: int) -> Work[Source]:
        """Retargeted, just where its sketch stands."""
        source = yield from self.library.source(self.library[take])
        shift = (self.sources[take].places - source.places).mean(axis=0) * [1, 1, 0]
        return Source(source.clip.moved(self.body.root_bone, shift), self.body)


def _footholds(source: Source) -> np.ndarray:
    """(frames, 3): between the feet, and nearest to the one that is deepest in a contact."""
    tracks = part_tracks(source.clip, source.body)
    parts = [part for foot in source.body.feet for part in (foot.heel_part, foot.ball_part) if part in tracks]
    weights = np.exp(np.array([source.depths[part].clip(*FOOT_DEPTHS) for part in parts]) / HANDOVER)
    return np.einsum("pf,pfk->fk", weights / weights.sum(axis=0), [tracks[part] for part in parts])
