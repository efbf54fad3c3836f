"""The one thread pool over which kernels are spread."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numba
import numpy as np

from core.arrays import Mask

_REPORT_SECONDS = 0.1
_BLOCK_CELLS = 250_000
# Roomy, so that a long analysis never makes a short one queue. Threads start only when needed.
_pool = ThreadPoolExecutor(max_workers=256, thread_name_prefix="kernel")
_local = threading.local()


def stop_flag() -> Mask:
    """One flag, raised when this thread's work is no longer wanted. Long kernels look at it each pass."""
    flag: Mask | None = getattr(_local, "stop", None)
    return np.zeros(1, np.bool_) if flag is None else flag


def spread[Task, Outcome](
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    report: Callable[[float], None] | None = None,
    small: bool = False,
) -> list[Outcome]:
    """Do `work` on every task, on as many threads as `NUMBA_NUM_THREADS` allows, and keep the tasks' order.

    `report` gets the share that is done ten times a second, and cancels the rest by raising.
    A call from within a task runs on that task's thread. So does `small` work, on the caller's: it is mostly
    Python's own, for which threads would only queue.
    """
    if hasattr(_local, "stop"):
        return [work(task) for task in tasks]
    if small:
        return _in_turn(work, tasks, report)

    stop = np.zeros(1, np.bool_)
    waiting = iter(range(len(tasks)))
    outcomes: dict[int, Outcome] = {}

    def drain() -> None:
        _local.stop = stop
        for index in waiting:
            if stop[0]:
                return
            outcomes[index] = work(tasks[index])

    running = {_pool.submit(drain) for _ in range(min(numba.config.NUMBA_NUM_THREADS, len(tasks)))}
    try:
        while running:
            finished, running = wait(running, _REPORT_SECONDS, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            if running and report:
                report(len(outcomes) / len(tasks))
    finally:
        stop[0] = True
    return [outcomes[index] for index in range(len(tasks))]


def _in_turn[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Sequence[Task], report: Callable[[float], None] | None
) -> list[Outcome]:
    outcomes, reported = list[Outcome](), time.monotonic()
    for task in tasks:
        if report and time.monotonic() > reported + _REPORT_SECONDS:
            report(len(outcomes) / len(tasks))
            reported = time.monotonic()
        outcomes.append(work(task))
    return outcomes


def over_rows[Outcome](work: Callable[[int, int], Outcome], rows: int, columns: int) -> list[Outcome]:
    """Call `work(start, end)` on blocks of a table's rows. The blocks do not depend on the thread count."""
    block = max(_BLOCK_CELLS // columns // 64, 1) * 64
    if rows <= block:
        return [work(0, rows)]
    return spread(lambda start: work(start, min(start + block, rows)), range(0, rows, block))
