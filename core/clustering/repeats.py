"""Running a method again: for each k, or on a resampled or a simulated class."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.method import ClusteringOptions, Fit, Quick, Sweep
from core.progress import Report, ignore
from core.threads import spread

_TINY_TABLE = 1_500  # cells


def for_each[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Sequence[Task], table: Floats, report: Report
) -> list[Outcome]:
    """Spread work on a `table` over the cores, unless it is tiny."""
    return spread(work, tasks, report, small=table.size <= _TINY_TABLE)


def for_each_k(fit: Callable[[int], Fit], ks: Sequence[int], table: Floats, report: Report) -> list[Fit]:
    """With the largest k first, since it takes longest."""
    return for_each(fit, ks[::-1], table, report)[::-1]


def labels_of(sweep: Sweep) -> Quick:
    """A sweep in the place of a quick run, with all of its care."""
    return lambda matrix, ks, options: np.array([fit.labels for fit in sweep(matrix, ks, options, ignore)])


def partitions(quick: Quick, matrix: Floats, ks: Sequence[int], options: ClusteringOptions) -> Labels:
    """A row of labels for each k. Where too few rows differ for a k, the finest partition stands in."""
    distinct = distinct_rows(matrix, enough=ks[-1])
    found = quick(matrix, ks[: bisect_right(ks, distinct)] or [distinct], options)
    return found.take(range(len(ks)), axis=0, mode="clip")


def distinct_rows(matrix: Floats, enough: int) -> int:
    """How many rows differ from each other, counting no further than `enough`."""
    seen = set()
    for row in matrix:
        seen.add((row + 0.0).tobytes())  # -0.0 becomes 0.0
        if len(seen) == enough:
            break
    return len(seen)


def part_of(report: Report, done: int, now: int, total: int) -> Report:
    """Report on `now` repeats that follow `done` others."""
    report(done / total)
    return lambda share: report((done + share * now) / total)
