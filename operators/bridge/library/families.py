"""Families on a rig. The scene stores only their examples; the rest is worked out again whenever a take changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Operator

from ....core.blend.source import Source
from ....core.body import Body
from ....core.clip import Clip
from ....core.edit.placing import PlanarTransform
from ....core.errors import MotionError
from ....core.family import parameters
from ....core.family.examples import LONGEST
from ....core.family.family import Family
from ....core.library.library import Entry
from ....core.work import Work, stage
from .. import cache
from ..curves import actions
from ..properties.access import scene_settings
from ..properties.search import FAMILY_VERSION, LIMBS, VALUES, BuildOptions, FamilyItem, SpanItem
from . import matches
from .target_rigs import TargetRig

KEPT = 6  # families
MARGIN = 0.4  # seconds of each example's own take, before and after it, in which transitions can lie
PREFIX = "motionwright."
_built: dict[tuple, Family] = cache.kept({})
LARGEST = 1e6  # of any value; beyond it, Blender's own floats cannot tell a centimetre


def find_item(name: str = "") -> FamilyItem:
    """Returns a stored family by its name, or else the highlighted one."""
    stored = scene_settings().families
    if name and name not in stored.built:
        raise MotionError(f'There is no family named "{name}"')
    if not stored.built:
        raise MotionError("There is no family yet. Find some like motions, then press Build Family")
    return stored.built[name or min(max(stored.active, 0), len(stored.built) - 1)]


@dataclass
class OpenFamily:
    """A family on a rig. `notes` say which examples were left out, and why."""

    host: TargetRig
    family: Family
    kind: str
    notes: list[str]

    @cached_property
    def home(self) -> PlanarTransform:
        """Returns where the rig's present take starts."""
        return self.family.home_of(self.host.take.clip)

    def placed(self, clip: Clip) -> Clip:
        """Moves a clip from the origin to `home`."""
        return self.home.applied(clip, self.host.body.root_bone)

    def goal(self, holder: FamilyItem | Operator) -> np.ndarray:
        """Reads the value that the properties of a family or an operator ask for."""
        value = np.ravel(getattr(holder, VALUES[self.kind])).astype(float)[: len(self.family.middle)]
        if not np.isfinite(value).all() or np.abs(value).max() > LARGEST:
            raise MotionError(f"The {VALUES[self.kind]} is not a usable number")
        return self.home.inverse.of(self.host.upright(value)) if self.family.parameter.limb else value

    def setting(self, value: np.ndarray) -> list[float] | float:
        """Converts a value to what its property holds."""
        if self.family.parameter.limb:
            return self.in_world(value).tolist()
        return np.pad(value, (0, 3 - len(value))).tolist() if self.kind == "FUNCTION" else float(value[0])

    def in_world(self, points: np.ndarray) -> np.ndarray:
        """Converts points of a clip that starts on the origin to the world."""
        return self.host.in_world(self.home.of(points))

    def mark(self, item: FamilyItem, value: np.ndarray) -> None:
        """Has the viewport show the region, and a value in it."""
        item.rig, item.size, item.summary = self.host.take.rig.obj, len(value), self.summary
        item["outline"] = self.in_world(self.family.region.outline).ravel().tolist()
        item["beside"] = getattr(actions.action_of(item.rig), "name", "")
        item["spot"] = self.in_world(self.family.region.spot(value)).tolist()

    @property
    def summary(self) -> str:
        """Says what the family can reach."""
        least, most = self.family.limits
        if limb := self.family.parameter.limb:
            name = next(label for key, label, *_ in LIMBS if key == limb.name)
            return f"{name}, {' by '.join(f'{size:.2f}' for size in most - least)} m"
        return f"{self.worded(least)} to {self.worded(most)}"

    def worded(self, value: np.ndarray) -> str:
        """Writes a value with its unit."""
        if self.kind == "TURN":
            return f"{np.degrees(value[0]):.1f}°".replace(".0°", "°")
        return ", ".join(f"{own:.3g}" for own in value) if self.kind == "FUNCTION" else f"{value[0]:.2f} m"

    def remember(self, item: FamilyItem, value: np.ndarray) -> None:
        """Stores a value on the family's item, and marks it."""
        self.mark(item, value)
        # Unlike assignment, this sets off no live update.
        name, built = VALUES[self.kind], scene_settings().families.built
        built.foreach_set(name, np.ravel([self.setting(value) if own == item else getattr(own, name) for own in built]))


