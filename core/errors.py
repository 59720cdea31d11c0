"""Errors whose message is meant for the artist."""


class MotionError(Exception):
    """Says that the input cannot be used: what is wrong, and what to do."""


class UnknownBodyError(MotionError):
    """Says that a rig lacks parts that the tool needs."""


def check_frame(frame: int, frames: range, take: str = "the take") -> None:
    """Refuses a frame that lies outside a take."""
    if frame not in frames:
        raise MotionError(f"Frame {frame} is not in {take}, which runs from {frames.start} to {frames.stop - 1}")
