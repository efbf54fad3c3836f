"""How every Numba kernel is compiled and where its machine code is kept."""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from platformdirs import user_cache_path

# Leaves out the flags that assume no NaN or infinity: a blank is a NaN.
_FAST_MATH = {"reassoc", "contract", "nsz"}
# Numba's cache folder is one setting for the process, and jobs import their kernels at the same time.
_FOLDER_LOCK = threading.Lock()
_IMPORT = re.compile(r"^from (core[\w.]*) import", re.MULTILINE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    with _FOLDER_LOCK:
        shared_folder = numba.config.CACHE_DIR
        root = Path(shared_folder or user_cache_path("cohortlens"))
        numba.config.CACHE_DIR = str(root / _source_hash(function.__module__))
        try:
            return _compile(function, cache=True)
        finally:
            numba.config.CACHE_DIR = shared_folder


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so pays for no reference counts."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _compile[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    compiler = numba.njit(
        nogil=True, fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    return cast(Function, compiler(function))


@cache
def _source_hash(module: str) -> str:
    """Numba misses an edit to a helper in another file, so all that a module builds on names its cache."""
    modules = [module]
    for name in modules:
        modules += [found for found in _IMPORT.findall(_compiled_source(name)) if found not in modules]
    return "kernels-" + hashlib.sha256("".join(map(_compiled_source, modules)).encode()).hexdigest()[:16]


@cache
def _compiled_source(module: str) -> str:
    """Empty for a module without compiled code."""
    path = Path(__file__).parent.parent.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_text("utf-8") if path.is_file() else ""
    return source if "numba" in source or "core.kernels" in source else ""
