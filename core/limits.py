"""The largest take that is read. Beyond it, a tool would need more memory than a workstation has."""

MOST_BONES = 4_000
MOST_FRAMES = 1_000_000
MOST_POSES = 20_000_000  # frames times bones


def most_frames(bones: int) -> int:
    """Gives the longest take that a skeleton may have. Its object counts as one of the `bones`."""
    return min(MOST_FRAMES, MOST_POSES // bones)
