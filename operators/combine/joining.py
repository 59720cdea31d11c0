"""Takes one after another."""

from itertools import pairwise
from typing import Any

from bpy.props import EnumProperty

from ...core.errors import MotionError
from ...core.wording import counted
from ...core.work import Work, stage
from ..base.choosing import TakeOperator, action_name
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.blending import MetricOptions, TransitionOptions


class MOTIONWRIGHT_OT_transition(TransitionOptions, MetricOptions, TakeOperator):
    """Go on from the take into another, which is moved to meet it"""

    bl_idname = "motionwright.transition"
    bl_label = "Transition"

    other: action_name("Into", "The take that follows")

    def unused(self) -> set[str]:
        return {name for name in ("leave", "enter") if not getattr(self, f"use_{name}")}

    def is_ready(self, context: Any) -> bool:
        return bool(self.other)

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        from ...core.blend.transitions import best_bridge, chained, with_room
        from ...core.edit.scope import frame_of
        from ...core.stack.reports import match_note, match_warning
        from ..bridge.takes import other_takes, takes
        from ..shared import mixes

        action = other_takes.find_action(self.other)
        take = yield from stage(takes.open_take(context.active_object), 0, 0.15)
        mixer = mixes.Mixer(take, self.metric)
        own = mixer.own()
        other = yield from stage(mixer.other(action), 0.15, 0.45)
        leave = frame_of(take.clip, self.leave) if self.use_leave else None
        enter = other_takes.frame_of(action, other.clip, self.enter) if self.use_enter else None
        own, other = with_room([own, other], [leave is not None or enter is not None or bool(self.length)])
        way = best_bridge(own, other, leave, enter, self.length or None)
        clip, report = yield from stage(mixer.planted(chained([own, other], [way])), 0.45, 0.8)
        yield from stage(mixer.commit(clip, np.arange(len(clip)).clip(max=way.leave + len(way.clip))), 0.8, 1)
        self.warn(match_warning(way.distance), *report.warnings)
        first = clip.start + way.leave
        return (
            f'Into "{action.name}" over frames {first} to {first + len(way.clip) - 1}, '
            f"{match_note(way.distance)}; {report.summary}"
        )


class MOTIONWRIGHT_OT_build_sequence(MotionOperator):
    """Chain the takes of the Sequence list into a new action. Building again replaces it, unless it was changed"""

    bl_idname = "motionwright.build_sequence"
    bl_label = "Build Sequence"

    def work(self, context: Any) -> Work[str]:
        from dataclasses import replace

        from ...core.blend.transitions import Bridge, best_bridge, chained, with_room
        from ...core.clip import Marker
        from ...core.stack.reports import match_note, match_warning
        from ..bridge.takes import new_takes, other_takes
        from ..shared import mixes

        obj, settings = context.active_object, context.scene.motionwright.sequence
        items = list(settings.takes)
        if len(items) < 2 or not all(item.action for item in items):
            raise MotionError("Give the Sequence list at least two rows, and a take in each")
        mixer = mixes.Mixer((yield from stage(new_takes.open_host(obj), 0, 0.1)), settings.metric)
        opened = {}
        for number, action in enumerate(wanted := list(dict.fromkeys(item.action for item in items))):
            work = mixer.other(action)
            opened[action] = yield from stage(
                work, 0.1 + 0.4 * number / len(wanted), 0.1 + 0.4 * (number + 1) / len(wanted)
            )
        plain, ways, warnings = [opened[item.action] for item in items], list[Bridge](), []
        sources = with_room(plain, [bool(a.use_leave or b.use_enter or a.length) for a, b in pairwise(items)])
        markers, frames = [Marker(0, items[0].action.name)], 0
        for number, (before, after) in enumerate(pairwise(items)):
            first, second = plain[number : number + 2]
            names, earliest = f'"{before.action.name}" and "{after.action.name}"', ways[-1].enter + 1 if ways else 0
            try:
                leave = other_takes.frame_of(before.action, first.clip, before.leave) if before.use_leave else None
                enter = other_takes.frame_of(after.action, second.clip, after.enter) if after.use_enter else None
                ways.append(
                    best_bridge(sources[number], sources[number + 1], leave, enter, before.length or None, earliest)
                )
            except MotionError as error:
                raise MotionError(f"Between {names}: {error}") from None
            frames += ways[-1].leave - earliest + len(ways[-1].clip)
            markers.append(Marker(frames - len(ways[-1].clip) // 2, after.action.name))
            warnings.append(match_warning(ways[-1].distance, names))
            yield 0.5
        mixer.take.rig.check_size(range(frames + len(sources[-1]) - ways[-1].enter))
        clip, report = yield from stage(mixer.planted(chained(sources, ways)), 0.5, 0.8)
        clip = replace(clip, start=context.scene.frame_start, markers=tuple(sorted({*clip.markers, *markers})))
        yield from stage(new_takes.give(mixer.take, clip, "Sequence", settings.result), 0.8, 1)
        settings.result = action_of(obj)
        self.warn(*warnings, *report.warnings)
        worst = match_note(max(way.distance for way in ways))
        return f"{counted(len(items), 'take')} in {counted(len(clip), 'frame')}, at worst {worst}; {report.summary}"


class MOTIONWRIGHT_OT_add_sequence_take(QuickOperator):
    """Add a take to the end of the Sequence list"""

    bl_idname = "motionwright.add_sequence_take"
    bl_label = "Add Take to Sequence"
    needs = None

    action: action_name("Take", "If empty: the first row gets the rig's own take, and later ones are left to choose")

    def run(self, context: Any) -> str:
        from ..bridge.takes.other_takes import find_action

        settings = context.scene.motionwright.sequence
        action = (
            find_action(self.action) if self.action else None if settings.takes else action_of(context.active_object)
        )
        settings.takes.add().action = action
        settings.active_take = len(settings.takes) - 1
        return ""


class MOTIONWRIGHT_OT_remove_sequence_take(QuickOperator):
    """Remove the highlighted take from the Sequence list"""

    bl_idname = "motionwright.remove_sequence_take"
    bl_label = "Remove Take from Sequence"
    needs = None

    def run(self, context: Any) -> str:
        settings = context.scene.motionwright.sequence
        settings.active_take = self.remove_from(settings.takes, settings.active_take, "take")
        return ""


class MOTIONWRIGHT_OT_move_sequence_take(QuickOperator):
    """Play the highlighted take earlier or later in the sequence"""

    bl_idname = "motionwright.move_sequence_take"
    bl_label = "Move Take in Sequence"
    needs = None

    direction: EnumProperty(
        name="Direction",
        description="Which way it moves",
        items=[("UP", "Earlier", "Before the take above"), ("DOWN", "Later", "After the take below")],
    )

    def run(self, context: Any) -> str:
        settings = context.scene.motionwright.sequence
        index = settings.active_take
        if 0 <= (goal := index + (1 if self.direction == "DOWN" else -1)) < len(settings.takes) > index:
            settings.takes.move(index, goal)
            settings.active_take = goal
        return ""
