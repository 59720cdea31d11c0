"""Families as a motion graph: one motion after another, each with a target or value of its own."""

import re

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Object

from ...core.errors import MotionError
from ...core.wording import counted, millimetres
from ...core.work import Work, stage
from ..base.runner import MotionOperator
from ..bridge.properties.access import active_object, current_layer, scene_settings
from ..bridge.properties.search import FamilyItem

MOST_NAMED = 4  # goals that were missed; more would hide the result


class MOTIONWRIGHT_OT_family_series(MotionOperator):
    """Play the family again and again: to hit one target after another, or with one value after another"""

    bl_idname = "motionwright.family_series"
    bl_label = "Make Series"

    family: StringProperty(
        name="Family",
        description="Its name. If empty: the highlighted one, and for targets each ticked family of hands or feet",
        options={"SKIP_SAVE"},
    )
    targets: StringProperty(
        name="Targets",
        description="A collection of objects to hit, in the order of their names. If empty, the selected objects",
        search=lambda _self, _context, _text: [collection.name for collection in bpy.data.collections],
    )
    amounts: StringProperty(name="Values", description="One for each motion, such as 30, -90, 0. Turns are in degrees")

    def work(self, context: Context) -> Work[str]:
        import numpy as np

        from ...core.family.series import series
        from ...core.stack.reports import match_warning, planting_report
        from ..bridge.library import families
        from ..shared import synthesis

        host = yield from stage(families.TargetRig.open(active_object(context)), 0, 0.05)
        item = families.find_item(self.family)
        items, has_targets = [item], item.parameter in ("HAND", "FOOT")
        if has_targets:
            objects = self._targets(context)
            names = [f'"{obj.name}"' for obj in objects]
            goals = [host.upright(obj.matrix_world.translation[:]) for obj in objects]
            others = (own for own in scene_settings().families.built if own != item and own.is_used and not self.family)
            items += [own for own in others if own.parameter in ("HAND", "FOOT")]
        else:
            names, numbers = self._values(item)
            goals = [np.array([np.radians(own) if item.parameter == "TURN" else own]) for own in numbers]
        nodes = []
        for index, own in enumerate(items):
            work = families.open_family(host, own, own.examples, families.MARGIN)
            nodes.append((yield from stage(work, 0.4 * index / len(items), 0.4 * (index + 1) / len(items))))
        made = yield from stage(series([node.family for node in nodes], goals, nodes[0].home), 0.4, 0.9)
        item.result = yield from stage(host.give(made.clip, f"{item.name} Series", item.result), 0.9, 1)

        worded = millimetres if has_targets else lambda miss: nodes[0].worded(np.array([miss]))
        missed = [
            f"{name} is missed by {worded(miss)} on frame {made.clip.start + frame}"
            for goal, (name, miss, frame) in enumerate(zip(names, made.misses, made.frames, strict=True))
            if made.is_missed(goal)
        ]
        report = planting_report(made.clip, host.body)
        self.warn(*(f"{text}: it is outside what the family can reach from there" for text in missed[:MOST_NAMED]))
        self.warn(match_warning(made.worst, "The family's end and start"), *report.warnings)
        met = f"{len(goals) - len(missed)} of {counted(len(goals), 'target' if has_targets else 'value')} met"
        return f"{met}, in {synthesis.frames_of(made.clip.start, made.clip)}; {report.summary}"

    def _targets(self, context: Context) -> list[Object]:
        if self.targets and self.targets not in bpy.data.collections:
            raise MotionError(f'There is no collection named "{self.targets}"')
        among = bpy.data.collections[self.targets].all_objects if self.targets else context.selected_objects
        rig = context.active_object
        if not (found := [obj for obj in among or () if obj != rig and obj.find_armature() != rig]):
            advice = "Choose a collection of objects, or select some with the rig active"
            raise MotionError(f"There are no targets. {advice}")
        current_layer(context).update()
        return sorted(found, key=lambda obj: re.sub(r"\d+", lambda digits: digits[0].zfill(9), obj.name))

    def _values(self, item: FamilyItem) -> tuple[list[str], list[float]]:
        words = self.amounts.replace(",", " ").split()
        if item.size > 1:
            raise MotionError("A series needs a function that gives one number")
        if not words or not all(re.fullmatch(r"[-+]?(\d{1,6}\.?\d*|\.\d+)", word) for word in words):
            raise MotionError("Give the values as numbers with commas between them, such as 30, -90, 0")
        return [f"Value {number}, {word}," for number, word in enumerate(words, start=1)], list(map(float, words))
