"""Reads a pickle's arrays without running any of it.

Each allowed name gets a stand-in from this module. Even numpy's own builders are never reached, since a pickle can
make them allocate any amount of memory, or read bytes as pointers.
"""

import math
import pickle
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO

import numpy as np

from ..errors import MotionError

TORCH_STORAGES = {
    "FloatStorage": "<f4",
    "DoubleStorage": "<f8",
    "HalfStorage": "<f2",
    "LongStorage": "<i8",
    "IntStorage": "<i4",
    "ByteStorage": "u1",
    "BoolStorage": "b1",
}


class _Type:
    """Stands in for `numpy.dtype`: numbers, text or objects, and no records."""

    def __init__(self, code: str, *_flags: object) -> None:
        if not re.fullmatch(r"[biufSUO]\d{1,6}", code):
            raise MotionError("it holds an array that is neither of numbers nor of text")
        self.dtype = np.dtype(object if code[0] == "O" else code)

    def __setstate__(self, state: Sequence[object]) -> None:
        self.dtype = self.dtype.newbyteorder(">" if state[1] == ">" else "<")


class Pickled:
    """Stands in for an array. Its `content` is a list if it held objects."""

    content: object = None

    def __init__(self, *_placeholders: object) -> None:
        pass

    def __setstate__(self, state: tuple[int, list[int], _Type, bool, bytes | list[object]]) -> None:
        _, shape, kind, is_fortran, data = state
        self.content = data if isinstance(data, list) else _array(data, kind, shape, "F" if is_fortran else "C")


def _array(data: bytes, kind: _Type, shape: Sequence[int] = (), order: str = "C") -> np.ndarray:
    return np.frombuffer(data, kind.dtype).reshape(shape, order="F" if order == "F" else "C")


def _tensor(storage: np.ndarray, start: int, shape: list[int], strides: list[int], *_rest: object) -> np.ndarray:
    # numpy refuses a view that reaches outside its buffer.
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, int(start) * size, [int(stride) * size for stride in strides])


def _joblib_array(file: BytesIO) -> type:
    class JoblibArray(Pickled):
        """joblib writes an array's bytes into the stream, straight after its description."""

        def __setstate__(self, state: dict) -> None:  # type: ignore[override]
            if state["dtype"].dtype.hasobject:
                self.content = read_pickle(file)
                return
            if state.get("numpy_array_alignment_bytes"):
                file.read(file.read(1)[0])
            data = file.read(math.prod(map(int, state["shape"])) * state["dtype"].dtype.itemsize)
            self.content = _array(data, state["dtype"], state["shape"], state["order"])

    return JoblibArray


_ALLOWED: dict[str, object] = {
    "collections.OrderedDict": lambda: {},
    "collections.defaultdict": lambda *_factory: {},
    "builtins.dict": None,
    "builtins.list": None,
    "numpy.dtype": _Type,
    "numpy.ndarray": None,
    "numpy.core.multiarray._reconstruct": Pickled,
    "numpy.core.multiarray.scalar": lambda kind, data: _array(data, kind).item(),
    "numpy.core.numeric._frombuffer": _array,
    "_codecs.encode": lambda text, _codec: text.encode("latin-1"),  # how protocol 2 holds bytes
    "torch._utils._rebuild_tensor_v2": _tensor,
    **{f"torch.{name}": np.dtype(code).str for name, code in TORCH_STORAGES.items()},
}


def _as_list(load: Callable[["_Unpickler"], None]) -> Callable[["_Unpickler"], None]:
    def load_list(self: "_Unpickler") -> None:
        load(self)
        self.stack[-1] = list(self.stack[-1])

    return load_list


class _Unpickler(pickle._Unpickler):
    """The unpickler written in Python never reads ahead, which joblib's arrays rely on."""

    stack: list
    read: Callable[[int], bytes]
    dispatch = dict(pickle._Unpickler.dispatch)

    def __init__(self, file: BytesIO, storages: Mapping[str, bytes]) -> None:
        super().__init__(file, encoding="bytes")
        self._allowed = _ALLOWED | {"joblib.numpy_pickle.NumpyArrayWrapper": _joblib_array(file)}
        self._storages = storages

    def find_class(self, module: str, name: str) -> object:
        if (known := f"{module}.{name}".replace("numpy._core", "numpy.core")) not in self._allowed:
            raise MotionError(f'it asks to run "{known[:80]}", and only plain arrays are read from a pickle')
        return self._allowed[known]

    def persistent_load(self, key: Sequence[str]) -> np.ndarray:
        if key[1] not in map(_ALLOWED.get, (f"torch.{name}" for name in TORCH_STORAGES)):
            raise ValueError("unknown storage")
        return np.frombuffer(self._storages[key[2]], key[1])

    def _load_state(self) -> None:
        state = self.stack.pop()
        if not isinstance(self.stack[-1], _Type | Pickled):
            raise MotionError("it holds an object that is not a plain array")
        self.stack[-1].__setstate__(state)

    def _load_bytearray(self) -> None:
        """Takes what is there, not the memory that the file claims."""
        self.stack.append(self.read(struct.unpack("<Q", self.read(8))[0]))

    dispatch[pickle.BUILD[0]] = _load_state  # type: ignore[assignment]
    dispatch[pickle.BYTEARRAY8[0]] = _load_bytearray  # type: ignore[assignment]


# A few hundred bytes of nested tuples, used as a key, would take years to hash. A list cannot be a key.
for _code in (pickle.TUPLE, pickle.TUPLE1, pickle.TUPLE2, pickle.TUPLE3, pickle.FROZENSET):
    _Unpickler.dispatch[_code[0]] = _as_list(_Unpickler.dispatch[_code[0]])  # type: ignore[assignment, arg-type]


def read_pickle(file: BytesIO, storages: Mapping[str, bytes] | None = None) -> object:
    """Returns a pickle's dicts, lists, plain values and arrays. `storages` are the tensors' bytes in a torch file."""
    return _Unpickler(file, storages or {}).load()
