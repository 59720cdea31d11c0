"""What Blender has lately made of a rig's channel values, since playing one frame of Rigify takes milliseconds.

Importing this loads no numpy.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from bpy.utils import escape_identifier

from .. import cache

if TYPE_CHECKING:
    import numpy as np

    from ..curves.channels import ChannelValues


MOST_POSES = 600_000  # frames times bones, at about 200 bytes each
SAME = 1e-6  # keys are kept in single precision


@dataclass(eq=False)
class EvaluatedPoses:
    """`build` is the rig's, and `others` has the values of the channels that move no bone."""

    build: int | None
    frames: "np.ndarray"
    basis: "ChannelValues"
    others: "dict[Any, np.ndarray]"
    bones: "np.ndarray"

    def shared_with(self, other: "EvaluatedPoses", rows: "np.ndarray") -> "tuple[np.ndarray, np.ndarray]":
        """Those of some rows that the other has too, with the same values; and where it has them."""
        import numpy as np

        if self.build is None or self.build != other.build or self.others.keys() != other.others.keys():
            return rows[:0], rows[:0]
        _, ours, theirs = np.intersect1d(self.frames[rows], other.frames, return_indices=True)
        ours, same = rows[ours], np.ones(len(ours), bool)
        for key, values in self.others.items():
            same &= np.isclose(values[ours], other.others[key][theirs], rtol=SAME, atol=SAME)
        for own, their in zip(self.basis, other.basis, strict=True):
            gaps = own[ours] - their[theirs]
            frames, nodes = np.nonzero(np.einsum("fni,fni->fn", gaps, gaps) > SAME**2)
            a, b = own[ours[frames], nodes], their[theirs[frames], nodes]
            if own is self.basis.rotations:
                b *= np.copysign(1, (a * b).sum(axis=1, keepdims=True))
            same[frames[~np.isclose(a, b, rtol=SAME, atol=SAME).all(axis=1)]] = False
        return ours[same], theirs[same]


_latest: list[EvaluatedPoses] = cache.kept([])
_lent: WeakSet[EvaluatedPoses] = cache.kept(WeakSet())


def keep(trial: EvaluatedPoses) -> None:
    _latest[:] = [*(other for other in _latest if other is not trial), trial]
    while sum(other.bones[..., 0, 0].size for other in _latest) > MOST_POSES:
        del _latest[0]


def lend(trial: EvaluatedPoses) -> None:
    """It serves for as long as its owner holds it, whatever its size."""
    _lent.add(trial)


def recall(trial: EvaluatedPoses) -> "np.ndarray":
    """Fills in the trial's bones on the frames for which they are known, and returns a mask of those."""
    import numpy as np

    is_known = np.zeros(len(trial.frames), bool)
    for other in [*reversed(_latest), *_lent]:
        ours, theirs = trial.shared_with(other, np.flatnonzero(~is_known))
        if len(ours):
            trial.bones[ours], is_known[ours] = other.bones[theirs], True
            if other in _latest:
                keep(other)
    return is_known


def forget() -> None:
    _latest.clear()
    _lent.clear()


def build_of(obj: Any, keyed: Iterable[str]) -> int | None:
    """Changes with the rig's bones, and with properties and constraints that are neither `keyed` nor driven.

    None if other objects have a say in its pose.
    """
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    read = (target.id for driver in drivers for variable in driver.driver.variables for target in variable.targets)
    if any(source not in (None, obj, obj.data) for source in read):
        return None
    moving = {*keyed, *(driver.data_path for driver in drivers)}
    settings = _custom(obj, "") | _custom(obj.data, "data")
    settings["drivers"] = tuple((curve.mute, curve.driver.expression) for curve in drivers)
    for bone in obj.pose.bones:
        path = f'pose.bones["{escape_identifier(bone.name)}"]'
        settings[path] = bone.rotation_mode, bone.bone.matrix_local.copy().freeze()
        settings |= _custom(bone, path) | (_plain(bone, path, "ik_") if bone.is_in_ik_chain else {})
        for constraint in bone.constraints:
            own = f'{path}.constraints["{escape_identifier(constraint.name)}"]'
            targets = {f"{own}.targets[{n}]": item for n, item in enumerate(getattr(constraint, "targets", ()))}
            for place, holder in {own: constraint, **targets}.items():
                if getattr(holder, "target", None) not in (None, obj):
                    return None
                settings |= _plain(holder, place)
    above = obj.parent and obj.parent.matrix_world.copy().freeze()
    return hash((obj.session_uid, above, *(item for item in settings.items() if item[0] not in moving)))


def _custom(holder: Any, path: str) -> dict[str, Any]:
    numbers = ((name, value) for name, value in holder.items() if isinstance(value, int | float))
    return {f'{path}["{escape_identifier(name)}"]': value for name, value in numbers}


def _plain(holder: Any, path: str, part: str = "") -> dict[str, Any]:
    """Its settings whose names have this part."""
    return {f"{path}.{name}": getattr(holder, name) for name in _setting_names(holder.bl_rna, part)}


@lru_cache
def _setting_names(rna: Any, part: str) -> list[str]:
    return [
        prop.identifier
        for prop in rna.properties
        if part in prop.identifier and prop.identifier not in ("active", "show_expanded")
        if not (prop.is_readonly or prop.type == "COLLECTION" or getattr(prop, "is_array", False))
    ]
