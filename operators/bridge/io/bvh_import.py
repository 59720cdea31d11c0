"""Blender's BVH importer builds the rig. It sets one key at a time, so it is given the first frame alone."""

import tempfile
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Object, PoseBone

from ....core.geometry import rotations as rot
from ....core.geometry.vectors import X
from ....core.io.bvh import read_bvh
from ....core.work import Work, stage
from .. import notes
from ..curves import actions, channels, keys
from ..properties.access import current_layer

Y_UP = rot.about(X, np.pi / 2)  # how the importer stands a file up


def import_bvh(path: Path) -> Work[float]:
    """Imports a BVH file as the active object, and returns its frames a second."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        bvh = yield from stage(read_bvh(file), 0, 0.4)
    with tempfile.TemporaryDirectory() as folder:
        text = replace(bvh, table=np.nan_to_num(bvh.table[:1])).text()
        (first := Path(folder, path.name)).write_text(text, encoding="utf-8")
        bpy.ops.import_anim.bvh(filepath=str(first))
    obj, frames = cast(Object, current_layer().objects.active), np.arange(len(bvh.table)) + 1.0
    # The importer has made the curves in the order of the file's tracks.
    groups = [list(curves) for _, curves in groupby(actions.curves_of(obj), lambda curve: curve.data_path)]
    for number, (curves, track) in enumerate(zip(groups, bvh.tracks(), strict=True)):
        bone = cast(PoseBone, obj.path_resolve(curves[0].data_path.rpartition(".")[0]))
        rest = rot.relative(Y_UP, np.array(bone.bone.matrix_local.to_quaternion()))
        if curves[0].data_path.endswith("location"):
            values = rot.unrotate(rest, track)
        else:
            near = np.array([[curve.evaluate(1) for curve in curves]])
            turns = rot.relative(rest, rot.multiply(track, rest))
            values = channels.encode(turns[:, None], bone.rotation_mode, near)[:, 0]
        for curve, column in zip(curves, values.T, strict=True):
            keys.write(curve, frames, column)
        yield 0.4 + 0.6 * number / len(groups)
    obj.update_tag(refresh={"TIME"})
    for warning in bvh.warnings:
        notes.add(f'"{path.name}": {warning}')
    return bvh.rate
