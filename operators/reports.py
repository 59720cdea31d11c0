"""What operators say about the feet of their result."""

from ..core.body import Body
from ..core.clip import Clip
from ..core.feet.checking import measure_sinking, measure_slide
from ..core.feet.ground import Ground
from .bridge.takes import scene_rate
from .runner import MotionOperator
from .wording import counted, millimetres, part_name

WORST_SLIDE, WORST_SINKING = 0.005, 0.01


def planted(
    operator: MotionOperator, clip: Clip, body: Body, before: float | None = None, ground: Ground | None = None
) -> str:
    """Returns the figures, and warns of a contact that could not be met."""
    slide, sinking = measure_slide(clip, body), measure_sinking(clip, body, ground)
    for fault, limit, verb in ((slide.worst, WORST_SLIDE, "slides"), (sinking, WORST_SINKING, "sinks")):
        if fault.amount > limit:
            operator.warn(
                f"The {part_name(fault.where)} still {verb} {millimetres(fault.amount)} at frame {fault.frame}"
            )
    change = millimetres(slide.mean) if before is None else f"{millimetres(before)} to {millimetres(slide.mean)}"
    return f"{counted(slide.steps, 'step')} planted, slide {change}" + rate_note(clip)


def rate_note(clip: Clip) -> str:
    if abs(clip.fps / scene_rate() - 1) < 0.02:
        return ""
    return f". The take seems to be {clip.fps:.4g} fps in a {scene_rate():.4g} fps scene: see Match Frame Rate"
