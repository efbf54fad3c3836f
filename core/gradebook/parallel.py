"""Spreading the work on a large table over the cores. Arrow and NumPy release the interpreter's lock."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

_WORTH_THREADS = 200_000


def thread_count(cells: int) -> int:
    """How many threads a job on this many cells deserves."""
    return min(int(pa.cpu_count()), 8) if cells >= _WORTH_THREADS else 1


def each[Task, Outcome](work: Callable[[Task], Outcome], tasks: Sequence[Task], cells: int) -> list[Outcome]:
    """`work` on every task, in order. The kernels' pool would make reading wait for Numba to load."""
    if thread_count(cells) == 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(thread_count(cells)) as pool:
        return list(pool.map(work, tasks))


def both[Outcome, Other](
    first: Callable[[], Outcome], second: Callable[[], Other], cells: int
) -> tuple[Outcome, Other]:
    """The outcomes of two jobs that need nothing from each other."""
    if thread_count(cells) == 1:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        started = pool.submit(first)
        other = second()
        return started.result(), other
