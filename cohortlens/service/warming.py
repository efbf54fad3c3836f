"""Getting the methods' kernels ready in the background, ahead of the first analysis that needs them.

Compiling holds the interpreter and Numba's one lock for minutes. So as soon as a method turns out to need it,
the others are left to a second process, and this one then loads them from the cache.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence

from cohortlens.service.faults import going_on
from core.method import Method
from core.registry import find_method

# A request lets go of the interpreter at each query, and by default then waits 5 ms to have it back.
_TURN_SECONDS = 0.0005


class WarmUp:
    """`ready` is set while no analysis should have to wait for the compiler.

    `give_way` returns once no job is running.
    """

    def __init__(self, methods: Sequence[Method], give_way: Callable[[], None]) -> None:
        self.ready, self._stopping = threading.Event(), threading.Event()
        self._compiler: subprocess.Popen[bytes] | None = None
        if methods:
            threading.Thread(target=self._run, args=[methods, give_way], name="warm-up", daemon=True).start()
        else:
            self.ready.set()

    def close(self) -> None:
        self._stopping.set()
        if self._compiler:
            self._compiler.kill()

    def _run(self, methods: Sequence[Method], give_way: Callable[[], None]) -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_TURN_SECONDS)
        for done, method in enumerate(methods, 1):
            give_way()
            if self._stopping.is_set():
                break
            with going_on():
                if _rehearsal_compiles(method) and methods[done:] and not self._compiler:
                    self.ready.clear()
                    self._compile_apart(methods[done:])
            self.ready.set()
        sys.setswitchinterval(usual)

    def _compile_apart(self, methods: Sequence[Method]) -> None:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *(method.name for method in methods)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # whatever fails there is tried again here, and logged
        ) as self._compiler:
            self._compiler.wait()


def _rehearsal_compiles(method: Method) -> bool:
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as compiled:
        method.rehearse()
    return bool(compiled.buffer)


def _compile(names: Sequence[str]) -> None:
    """The second process. It ends with the first, however that ends, since its input is then closed."""

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)
    for name in names:
        find_method(name).rehearse()


if __name__ == "__main__":
    _compile(sys.argv[1:])
