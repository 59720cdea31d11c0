"""Errors whose message is meant for the artist."""


class MotionError(Exception):
    """The input cannot be used. The message says what is wrong and what to do."""


class UnknownBodyError(MotionError):
    """A rig lacks parts that the tool needs."""


def check_frame(frame: int, frames: range, take: str = "the take") -> None:
    if frame not in frames:
        raise MotionError(f"Frame {frame} is not in {take}, which runs from {frames.start} to {frames.stop - 1}")
