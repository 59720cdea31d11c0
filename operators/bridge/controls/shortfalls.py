"""Says what keeps a control rig from showing a clip, and refuses one that it cannot show at all."""

from collections.abc import Mapping

import numpy as np

from ....core.adapt.recognition import recognise
from ....core.adapt.roles import MAIN_ROLES
from ....core.errors import MotionError
from ....core.wording import MM_PER_METRE
from ..properties.access import pose_bones, pose_of
from ..rigs.evaluation import active_constraints, follows_another_object
from ..rigs.rigs import PlainRig
from .description import Description

# As shares of the rig's extent: what is worth a warning, and what counts as not working at all.
SHORT, REFUSED = 0.005, 0.08
# Blender's IK squashes a limb by a few percent as it bends, which moves the knee or elbow and nothing else.
MIDDLE_WEIGHT = 0.2
WAY_THROUGH = "Press Onto Plain Skeleton, under Retarget, to work on a copy of the character that has no controls"


def shortfall(rig: PlainRig, description: Description, distances: Mapping[int, np.ndarray], start: int) -> str:
    """Words how far the nodes are from their places, and blames the constraint above the first joint that is off."""
    keyed = {joint for control in description.controls for joint in control.follows}
    led = {bone.name for bone in pose_bones(rig.obj) if follows_another_object(bone)}
    nodes = [node for node in rig.members[1:].tolist() if rig.hierarchy.names[node] in keyed | led]
    if not nodes:
        return ""
    gaps = np.array([distances[node] for node in nodes])
    shares = gaps.max(axis=1) / rig.key_sizes[1]
    middles = {control.follows[1] for control in description.controls if len(control.follows) == 3}
    shares *= [MIDDLE_WEIGHT if rig.hierarchy.names[node] in middles else 1 for node in nodes]
    if shares.max() >= SHORT:
        shares *= np.isin(nodes, _body_nodes(rig))
    if shares.max() < SHORT:
        return ""
    first = int(np.argmax(shares > min(REFUSED, shares.max() / 2)))
    bone = pose_of(rig.obj).bones[rig.hierarchy.names[nodes[first]]]
    holder = next((holder for holder in (*bone.parent_recursive, bone) if active_constraints(holder)), None)
    cause = f'The constraint "{active_constraints(holder)[-1].name}" on "{holder.name}"' if holder else "The rig"
    distance = MM_PER_METRE * gaps[first].max() * abs(rig.sizes[0, 0])
    text = f'{cause} keeps "{bone.name}" {distance:.0f} mm from its place at frame {start + gaps[first].argmax()}'
    if shares.max() > REFUSED or (holder and holder.name in led):
        raise MotionError(f"{text}. {WAY_THROUGH}")
    return text


def _body_nodes(rig: PlainRig) -> np.ndarray:
    """The trunk and the limbs, or all of a rig that is no body. A tongue or a skirt goes where its constraints say."""
    bones = recognise(rig.skeleton, chosen=rig.roles).bones
    if "hips" not in bones:
        return rig.members
    main = [bones[role] for role in MAIN_ROLES if role in bones]
    return rig.members[np.any(rig.skeleton.tree.below[:, main], axis=1)]
