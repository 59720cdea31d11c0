"""What operators say about their result."""

from dataclasses import dataclass, field
from math import degrees

from ...core.adapt.audit import LOWEST_CLIMB, WORST_SEAM, Audit
from ...core.adapt.recognition import BoneMap
from ...core.adapt.roles import label
from ...core.body import Body
from ...core.clip import Clip
from ...core.feet.checking import WORST_SINKING, WORST_SLIDE, measure_sinking, measure_slide
from ...core.wording import counted, listed, millimetres, part_name
from ..bridge.bodies.characters import Character
from ..bridge.bodies.decisions import axis_name
from ..bridge.rigs.rigs import PlainRig
from ..bridge.scenes import scene_rate
from ..bridge.takes.takes import Take


@dataclass
class Report:
    summary: str
    figures: dict[str, float]
    warnings: list[str] = field(default_factory=list)


def planted(clip: Clip, body: Body, before: float | None = None) -> Report:
    """A contact that could not be met gets a warning."""
    slide, sinking = measure_slide(clip, body), measure_sinking(clip, body)
    warnings = [
        f"The {part_name(fault.where)} still {verb} {millimetres(fault.amount)} at frame {fault.frame}"
        for fault, limit, verb in ((slide.worst, WORST_SLIDE, "slides"), (sinking, WORST_SINKING, "sinks"))
        if fault.amount > limit
    ]
    if not slide.steps:
        return Report("no steps found", {"steps": 0}, warnings)
    change = millimetres(slide.mean) if before is None else f"{millimetres(before)} to {millimetres(slide.mean)}"
    figures = {"steps": slide.steps, "mean_slide_mm": 1000 * slide.mean, "worst_slide_mm": 1000 * slide.worst.amount}
    return Report(f"{counted(slide.steps, 'step')} planted, slide {change}", figures, warnings)


def retargeted(take: Take, character: Character, found: Audit) -> Report:
    """Words a retarget's audit, with what was guessed of the two rigs."""
    summary = f"limbs within {degrees(found.mean_angle):.1f}° of the source on average"
    if found.climb.amount > LOWEST_CLIMB:
        summary += f", stands {millimetres(found.climb.amount)} above the floor at frame {found.climb.frame}"
    if found.seam is not None and found.seam.amount <= WORST_SEAM:
        summary += ", loop closed"
    if take.up[2] < 1:
        summary += f", stood upright from {axis_name(take.up)} by {take.upright.reason}"
    figures = {
        "mean_limb_angle": degrees(found.mean_angle),
        "worst_limb_angle": degrees(found.angle.amount),
        "sinking_mm": 1000 * found.sinking.amount,
        "hovering_mm": 1000 * found.hovering.amount,
        **({} if found.seam is None else {"seam_mm": 1000 * found.seam.amount}),
    }
    warnings = found.warnings()
    if take.upright.doubted is not None and take.rig.obj.motionwright.up == "AUTO":
        axis = axis_name(take.upright.doubted)
        warnings.append(f"The source lies along {axis}, and was left so. If it should stand, set its Up to {axis}")
    assert take.bone_map
    doubts = _doubts(take.rig, take.bone_map), _doubts(character.rig, character.bone_map)
    return Report(summary, figures, [*warnings, *filter(None, doubts)])


def _doubts(rig: PlainRig, found: BoneMap) -> str:
    if not found.doubtful:
        return ""
    names = [
        f'{label(role)} "{rig.skeleton.names[bone]}"' for role, bone in found.bones.items() if role in found.doubtful
    ]
    return f'On "{rig.obj.name}", these were told by shape alone: {listed(names)}. Check them in Bone Map'


def rate_note(clip: Clip) -> str:
    if abs(clip.fps / scene_rate() - 1) < 0.02:
        return ""
    return f". The take seems to be {clip.fps:.4g} fps in a {scene_rate():.4g} fps scene: see Match Frame Rate"
