"""Families: like motions as one clip, controlled by where a hand lands, how far it turns, or the like."""

from collections.abc import Iterable
from contextlib import suppress
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from bpy.props import StringProperty
from bpy.types import Context, UILayout

from ...core.errors import MotionError
from ...core.wording import millimetres
from ...core.work import Work, finish, stage
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties import search
from ..bridge.properties.access import active_object, current_scene, scene_settings
from ..bridge.properties.library import name_of
from ..bridge.properties.search import VALUES, BuildOptions, ExampleOptions, FamilyItem, with_values
from ..bridge.viewport import previews
from .pulling import Pull, PullOperator
from .searching import ticked_matches

if TYPE_CHECKING:
    import numpy as np

    from ..bridge.library.families import OpenFamily

_SPAN = ("name", "uid", "action", "rig", "frame_start", "frame_end")
MOST_NOTES = 4  # examples that were left out; more would hide the result


class MOTIONWRIGHT_OT_build_family(ExampleOptions, MotionOperator):
    """Register like motions, so that one natural control gives any motion between them"""

    bl_idname = "motionwright.build_family"
    bl_label = "Build Family"

    name: StringProperty(
        name="Name", description="Replaces a family of that name. If empty, one is made up", options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Work[str]:
        from ...core.family.examples import MOST
        from ..bridge.library import families

        host = yield from stage(families.TargetRig.open(active_object(context)), 0, 0.05)
        examples = self._examples(context)
        opened = yield from stage(families.open_family(host, self, examples[:MOST]), 0.05, 1)

        stored = scene_settings(context.scene).families
        if self.name not in stored.built or not self.name:
            label = next(label for key, label, *_ in search.PARAMETERS if key == self.parameter)
            names = (f"{label} {number}".removesuffix(" 1") for number in range(1, len(stored.built) + 2))
            name = self.name or next(name for name in names if name not in stored.built)
            stored.built.add().name = name
        stored.active = stored.built.find(self.name) if self.name else len(stored.built) - 1
        item = stored.built[stored.active]
        item.version = search.FAMILY_VERSION
        _copy(self, item, BuildOptions.__annotations__)
        item.examples.clear()
        for example in examples[:MOST]:
            _copy(example, item.examples.add(), _SPAN)
        opened.remember(item, opened.family.middle)
        self.warn(*opened.notes[:MOST_NOTES], f"Only the best {MOST} matches are used" if len(examples) > MOST else "")
        return f'"{item.name}" blends {len(opened.family.examples.used)} of {len(examples)} examples: {item.summary}'

    def _examples(self, context: Context) -> list:
        from ...core.family.examples import MOST
        from ..bridge.library import library

        if self.examples == "MATCHES":
            return ticked_matches(context)
        items = [item for item in library.settings().takes if item.is_used]
        if len(items) > MOST:
            raise MotionError(f"A family has at most {MOST} examples. Untick some takes, or use Find Similar")
        whole = {"action": None, "rig": None, "frame_start": 0, "frame_end": 0}
        return [SimpleNamespace(name=name_of(own), uid=own.uid, **whole) for own in items]


def _copy(source: object, target: object, names: Iterable[str]) -> None:
    for name in names:
        setattr(target, name, getattr(source, name))


class MOTIONWRIGHT_OT_remove_family(QuickOperator):
    """Remove the highlighted family. The actions that it made stay"""

    bl_idname = "motionwright.remove_family"
    bl_label = "Remove Family"
    needs = None

    def run(self, context: Context) -> str:
        stored = scene_settings(context.scene).families
        previews.stop()
        stored.active = self.remove_from(stored.built, stored.active, "family")
        return ""


class _ApplyFamily(with_values(options={"SKIP_SAVE"}), MotionOperator):  # type: ignore[misc]
    family: StringProperty(name="Family", description="Its name. If empty, the highlighted one", options={"SKIP_SAVE"})

    def draw(self, context: Context) -> None:
        layout = cast(UILayout, self.layout)
        layout.use_property_split = True
        for name in dict.fromkeys(VALUES.values()):
            if self.properties.is_property_set(name):
                layout.prop(self, name)

    def opened(self, context: Context) -> Work[tuple[FamilyItem, "OpenFamily", "np.ndarray"]]:
        """Opens the family, and returns it with its item and the goal: the operator's if it has one, else its own."""
        from ..bridge.library import families

        host = yield from stage(families.TargetRig.open(active_object(context)), 0, 0.1)
        item = families.find_item(self.family)
        given = {name for name in VALUES.values() if self.properties.is_property_set(name)}
        if given and VALUES[item.parameter] not in given:
            raise MotionError(f'"{item.name}" is controlled by its {VALUES[item.parameter]}, not by a {given.pop()}')
        opened = yield from stage(families.open_family(host, item, item.examples), 0.1, 1)
        # A value that was set for another rig says nothing of this one's size or place.
        is_own = item.rig == context.active_object or item.parameter == "TURN"
        return item, opened, opened.goal(self if given else item) if given or is_own else opened.family.middle

    def work(self, context: Context) -> Work[str]:
        from ...core.geometry.vectors import length
        from ...core.stack.reports import planting_report
        from ..shared import synthesis

        item, opened, goal = yield from stage(self.opened(context), 0, 0.6)
        family, host = opened.family, opened.host
        made = yield from stage(family.clip(goal), 0.6, 0.8)
        item.result = yield from stage(host.give(opened.placed(made.clip), item.name, item.result), 0.8, 1)
        opened.remember(item, goal)
        setattr(self, VALUES[item.parameter], opened.setting(goal))

        report, miss = planting_report(made.clip, host.body), float(length(made.value - goal))
        if family.parameter.limb:
            what = f"Lands {millimetres(miss)} from the target on frame {made.clip.start + made.apex}"
            refusal = f"The target is {millimetres(miss)} outside the family's region"
        else:
            what = f"{VALUES[item.parameter].title()} {opened.worded(made.value)}"
            refusal = f"{opened.worded(goal)} is outside the family's range, which ends at {opened.worded(made.value)}"
        if not family.is_met(goal, made.value):
            self.warn(f"{refusal}. This is the nearest motion; more examples would widen it")
        self.warn(*(note for note in opened.notes[:MOST_NOTES] if "its take" in note), *report.warnings)
        return f"{what}, in {synthesis.frames_of(made.clip.start, made.clip)}; {report.summary}"


class MOTIONWRIGHT_OT_apply_family(_ApplyFamily):
    """Give the rig the family's motion for a value. It starts where the rig's present take does"""

    bl_idname = "motionwright.apply_family"
    bl_label = "Apply Family"


class MOTIONWRIGHT_OT_drag_family(PullOperator, _ApplyFamily):
    """Drag the family's target in the viewport, and see the pose as it goes. Keys are written on release"""

    bl_idname = "motionwright.drag_family"
    bl_label = "Drag Target"
    hint = "Drag the target within its region"

    def pull(self, context: Context) -> Work[Pull]:
        from ..shared.pulls import FamilyPull

        item, opened, goal = yield from self.opened(context)
        opened.mark(item, goal)
        return FamilyPull(opened, goal)


def preview(item: FamilyItem, context: Context) -> None:
    """Shows the telling pose for a slider on the current frame. On other frames, the motion plays unplanted."""
    obj = active_object(context)
    if MOTIONWRIGHT_OT_apply_family.why_not(context) or not action_of(obj):
        return
    kind = f"family {item.name} {len(item.examples)} {item.path_from_id()}"
    with suppress(MotionError):  # a slider cannot report. Apply will say what is wrong
        from ..shared.pulls import SliderPreview

        running = previews.running(kind, obj)
        if not isinstance(running, SliderPreview):
            previews.stop()
            previews.start(running := finish(SliderPreview.open(kind, obj, item)))
        running.follow(item, current_scene(context).frame_current)


LISTENERS = {"family": preview}
