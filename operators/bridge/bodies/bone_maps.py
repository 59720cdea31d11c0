"""The bone map that is stored on a rig and shown to the artist."""

from ....core.adapt.recognition import BoneMap, recognise
from ....core.adapt.roles import REQUIRED, ROLES, anatomy_of, label
from ....core.anatomy import Anatomy
from ....core.clip import Clip
from ....core.errors import UnknownBodyError
from ....core.skin import Skin
from ..properties import FORMAT_VERSION
from ..properties.access import rig_record
from ..rigs.rigs import PlainRig
from ..takes.records import check_version


def find_map(rig: PlainRig, clip: Clip | None, skin: Skin | None) -> BoneMap:
    """Recognises a rig's parts, under the artist's own choices. A chosen bone that was renamed is looked for again."""
    check_version(rig_record(rig.obj), rig.obj.name)
    chosen = dict(rig.roles)
    for row in (row for row in rig_record(rig.obj).bone_map if row.is_chosen):
        if (joint := rig.joint_of(row.bone)) is not None or not row.bone:
            chosen[row.name] = "" if joint is None else rig.skeleton.names[joint]
    return recognise(rig.skeleton, clip, chosen, skin)


def anatomy_from(rig: PlainRig, found: BoneMap) -> Anatomy:
    """Returns the anatomy that a bone map gives, and refuses one that lacks needed parts."""
    try:
        return anatomy_of(rig.skeleton, found.bones)
    except UnknownBodyError as error:
        raise unknown_body(rig, error) from None


def unknown_body(rig: PlainRig, error: UnknownBodyError) -> UnknownBodyError:
    """Returns the error with the rig's name, and what to do about it."""
    advice = "Open Bone Map, press Find Bones and fill in the marked rows"
    return UnknownBodyError(f'"{rig.obj.name}" is not recognised: {error}. {advice}')


def store_map(rig: PlainRig, found: BoneMap) -> None:
    """Writes a bone map into the rig's rows. A row that agrees with the artist's choice stays chosen."""
    if rig.obj.library:
        return
    record = rig_record(rig.obj)
    record.version = FORMAT_VERSION
    for role in ROLES:
        row = record.bone_map.get(role) or record.bone_map.add()
        name = rig.skeleton.names[found.bones[role]] if role in found.bones else ""
        chosen = row.is_chosen and (rig.joint_of(row.bone) if row.bone else None) == found.bones.get(role)
        row.name, row.label, row.bone = role, label(role).title(), name
        row.is_chosen, row.is_doubtful = chosen, role in found.doubtful or (role in REQUIRED and not name)
