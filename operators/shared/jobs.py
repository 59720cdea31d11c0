"""One retarget, from an open take to keys on a character: what Retarget, Batch and the shell command share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.adapt.audit import audit
from ...core.adapt.point_pairs import follow_points
from ...core.adapt.retargeting import Retargeted, Retargeting, retarget
from ...core.adapt.settings import Settings
from ...core.adapt.together import retarget_together
from ...core.body import Body
from ...core.clip import Clip
from ...core.feet.tracks import located
from ...core.stack.reports import Report, planting_report
from ...core.wording import millimetres
from ...core.work import Work, stage
from ..bridge.bodies import bone_maps, characters, decisions, fits
from ..bridge.bodies.adapters import rig_for
from ..bridge.bodies.characters import Character
from ..bridge.curves.channels import ChannelValues
from ..bridge.rigs.rigs import PlainRig, Reading
from ..bridge.takes import other_takes, takes
from ..bridge.takes.takes import Take
from . import reports


def open_source(obj: Any, needs_body: bool = True) -> Work[Take]:
    take = yield from takes.open_motion(obj, other_takes.marked_span(obj))
    return takes.with_body(take) if needs_body else takes.with_any_body(take)


def uses_pairs(obj: Any) -> bool:
    return len(obj.motionwright.pairs) > 0


@dataclass
class Result:
    """Ready to be keyed."""

    rig: PlainRig
    rest: Reading
    basis: ChannelValues
    clip: Clip
    switches: dict[str, float]
    report: Report
    source: Take | None = None
    character: Character | None = None

    def write(self, name: str) -> None:
        characters.write_take(self.rig, self.rest, self.basis, self.clip, name, self.switches)
        if self.source and self.character:
            self.source.store_findings(self.rig.obj)
            bone_maps.store_map(self.rig, self.character.bone_map)
            decisions.show(self.rig, self.character.body)


class Target:
    """A character, measured once for any number of takes."""

    def __init__(self, obj: Any, options: Any, character: Character | None) -> None:
        self.obj, self.options, self.character = obj, options, character
        self.rig = character.rig if character else rig_for(obj)

    @classmethod
    def open(cls, obj: Any, options: Any) -> Work["Target"]:
        return cls(obj, options, None if uses_pairs(obj) else (yield from characters.open_character(obj)))

    def retarget(self, take: Take, rate: float | None = None) -> Work[Result]:
        """At the take's own frame rate, unless another is given."""
        if rate and abs(rate / take.stated_rate - 1) > 1e-6:
            take = take.at_rate(rate)
        rest = yield from stage(characters.at_rest(self.rig, take.clip), 0, 0.05)
        if self.character:
            done = yield from stage(retarget(*self._actor(take, rest)), 0.05, 0.8)
            return (yield from stage(self._finish(take, rest, done), 0.8, 1))
        pairs = fits.point_pairs(take.rig, self.rig)
        clip, miss = yield from stage(follow_points(take.clip, take.body, rest.clip, pairs, self._floor()), 0.05, 0.8)
        report = Report(f"{len(pairs)} points followed within {millimetres(miss)} on average", {"miss_mm": 1000 * miss})
        return (yield from stage(self._keyed(rest, take.as_stated(clip), report), 0.8, 1))

    def retarget_with(self, take: Take, partner: "Target", their_take: Take) -> Work[list[Result]]:
        cast = ((self, take), (partner, their_take))
        rests, results = [], []
        for target, own in cast:
            rests.append((yield from stage(characters.at_rest(target.rig, own.clip), 0, 0.05)))
        actors = [Retargeting(*target._actor(own, rest)) for (target, own), rest in zip(cast, rests, strict=True)]
        both = yield from stage(retarget_together(*actors), 0.05, 0.8)
        for (target, own), rest, done in zip(cast, rests, both, strict=True):
            results.append((yield from stage(target._finish(own, rest, done), 0.8, 1)))
        return results

    def _actor(self, take: Take, rest: Reading) -> tuple[Clip, Body, Body, Settings, Clip]:
        assert self.character
        return take.clip, take.known_body, self.character.body, fits.settings(self.obj, self.options), rest.clip

    def _finish(self, take: Take, rest: Reading, done: Retargeted) -> Work[Result]:
        assert self.character
        body = self.character.body
        report = planting_report(done.clip, body) if self.options.planting else Report("not planted", {})
        result = yield from self._keyed(rest, take.as_stated(located(done.clip, body)), Report("", {}))
        shown = self.rig.outcome(result.basis, done.clip)
        checked = reports.retargeted(take, self.character, audit(take.clip, take.known_body, shown, body))
        result.report = Report(
            f"{report.summary}, {checked.summary}",
            report.figures | checked.figures,
            [*checked.warnings, *result.report.warnings],
        )
        return replace(result, source=take, character=self.character)

    def _keyed(self, rest: Reading, clip: Clip, report: Report) -> Work[Result]:
        switches = self.rig.switches(self.options.limbs)
        basis = yield from self.rig.basis_for(rest, clip, switches)
        report.warnings += filter(None, [self.rig.shortfall])
        return Result(self.rig, rest, basis, clip, switches, report)

    def _floor(self) -> float:
        """Under the lowest bone or, for a prop, its bounding box."""
        skeleton = self.rig.skeleton
        if self.obj.pose:
            bones = range(1, len(skeleton))
            return min(min(skeleton.rest.positions[b, 2], skeleton.rest.point(b, skeleton.tails[b])[2]) for b in bones)
        return min(0.0, float((np.column_stack([np.array(self.obj.bound_box), np.ones(8)]) @ self.rig.home[2]).min()))