def open_family(
    host: TargetRig, recipe: BuildOptions, examples: Sequence[SpanItem], margin: float = 0.0
) -> Work[OpenFamily]:
    """Builds a family on a rig, or takes it from the cache.

    `recipe` has the parameter, and `examples` are stored spans. A `margin` (seconds) leaves room for transitions.
    """
    if getattr(recipe, "version", 0) > FAMILY_VERSION:
        raise MotionError("The family was saved by a newer Motionwright. Update the add-on to work on it")
    spans, names, notes, opened = [], [], [], dict[tuple, Entry]()
    takes, function = matches.empty_library(host.take), _function(recipe)
    for index, item in enumerate(examples):
        try:
            work = matches.open_span(item, opened)
            span = yield from stage(work, 0.1 * index / len(examples), 0.1 * (index + 1) / len(examples))
            if ("paws" in span.entry.profile.kind) != host.body.is_quadruped:
                raise MotionError("its body has other limbs")
            if span.stop - span.start > LONGEST * takes.fps:
                raise MotionError(f"it lasts over {LONGEST:.0f} s. Use Find Similar to pick the motion out of it")
            spans.append(span)
            names.append(matches.title(item))
        except MotionError as error:
            notes.append(f'"{matches.title(item)}" is left out: {error}')
    if len(spans) < 2 and notes:
        raise MotionError(f"A family needs at least 2 examples. {notes[0]}")
    performer, apex = takes.known_performer, _apex(recipe, spans, names)
    stands = np.r_[performer.body.floor, performer.rest.offsets[0, 0], performer.rest.rotations[0, 0]].round(4)
    key = (recipe.parameter, recipe.side, function, apex, margin, performer.shape, *stands)
    key += tuple((span.entry.key, span.start, span.stop) for span in spans)
    if key not in _built:
        sources, cores, more = [], [], round(margin * takes.fps)
        for index, (entry, start, stop) in enumerate(spans):
            shares = 0.1 + 0.5 * np.array([index, index + 1]) / len(spans)
            first, last = max(start - more, entry.profile.span[0]), min(stop + more, entry.profile.span[1])
            sources.append(Source((yield from stage(takes.excerpt(entry, first, last), *shares)), host.body))
            cores.append(slice(start - first, stop - first))
        parameter = _parameter(recipe, function, host.body, sources)
        build = Family.build(sources, parameter, cores, None if apex is None else cores[0].start + apex)
        _built[key] = yield from stage(build, 0.6, 1)
    _built[key] = family = _built.pop(key)
    for stale in list(_built)[:-KEPT]:
        del _built[stale]
    notes += [f'"{names[index]}" is left out: {why}' for index, why in family.examples.left_out.items()]
    return OpenFamily(host, family, recipe.parameter, notes)


def _apex(recipe: BuildOptions, spans: Sequence[matches.Span], names: Sequence[str]) -> int | None:
    """Counted from the first example's start."""
    if not (recipe.apex and VALUES[recipe.parameter] == "target" and spans):
        return None
    entry, start, stop = spans[0]
    if not entry.own_frame(start) <= recipe.apex <= entry.own_frame(stop - 1):
        raise MotionError(f'The Apex, frame {recipe.apex}, is not in the first example, "{names[0]}"')
    return entry.frame_at(recipe.apex) - start


def _function(recipe: BuildOptions) -> Callable | None:
    """Only a script can put one there; a file holds nothing but its name."""
    if recipe.parameter != "FUNCTION":
        return None
    if not callable(found := bpy.app.driver_namespace.get(PREFIX + recipe.function)):
        raise MotionError(f'No function is in bpy.app.driver_namespace["{PREFIX}{recipe.function}"]. Run its script')
    return found


def _parameter(
    recipe: BuildOptions, function: Callable | None, body: Body, sources: Sequence[Source]
) -> parameters.Parameter:
    if function:
        return parameters.Custom(body, function)
    if kind := {"HAND": "arm", "FOOT": "leg"}.get(recipe.parameter):
        sides = "LR" if recipe.side == "AUTO" else recipe.side
        return parameters.Reach.busiest(body, [f"{kind}.{side}" for side in sides], sources)
    kinds = {"TURN": parameters.Turn, "HEIGHT": parameters.Height, "DISTANCE": parameters.TravelDistance}
    return kinds[recipe.parameter](body)
