"""What the artist is told of planted feet, and of how well takes match."""

from dataclasses import dataclass, field

from ..body import Body
from ..clip import Clip
from ..compare.poses import likeness
from ..feet.checking import WORST_SINKING, WORST_SLIDE, measure_sinking, measure_slide
from ..wording import counted, millimetres, part_name


@dataclass
class Report:
    """A line for the artist, the figures behind it, and any warnings."""

    summary: str
    figures: dict[str, float]
    warnings: list[str] = field(default_factory=list)


def planting_report(clip: Clip, body: Body, before: float | None = None) -> Report:
    """Measures the slide, and warns of a contact that could not be met. `before` is the mean slide there was."""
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


def match_note(distance: float) -> str:
    """Words how well two takes match."""
    return f"a {likeness(distance)} match, joints {100 * distance:.0f} cm apart"


def match_warning(distance: float, what: str = "The takes") -> str:
    """Words a warning if the match is poor, and is empty otherwise."""
    if likeness(distance) != "poor":
        return ""
    return (
        f"{what} have little in common: at best, their joints are {100 * distance:.0f} cm apart. "
        "This is the best result there is; a take between the two would help"
    )
