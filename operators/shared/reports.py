"""What operators say about the feet of their result."""

from dataclasses import dataclass, field

from ...core.body import Body
from ...core.clip import Clip
from ...core.feet.checking import measure_sinking, measure_slide
from ...core.feet.ground import Ground
from ..bridge.scenes import scene_rate
from ..wording import counted, millimetres, part_name

WORST_SLIDE, WORST_SINKING = 0.005, 0.01


@dataclass
class Report:
    summary: str
    figures: dict[str, float]
    warnings: list[str] = field(default_factory=list)


def planted(clip: Clip, body: Body, before: float | None = None, ground: Ground | None = None) -> Report:
    """A contact that could not be met gets a warning."""
    slide, sinking = measure_slide(clip, body), measure_sinking(clip, body, ground)
    warnings = [
        f"The {part_name(fault.where)} still {verb} {millimetres(fault.amount)} at frame {fault.frame}"
        for fault, limit, verb in ((slide.worst, WORST_SLIDE, "slides"), (sinking, WORST_SINKING, "sinks"))
        if fault.amount > limit
    ]
    change = millimetres(slide.mean) if before is None else f"{millimetres(before)} to {millimetres(slide.mean)}"
    figures = {
        "steps": slide.steps,
        "mean_slide_mm": 1000 * slide.mean,
        "worst_slide_mm": 1000 * slide.worst.amount,
        "sinking_mm": 1000 * sinking.amount,
    }
    return Report(
        f"{counted(slide.steps, 'step')} planted, slide {change}" if slide.steps else "no steps found",
        figures,
        warnings,
    )


def rate_note(clip: Clip) -> str:
    if abs(clip.fps / scene_rate() - 1) < 0.02:
        return ""
    return f". The take seems to be {clip.fps:.4g} fps in a {scene_rate():.4g} fps scene: see Match Frame Rate"
