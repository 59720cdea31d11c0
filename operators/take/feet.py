"""Fixing and checking the feet."""

from typing import Any

from bpy.props import BoolProperty, IntProperty

from ...core.wording import counted, millimetres, part_name
from ...core.work import Work, stage
from ..base.forms import FormOperator
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.options import EasedRangeOptions


class MOTIONWRIGHT_OT_fix_footskate(EasedRangeOptions, FormOperator):
    """Plant the feet of the active rig's take, so that they neither slide nor sink"""

    bl_idname = "motionwright.fix_footskate"
    bl_label = "Fix Footskate"

    keep_path: BoolProperty(
        name="Keep Path",
        description="Fit the steps to the body's travel. When off, the travel is fitted to the steps",
        default=True,
    )

    def work(self, context: Any) -> Work[str]:
        from ...core.blend.looped import planted_whole
        from ...core.errors import MotionError
        from ...core.feet.checking import measure_slide
        from ...core.feet.detection import with_contacts
        from ...core.stack.reports import planting_report
        from ..bridge.takes import edits, takes
        from ..shared import reports

        take = yield from stage(takes.open_take(context.active_object), 0, 0.15)
        body, scope = take.known_body, edits.scope_of(take, self)
        if not self.keep_path and scope.stop - scope.start < len(take.clip):
            raise MotionError("Fitting the travel to the steps moves all that follows, so it needs the whole take")
        clip = with_contacts(take.clip, body)
        result = scope.applied(clip, (yield from stage(planted_whole(clip, body, self.keep_path), 0.2, 0.85)))
        before, after = (whole.cut(scope.start, scope.stop) for whole in (clip, result))
        report = planting_report(after, body, measure_slide(before, body).mean)
        yield from stage(take.commit(result), 0.85, 1)
        self.warn(*report.warnings)
        return report.summary[0].upper() + report.summary[1:] + reports.rate_note(result)


class MOTIONWRIGHT_OT_check_motion(MotionOperator):
    """Measure slide, floor penetration and pops, and go to the worst frame"""

    bl_idname = "motionwright.check_motion"
    bl_label = "Check Motion"
    writes = False

    jump: BoolProperty(name="Go to Worst Frame", description="Show the frame with the worst fault", default=True)

    def work(self, context: Any) -> Work[str]:
        from ...core.feet.checking import (
            POP,
            WORST_SINKING,
            WORST_SLIDE,
            Fault,
            find_pops,
            measure_sinking,
            measure_slide,
        )
        from ...core.feet.detection import with_contacts
        from ..bridge.takes import takes
        from ..shared import reports

        obj = context.active_object
        take = yield from takes.open_take(obj)
        body, clip = take.known_body, with_contacts(take.clip, take.known_body)
        slide, sinking, pops = measure_slide(clip, body), measure_sinking(clip, body), find_pops(clip, body)
        findings = [
            ("Slide", f"{millimetres(slide.mean)} a step" if slide.steps else "No steps", slide.worst, WORST_SLIDE),
            ("Floor", f"{millimetres(sinking.amount)} deep", sinking, WORST_SINKING),
            ("Pops", str(len(pops) or "None"), pops[0] if pops else Fault(), POP),
        ]
        settings = context.scene.motionwright
        settings.findings.clear()
        action: Any = action_of(obj)
        settings.checked, settings.checked_keys = (
            (action or obj).name,
            action.motionwright.revision if action else "",
        )
        for name, summary, fault, limit in findings:
            item = settings.findings.add()
            item.name, item.summary, item.frame, item.is_fault = name, summary, fault.frame, fault.amount > limit
        name, _, worst, limit = max(findings, key=lambda finding: finding[2].amount / finding[3])
        text = f"Slide {findings[0][1]} over {counted(slide.steps, 'step')}, " if slide.steps else "No steps found, "
        text += f"{millimetres(sinking.amount)} through the floor, {counted(len(pops), 'pop')}"
        if worst.amount > limit:
            if self.jump:
                context.scene.frame_set(worst.frame)
            text += f". Worst: {worst.where if name == 'Pops' else part_name(worst.where)} at frame {worst.frame}"
        return text + reports.rate_note(clip)


class MOTIONWRIGHT_OT_go_to_frame(QuickOperator):
    """Show this frame"""

    bl_idname = "motionwright.go_to_frame"
    bl_label = "Go to Frame"
    bl_options = {"INTERNAL"}
    needs, writes = None, False

    frame: IntProperty(name="Frame", description="The frame to show")

    def run(self, context: Any) -> str:
        context.scene.frame_set(self.frame)
        return ""
