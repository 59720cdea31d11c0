"""The bone that has a rig's root motion."""

from ..body import Body
from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import length

LOW = 0.3  # of the hips' height, under which a bone above them is a root on the floor and no second pelvis
AT_REST = 1e-4  # radians, and metres on a person


def height_at_rest(body: Body, bone: int) -> float:
    """Measures how far a bone is above the soles in the reference pose."""
    soles = min(foot.sole.in_pose(body.reference_pose)[:, 2].min() for foot in body.feet)
    return float(body.reference_pose.positions[bone, 2] - soles)


def root_of(body: Body) -> int | None:
    """Finds the bone that carries a body's root motion: the last one above the hips that stands near the floor."""
    above = [bone for bone in body.skeleton.tree.path(0, body.root_bone)[:-1] if bone not in body.skeleton.welded]
    roots = [bone for bone in above if abs(height_at_rest(body, bone)) < LOW * height_at_rest(body, body.root_bone)]
    return roots[-1] if roots else None


def moving_root(clip: Clip, source: Body) -> int | None:
    """Finds the source's root, if it ever leaves its rest pose."""
    if (root := root_of(source)) is None:
        return None
    (turns, places), rest = clip.pose_of([root]), source.skeleton.rest
    turned, moved = rot.angle(rot.change(rest.rotations[root], turns)), length(places - rest.positions[root])
    return root if max(turned.max(), moved.max() / source.size) > AT_REST else None
