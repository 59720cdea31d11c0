"""The builds of the example's two figures, and their skeletons."""

from ..mannequin import PERSON, Proportions, skeleton_of

__all__ = ["PERSON", "STUBBY", "skeleton_of"]

STUBBY = Proportions(
    leg=0.48, ankle=0.09, foot=0.15, hips=0.11, back=0.52, shoulders=0.2, arm=0.44, head=0.36, belly=0.26, limb=0.052
)
