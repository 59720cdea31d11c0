"""Reads the document and the arrays of a glTF 2.0 file, binary or not."""

import base64
import json
import struct
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ..errors import MotionError
from .arrays import read_bytes

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
JSON_START, CHUNK_HEADER = 20, 8  # bytes
# What a document that breaks the specification raises, as it is followed.
DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, struct.error)


class GltfFile:
    """Holds a file's JSON as `document`. `size` counts the bytes that have been read for it."""

    def __init__(self, path: Path) -> None:
        data, self._folder = read_bytes(path), path.parent
        self._buffers, self.size = dict[int, bytes](), len(data)
        self._arrays, self._values = dict[int, np.ndarray](), 0
        if data.startswith(b"glTF"):
            end = JSON_START + struct.unpack_from("<I", data, JSON_START - CHUNK_HEADER)[0]
            data, self._binary = data[JSON_START:end], data[end + CHUNK_HEADER :]
        self.document = json.loads(data)

    def array(self, index: int) -> np.ndarray:
        """Returns an accessor's values, (count, width)."""
        if index not in self._arrays:
            self._arrays[index] = self._read_array(index)
            self._values += self._arrays[index].size
        # Any number of accessors can point at the same bytes.
        if self._values > self.size:
            raise MotionError("it claims more keys than it holds")
        return self._arrays[index]

    def _read_array(self, index: int) -> np.ndarray:
        accessor = self.document["accessors"][index]
        if "sparse" in accessor or "bufferView" not in accessor:
            raise MotionError("its keys are sparse or compressed. Export it without compression")
        view, dtype = (
            self.document["bufferViews"][accessor["bufferView"]],
            np.dtype(COMPONENTS[accessor["componentType"]]),
        )
        width, start = WIDTHS[accessor["type"]], int(view.get("byteOffset", 0)) + int(accessor.get("byteOffset", 0))
        stride = max(int(view.get("byteStride", 0)), width * dtype.itemsize)
        shape, data = (int(accessor["count"]), width), self._buffer(view["buffer"])
        if start < 0 or start + (shape[0] - 1) * stride + width * dtype.itemsize > len(data):
            raise MotionError("it claims more keys than it holds")
        with np.errstate(invalid="ignore"):
            values = np.ndarray(shape, dtype, data, start, (stride, dtype.itemsize)).astype(float)
        if dtype.kind != "f":
            return np.maximum(values / np.iinfo(dtype).max, -1)
        return np.where(np.isfinite(values), values, np.nan)

    def _buffer(self, index: int) -> bytes:
        if index not in self._buffers:
            uri = self.document["buffers"][index].get("uri")
            if uri is None:
                self._buffers[index] = self._binary
            elif uri.startswith("data:"):
                self._buffers[index] = base64.b64decode(uri.partition(",")[2])
            else:
                path = (self._folder / unquote(uri)).resolve()
                if not (path.is_relative_to(self._folder.resolve()) and path.is_file()):
                    raise MotionError(f'its keys are in "{uri[:80]}", which must lie in the same folder')
                self._buffers[index] = read_bytes(path)
                self.size += len(self._buffers[index])
        return self._buffers[index]


def moves_bare_nodes(path: Path) -> bool:
    """Tells whether a file has animation and no skin, so that Blender's importer would make no armature of it."""
    try:
        document = GltfFile(path).document
        return bool(document.get("animations")) and not document.get("skins")
    except DAMAGE:
        return False
