"""Analyses spread themselves over the cores, where the linear algebra's own threads only get in the way.

On a busy machine those threads wait for each other, which made small problems a hundred times slower.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_inside = 0
_limits = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so it is lifted when the last of several analyses ends."""
    global _inside
    with _lock:
        if not _inside:
            _limits.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1))
        _inside += 1
    try:
        yield
    finally:
        with _lock:
            _inside -= 1
            if not _inside:
                _limits.close()


@lru_cache(maxsize=1)
def _libraries(_with_scipy: bool) -> ThreadpoolController:
    """Finding them takes longer than a small analysis. SciPy brings a BLAS of its own."""
    return ThreadpoolController().select(user_api="blas")
