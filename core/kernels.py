"""How every Numba kernel is compiled and where its machine code is kept."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Leaves out the flags that assume no NaN or infinity: a blank is a NaN.
_FAST_MATH = {"reassoc", "contract", "nsz"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    shared_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(shared_folder or user_cache_path("cohortlens")) / _source_hash())
    try:
        return _compile(function, cache=True)
    finally:
        numba.config.CACHE_DIR = shared_folder


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so pays for no reference counts."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _compile(function: Function, **options: bool) -> Function:
    compiler = numba.njit(
        nogil=True, fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    return cast(Function, compiler(function))


@cache
def _source_hash() -> str:
    """Numba misses an edit to a helper in another file, so all compiled source names the cache folder."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    compiled = (source for source in sources if b"numba" in source or b"core.kernels" in source)
    return "kernels-" + hashlib.sha256(b"".join(compiled)).hexdigest()[:16]
