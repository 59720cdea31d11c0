"""Keeps BLAS to one thread. A solve's matrices are small, and on a busy machine threads mostly wait for each other."""

from contextlib import AbstractContextManager, nullcontext

import scipy.linalg  # noqa: F401  A controller knows only the libraries that are loaded when it is made.

try:
    from threadpoolctl import ThreadpoolController
except ImportError:  # a checkout that is linked into Blender has no wheels
    _controller = None
else:
    _controller = ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Limits BLAS for the length of a block, which must not yield: the limit holds for the whole process."""
    return _controller.limit(limits=1, user_api="blas") if _controller else nullcontext()
