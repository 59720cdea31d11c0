"""Takes that are loops already, as a game's clips are."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..body import Body
from ..clip import Clip
from ..edit.placing import Placing
from ..feet.planting import plant
from ..work import Work
from .loops import Loop, close_loop, travel_of
from .source import Source

REPEATS = 3  # a cycle to use, with one before and one after it


def loop_of(clip: Clip, body: Body) -> Loop | None:
    """Closes a loop exactly, and finds what it takes to repeat it. None if it is no loop."""
    if clip.cycle is None:
        return None
    closed = clip.closed()
    return Loop(closed, body, Placing(clip, body).bone, travel_of(closed, body), 0.0)


def unrolled(clip: Clip, body: Body, seconds: float) -> Clip:
    """Repeats a short loop to last this long, which gives transitions room. Any other take stays as it is."""
    times = int(np.ceil(seconds * clip.fps / max(len(clip) - 1, 1)))
    return replace(loop.repeated(times), markers=clip.markers) if times > 1 and (loop := loop_of(clip, body)) else clip


def keeping_loop(clip: Clip, body: Body, tool: Callable[[Clip], Work[Clip]]) -> Work[Clip]:
    """Runs a tool that knows nothing of loops. It gets a loop with repeats on both sides, so the result is one too."""
    loop = loop_of(clip, body)
    return (yield from loop.edited(tool)).clip if loop else (yield from tool(clip))


def planted_whole(clip: Clip, body: Body, keep_path: bool = True) -> Work[Clip]:
    """Plants as `plant` does, but a loop stays one."""
    return keeping_loop(clip, body, lambda whole: plant(whole, body, keep_path=keep_path))


def repeats_of(sources: Sequence[Source]) -> list[Source]:
    """Repeats the first take, which is a loop, and any other loops for longer still, so that all overlap a cycle."""
    first = sources[0].clip
    seconds = REPEATS * (len(first) - 1) / first.fps
    lengths = [seconds - 0.5 / first.fps, *[2 * seconds] * (len(sources) - 1)]
    return [
        Source(unrolled(source.clip, source.body, length), source.body, source.metric)
        for source, length in zip(sources, lengths, strict=True)
    ]


def one_cycle(blended: Source, times: np.ndarray, period: int) -> tuple[Clip, np.ndarray]:
    """Closes one cycle of a blend of `repeats_of`. `times` are the first take's, and those of the cycle are returned.

    It begins where that take does, if the blend holds such a cycle.
    """
    begins = min(np.ceil(max(times[0], 1) / period) * period, times[-1] - period)
    first, last = (int(np.abs(times - time).argmin()) for time in (begins, begins + period))
    own = (times[first : last + 1] - begins).clip(0, period) + begins % period
    return close_loop(blended, first, last).clip, np.where(own > period, own - period, own)
