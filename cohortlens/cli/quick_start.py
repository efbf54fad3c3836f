"""What a process that runs one analysis can skip. Its time is nearly all imports."""

from typing import Any


def load_kernels_without_compiler() -> None:
    """Before it looks in its cache, Numba imports all that compiling needs, which takes a third of a command.

    Cached code needs only the runtime that allocates arrays. On a miss, the compiler sets itself up.
    """
    from numba.core.caching import Cache
    from numba.core.runtime import rtsys

    def load_overload(cache: Any, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    Cache.load_overload = load_overload
