"""Retargeting: copy the pose, place the body, then make the source's contacts hold on the new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blend.looped import loop_of
from ..body import Body
from ..clip import Clip
from ..contacts import Contact
from ..edit.scope import mixed
from ..edit.travel import in_place
from ..errors import MotionError
from ..feet.detection import with_contacts
from ..feet.ground import Ground, estimate_ground
from ..feet.planting import despike_and_split, plant_span
from ..feet.tracks import hips_track
from ..geometry.vectors import length
from ..work import Work, stage
from .arms import HandGoal, adapt_arms
from .legs import adapt_legs
from .offsets import with_offsets
from .pose_copy import copy_rotations
from .proportions import back_line, flatten_big_feet, steady_trunk
from .settings import Settings, Travel
from .twist import share_twist
from .volumes import CollisionProxies

CAPTURE_TILT = np.radians(2.5)


@dataclass(frozen=True)
class Retargeted:
    clip: Clip
    ground: Ground


def retarget(
    clip: Clip, source: Body, target: Body, settings: Settings | None = None, base: Clip | None = None
) -> Work[Retargeted]:
    """`base` is the target at rest over the same frames; its sizes and limb lengths may change over time.

    A loop stays one.
    """
    settings = settings or Settings()
    if (loop := loop_of(clip, source)) is None:
        return (yield from Retargeting(clip, source, target, settings, base).run())
    grounds = []

    def run(many: Clip) -> Work[Clip]:
        frames = np.arange(len(many)) + many.start - clip.start
        rest = base and replace(base.poses(frames.clip(0, len(clip) - 1)), start=many.start)
        done = yield from Retargeting(many, source, target, settings, rest).run()
        grounds.append(done.ground.cut(-frames[0], len(clip) - frames[0]))
        return done.clip

    return Retargeted((yield from loop.edited(run, target)).clip, grounds[0])


class Retargeting:
    """One actor. `travel` scales each frame's step, and `origins` are the same spot for the source and the target."""

    def __init__(self, clip: Clip, source: Body, target: Body, settings: Settings, base: Clip | None = None) -> None:
        if source.is_quadruped != target.is_quadruped:
            raise MotionError("One body walks on two legs and the other on four. Use Point Pairs instead")
        self.source, self.target, self.settings = source, target, settings
        self.given = with_contacts(clip, source)
        self.clip, self.spans = despike_and_split(self.given, source)
        self.base = base or Clip.at_rest(target.skeleton, len(clip), clip.fps, clip.start)
        self.ground = estimate_ground(self.clip, source, CAPTURE_TILT)
        self.scale = _leg_growth(self.base, target) * target.size / source.size
        self.travel, self.origins = self.scale, (source.skeleton.offsets[0, :2], target.skeleton.offsets[0, :2])
        if settings.travel is Travel.SOURCE:
            self.travel, self.origins = np.ones(len(clip)), (np.zeros(2), np.zeros(2))

    def placed(self, track: np.ndarray) -> np.ndarray:
        """Where a track of the source's world lies in the target's."""
        hips = hips_track(self.clip, self.source)[:, :2]
        steps = np.diff(hips, axis=0, prepend=self.origins[0][None]) * self.travel[:, None]
        ground = self.origins[1] + np.cumsum(steps, axis=0) + (track[:, :2] - hips) * self.travel[:, None]
        return np.column_stack([ground, self.target.floor + self.travel * (track[:, 2] - self.ground.level)])

    def run(self, goals: Sequence[HandGoal] = ()) -> Work[Retargeted]:
        target, settings = self.target, self.settings
        yield 0.1
        result, ground = self._proportioned(self._copied(self.clip)), self.ground.mapped(target.floor, self.scale)
        plain = self._copied(self.given) if settings.planting < 1 else None
        yield 0.15
        flesh, parts = None if target.is_quadruped else CollisionProxies(target), []
        footprints = {
            foot.limb: places for foot in target.feet if (places := self._source_places(foot.limb.name)) is not None
        }
        goals, source = [*goals, *self._arm_goals()], CollisionProxies(self.source) if flesh else None
        for start, stop in self.spans:
            span, shares = (
                slice(start, stop),
                0.15 + 0.8 * (start + np.array([0, 0.1, 0.6, 1]) * (stop - start)) / len(result),
            )
            wanted = {limb: places[span, :2] for limb, places in footprints.items()}
            work = adapt_legs(result.cut(start, stop), target, flesh if settings.avoid_collisions else None, wanted)
            part = yield from stage(work, *shares[:2])
            if settings.planting > 0:
                part = yield from stage(plant_span(part, target, ground.cut(start, stop)), *shares[1:3])
            if plain:
                part = mixed(plain.cut(start, stop), part, np.full(len(part), settings.planting))
            if flesh and source:
                work = adapt_arms(
                    self.clip.cut(start, stop), source, part, flesh, settings, [goal.at(span) for goal in goals]
                )
                part = yield from stage(work, *shares[2:])
            parts.append(part)
        result = (plain or result).patched(parts)
        if settings.travel is Travel.IN_PLACE:
            result = in_place(result, target, target.skeleton.offsets[0])
        return Retargeted(share_twist(result, target), ground)

    def _copied(self, clip: Clip) -> Clip:
        """The source's pose on the target, with the artist's offsets, over the target's floor."""
        source, target = self.source, self.target
        result = replace(
            copy_rotations(clip, source, target, self.base), contacts=self._contacts(), markers=clip.markers
        )
        result = with_offsets(result, target, self.settings.offsets)
        hips = hips_track(clip, source)
        path = self.placed(hips)
        # Legs scale, and stand on top of the feet, which have a height of their own.
        theirs, ours = (
            np.mean([f.ball_height if f.is_paw else f.ankle_height for f in b.feet[:2]]) for b in (source, target)
        )
        path[:, 2] = target.floor + self.scale * (
            ours * source.size / target.size + hips[:, 2] - self.ground.level - theirs
        )
        return result.moved(target.root_bone, path - hips_track(result, target))

    def _proportioned(self, copied: Clip) -> Clip:
        """Without what the new body's proportions would exaggerate."""
        back = back_line(self.clip, self.source)
        steady = [steady_trunk(copied.cut(*span), self.target, back[slice(*span)]) for span in self.spans]
        return flatten_big_feet(copied.patched(steady), self.target)

    def _contacts(self) -> tuple[Contact, ...]:
        """A paw has no heel, and is down for as long as any of the source's foot is."""
        paws = {foot.heel_part: foot.ball_part for foot in self.target.feet if foot.is_paw}
        renamed = (replace(contact, part=paws.get(contact.part, contact.part)) for contact in self.clip.contacts)
        return tuple(contact for contact in renamed if contact.part in self.target.parts)

    def _source_places(self, limb: str) -> np.ndarray | None:
        theirs = self.source.anatomy.limb(limb) if limb in self.settings.reaching else None
        return self.placed(self.clip.pose_of([theirs.end]).positions[:, 0]) if theirs else None

    def _arm_goals(self) -> list[HandGoal]:
        found = ((arm.name, self._source_places(arm.name)) for arm in self.target.free_arms)
        return [HandGoal(name, np.ones(len(places), bool), places) for name, places in found if places is not None]


def _leg_growth(base: Clip, body: Body) -> np.ndarray:
    """The length of the legs on each frame, over their length at rest."""
    tree = body.skeleton.tree
    bones = [bone for leg in body.anatomy.legs for bone in tree.path(leg.upper, leg.end)]
    return length(base.offsets[:, bones]).sum(axis=1) / length(body.skeleton.offsets[bones]).sum()
