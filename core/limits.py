"""The largest take that is read. Beyond it, a tool would need more memory than a workstation has."""

from .errors import MotionError

MOST_BONES = 4_000
MOST_FRAMES = 1_000_000
MOST_POSES = 20_000_000  # frames times bones


def most_frames(bones: int) -> int:
    """Gives the longest take that a skeleton may have. Its object counts as one of the `bones`."""
    return min(MOST_FRAMES, MOST_POSES // bones)


def check_length(frames: int, most: int) -> None:
    """Refuses a take that is longer than a rig's limit."""
    if frames > most:
        raise MotionError(
            f"That is a take of {frames:,} frames, and the limit for this rig is {most:,}. "
            "Look for a stray key far from the others, or work in shorter parts"
        )
