"""How the frames of an edited take relate to those that it had, also before its start and after its end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ROUNDING = 0.65  # frames; origins are rounded, and a line that is fitted to them is a little off too


@dataclass
class Clock:
    """Maps time: new frame `frames[i]` came from frame `origins[i]` of a take that ran over the frames `span`."""

    frames: np.ndarray
    origins: np.ndarray
    span: range

    @property
    def is_loop(self) -> bool:
        """Tells whether it ends where it began, and so has no before or after."""
        return len(self.origins) > 1 and self.origins[0] == self.origins[-1]

    @cached_property
    def is_forward(self) -> bool:
        """Tells whether the take gets on, and never runs backward."""
        return bool(self.origins[-1] > self.origins[0] and (np.diff(self.origins) >= 0).all())

    @cached_property
    def is_steady(self) -> bool:
        """Tells whether the whole take is played at one speed."""
        (speed, _), ends = self.lines[0], self.origins[[0, -1]]
        is_whole = np.abs(ends - (self.span[0], self.span[-1])).max() <= abs(speed)
        return bool(self.is_forward and is_whole and _line(self.frames, self.origins))

    @cached_property
    def lines(self) -> list[tuple[float, float]]:
        """Returns the speed and offset of the line from new time to old, at the start and at the end."""
        return [_end_line(self.frames[::order], self.origins[::order]) for order in (1, -1)]

    def new_time(self, times: np.ndarray) -> np.ndarray:
        """Returns where old times have gone, for a clock that runs forward."""
        early, late = ((times - offset) / speed for speed, offset in self.lines)
        if self.is_steady:
            return early
        inside = np.interp(times, self.origins, self.frames)
        return np.where(times < self.origins[0], early, np.where(times > self.origins[-1], late, inside))

    def beyond(self, end: int, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the new frames before the start (0) or after the end (1) that reach as far as the old `times`
        outside the take, and the old time of each.
        """
        speed, offset = self.lines[end]
        outside = times[(times < self.span[0] - 0.5) | (times > self.span[-1] + 0.5)]
        new = np.round((outside - offset) / speed, 1)
        if end == 0:
            frames = np.arange(np.floor(new.min(initial=self.frames[0])), self.frames[0])
        else:
            frames = np.arange(self.frames[-1] + 1, np.ceil(new.max(initial=self.frames[-1])) + 1)
        return frames, speed * frames + offset


def _line(frames: np.ndarray, origins: np.ndarray) -> tuple[float, float] | None:
    """The speed and offset of a steady clock."""
    if origins[0] == origins[-1]:
        return None
    speed, offset = np.polyfit(frames, origins, 1)
    return (float(speed), float(offset)) if np.abs(speed * frames + offset - origins).max() <= ROUNDING else None


def _end_line(frames: np.ndarray, origins: np.ndarray) -> tuple[float, float]:
    """Through the longest steady stretch that the frames begin with."""
    count = len(frames)
    while count > 1 and not _line(frames[:count], origins[:count]):
        count //= 2
    # Beside a retimed range the take runs as it did, and the stretch may reach into the easing.
    is_as_before = np.ptp((origins - frames)[: count // 2 + 1]) == 0 and count < len(frames)
    line = None if is_as_before else _line(frames[:count], origins[:count])
    return line or (1.0, float(origins[0] - frames[0]))
