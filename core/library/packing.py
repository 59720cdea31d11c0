"""A take as compact bytes, to a twentieth of a millimetre. They hold plain arrays, and no code."""

import io
import zipfile
import zlib
from collections.abc import Mapping

import numpy as np

from ..adapt.bodies import body_of
from ..adapt.roles import anatomy_of
from ..clip import Clip
from ..contacts import Contact, Kind
from ..errors import MotionError
from ..geometry import rotations as rot
from ..geometry.vectors import unit
from ..skeleton import Skeleton
from .profiles import Motion

VERSION, FULL = 1, 32767  # of the format; the 16-bit number that stands for 1 in a quaternion


def packed(clip: Clip, roles: Mapping[str, int]) -> bytes:
    """Packs a take with the roles of its bones."""
    skeleton, file = clip.skeleton, io.BytesIO()
    turns = (rot.continuous(clip.rotations) * FULL).round().astype(np.int16)
    np.savez_compressed(
        file,
        header=[VERSION, clip.fps, clip.start],
        names=skeleton.names,
        parents=skeleton.parents,
        rest=np.hstack([skeleton.rotations, skeleton.offsets, skeleton.tails]),
        welded=np.array(sorted(skeleton.welded), int),
        roles=list(roles),
        bones=list(roles.values()),
        # Steps are small numbers, which compress. They wrap round, and so does their sum.
        steps=np.diff(turns, axis=0, prepend=np.zeros_like(turns[:1])).transpose(1, 2, 0).copy(),
        offsets=clip.offsets.astype(np.float32).transpose(1, 2, 0).copy(),
        contacts=np.array([(c.start, c.stop, c.part, c.kind.value) for c in clip.contacts], str),
    )
    return file.getvalue()


def arrays_in(data: bytes) -> dict[str, np.ndarray]:
    """Reads the arrays of an archive. Empty if the data is damaged."""
    try:
        return dict(np.load(io.BytesIO(data), allow_pickle=False))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return {}


def unpacked(data: bytes) -> Motion:
    """Reads what `packed` wrote."""
    if "header" not in (arrays := arrays_in(data)):
        raise MotionError("its copy in this file is damaged. Remove it, and add it again")
    version, fps, start = arrays["header"]
    if version > VERSION:
        raise MotionError("it was saved by a newer Motionwright. Update the add-on")
    rest = np.split(arrays["rest"], [4, 7], axis=1)
    names, welded = tuple(arrays["names"].tolist()), frozenset(arrays["welded"].tolist())
    skeleton = Skeleton(names, arrays["parents"], rest[0], rest[1], rest[2], welded)
    turns = unit(np.cumsum(arrays["steps"].transpose(2, 0, 1), axis=0, dtype=np.int16).astype(float, order="C"))
    offsets = arrays["offsets"].transpose(2, 0, 1).astype(float, order="C")
    contacts = tuple(Contact(int(a), int(b), part, Kind(kind)) for a, b, part, kind in arrays["contacts"].tolist())
    clip = Clip(skeleton, float(fps), turns, offsets, np.broadcast_to(1.0, offsets.shape), int(start), contacts)
    roles = dict(zip(arrays["roles"].tolist(), arrays["bones"].tolist(), strict=True))
    return Motion(clip, body_of(clip, None, anatomy_of(skeleton, roles)))
