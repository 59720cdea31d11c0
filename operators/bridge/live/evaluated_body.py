"""The body that channel values would show, whatever stands between the two: controls, or a moving parent."""

from dataclasses import replace

from bpy.types import Object

from ....core.clip import Clip
from ....core.feet.detection import with_contacts
from ....core.work import Work
from ..bodies.adapters import adapted
from ..controls.control_rig import ControlRig
from ..curves.channels import ChannelValues
from ..rigs.evaluation import EvaluatedRig, active_constraints, evaluate
from ..rigs.matrices import compose, decompose, inverse
from ..rigs.rigs import Reading
from ..takes.takes import Take, with_any_body


def body_take(keyed: Take, basis: ChannelValues, clip: Clip) -> Work[Take]:
    """Evaluates the body for other values of a take's channels, and their clip. It has contacts, if it is a body."""
    rig, reading = adapted(keyed.rig), keyed.rig.reading_of(basis, clip.fps, clip.start, keyed.clip.channels)
    if isinstance(rig, ControlRig):
        reading = yield from rig.showing(reading)
    if _is_driven(rig.obj):
        reading = _carried(reading, (yield from evaluate(rig.obj, rig.hierarchy, reading.frames)))
    take = with_any_body(replace(Take.of(rig, reading), clip=replace(reading.clip, contacts=clip.contacts)))
    return replace(take, clip=with_contacts(take.clip, take.body)) if take.body else take


def _is_driven(obj: Object) -> bool:
    """Whether more than its own keys may move the object."""
    parent = obj.parent
    return bool(active_constraints(obj) or (parent and (parent.animation_data or parent.pose or _is_driven(parent))))


def _carried(reading: Reading, shown: EvaluatedRig) -> Reading:
    """With the object where a moving parent or a constraint takes it."""
    own, now = (compose(*(part[:, 0] for part in basis)) for basis in (reading.basis, shown.basis))
    placement, clip = shown.placement @ inverse(now) @ own, reading.clip
    turns, offsets = clip.rotations.copy(), clip.offsets.copy()
    offsets[:, 0], turns[:, 0], _ = decompose(placement)
    return replace(reading, clip=replace(clip, rotations=turns, offsets=offsets), placement=placement)
