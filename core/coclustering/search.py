"""The best blocks for each pair of numbers of clusters: restarts, and then starts from what was found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from core.arrays import Labels
from core.coclustering.descent import descend
from core.coclustering.table import Table
from core.progress import Report, ignore
from core.sampling import sample_rows
from core.threads import spread, stop_flag

type Shape = tuple[int, int]  # the numbers of row clusters and of column clusters

_ROUNDS = 100
_SAMPLE = 4_000  # rows on which a longer table is searched
_FEWEST_FOR_STARTS, _ROWS_A_COLUMN = 600, 8  # random starts need fewer still, unless the table is wide
_TINY_TABLE = 48  # rows and columns together, up to which every start ends with exact moves
_EXACT_WORK = 6_000_000  # points times blocks times rounds


@dataclass(frozen=True, eq=False)
class Fit:
    """Labels, and the bits that their blocks keep."""

    rows: Labels
    columns: Labels
    kept: float = 0.0


type Fits = dict[Shape, Fit]


def search(table: Table, shapes: Sequence[Shape], restarts: int, seed: int, report: Report = ignore) -> Fits:
    """No shape may have more clusters than the table has rows or columns."""
    seed %= 2**32
    few = max(_FEWEST_FOR_STARTS, _ROWS_A_COLUMN * table.shape[1])

    def start(sample: Table, report: Report) -> Fits:
        return _for_each(
            lambda shape, report: from_random_starts(sample, shape, restarts, seed, report), shapes, report
        )

    def start_and_refine(sample: Table, report: Report) -> Fits:
        most = few if sample.shape[0] > 2 * few else sample.shape[0]
        fits = _through_sample(start, sample, most, seed, lambda done: report(0.5 * done))
        return _refined(sample, fits, restarts, seed, lambda done: report(0.5 + 0.5 * done))

    return _through_sample(start_and_refine, table, _SAMPLE, seed, report)


def improve(table: Table, shape: Shape, start: Fit, seed: int, exact: bool = False) -> Fit:
    """One descent. Exact moves cost a logarithm for each point and block, so large tables get few."""
    rows, columns = start.rows.copy(), start.columns.copy()
    points = sum(table.shape)
    affordable = min(_EXACT_WORK // (points * shape[0] * shape[1]), _ROUNDS)
    rounds = _ROUNDS, affordable if exact or points <= _TINY_TABLE else 0
    lines = table.by_row, table.by_column
    return Fit(
        rows, columns, descend(*lines, 1 + table.scores, shape, rows, columns, seed, rounds, stop_flag())
    )


def from_random_starts(table: Table, shape: Shape, restarts: int, seed: int, report: Report = ignore) -> Fit:
    """The best of several descents."""
    generator = np.random.default_rng([seed, *shape])
    if sum(table.shape) <= _TINY_TABLE // 2:  # many optima, and each start is next to free
        restarts *= 4
    # Many column clusters would learn the random row clusters by heart, so they come in later.
    coarse = shape[0], shape[1] if shape[1] <= 4 * shape[0] + 4 else max(shape[0], 2)
    rows, columns = (
        generator.integers(0, clusters, (restarts, points), np.int32)
        for clusters, points in zip(coarse, table.shape, strict=True)
    )
    best = _best(table, coarse, list(map(Fit, rows, columns, strict=True)), generator, report)
    while coarse != shape:
        coarse = shape[0], min(4 * coarse[1], shape[1])
        best = _best(table, coarse, [best], generator, lambda _: report(1))
    return best


def _through_sample(
    find: Callable[[Table, Report], Fits], table: Table, most: int, seed: int, report: Report
) -> Fits:
    """Find blocks among at most so many rows, and finish them on all."""
    if table.shape[0] <= most:
        return find(table, report)
    chosen = sample_rows(table.shape[0], most, seed)
    fits = find(table.take(chosen), lambda done: report(0.5 * done))

    def extend(shape: Shape, _: Report) -> Fit:
        rows = np.full(table.shape[0], -1, np.int32)
        rows[chosen] = fits[shape].rows
        return improve(table, shape, Fit(rows, fits[shape].columns), seed)

    return _for_each(extend, list(fits), lambda done: report(0.5 + 0.5 * done))


def _refined(table: Table, fits: Fits, restarts: int, seed: int, report: Report) -> Fits:
    def refine(shape: Shape, report: Report) -> Fit:
        """Splitting the clusters of a smaller shape also ensures that a larger one never keeps less."""
        generator = np.random.default_rng([seed, *shape, 1])
        fewer_rows = max((each for each in fits if each[1] == shape[1] and each < shape), default=None)
        fewer_columns = max((each for each in fits if each[0] == shape[0] and each < shape), default=None)
        starts = [fits[each] for each in (fewer_rows, fewer_columns) if each]
        starts += _dissolved(fits[shape], shape, restarts // 2, generator)
        best = _best(table, shape, starts, generator, report, fits[shape])
        return improve(table, shape, best, seed, exact=True)

    def report_refined(_: float) -> None:
        report(refined / len(fits))

    refined = 0
    for _, alike in groupby(sorted(fits, key=sum), key=sum):
        found = _for_each(refine, list(alike), report_refined)
        fits |= found
        refined += len(found)
        report_refined(0)
    return fits


def _for_each(work: Callable[[Shape, Report], Fit], shapes: Sequence[Shape], report: Report) -> Fits:
    """Several shapes get a thread each. A single one leaves the threads to its starts."""
    if len(shapes) == 1:
        return {shapes[0]: work(shapes[0], report)}
    return dict(zip(shapes, spread(lambda shape: work(shape, ignore), shapes, report), strict=True))


def _dissolved(fit: Fit, shape: Shape, count: int, generator: np.random.Generator) -> Iterable[Fit]:
    """Starts without one of the clusters. They undo the usual trap: one cluster in two, and two in one."""
    choices = [(side, label) for side in (0, 1) if 3 < shape[side] <= 20 for label in range(shape[side])]
    for choice in generator.permutation(len(choices))[:count]:
        side, label = choices[choice]
        labels = [fit.rows, fit.columns]
        labels[side] = np.where(labels[side] == label, np.int32(-1), labels[side])
        yield Fit(labels[0], labels[1])


def _best(
    table: Table,
    shape: Shape,
    starts: Sequence[Fit],
    generator: np.random.Generator,
    report: Report,
    *rivals: Fit,
) -> Fit:
    def run(task: tuple[Fit, int]) -> Fit:
        return improve(table, shape, *task)

    tasks = list(zip(starts, generator.integers(0, 2**32, len(starts)).tolist(), strict=True))
    fits = spread(run, tasks, report, small=not table.large)
    return max((*rivals, *fits), key=lambda fit: fit.kept)
