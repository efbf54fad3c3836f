"""A co-clustering from start to finish."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels
from core.coclustering.chance import against_chance
from core.coclustering.criterion import criteria
from core.coclustering.method import CoclusterOptions
from core.coclustering.result import Blocks, Coclustering
from core.coclustering.search import Fit, search
from core.coclustering.source import source_of
from core.coclustering.table import Table
from core.errors import InputError
from core.gradebook.model import Gradebook, counted
from core.gradebook.sizes import check_limit
from core.progress import Listener, Progress, stage
from core.results import Recipe

_MOST_PAIRS = 400


def cocluster(book: Gradebook, options: CoclusterOptions, recipe: Recipe, progress: Listener) -> Coclustering:
    """The blocks are published before they are compared with chance."""
    check_limit(
        len(options.k) * len(options.column_k), _MOST_PAIRS, "pairs of numbers to try", "Narrow a range."
    )
    source = source_of(book, options, options.table)
    table = source.table
    ks, column_ks = (
        _possible(options.k, table.shape[0], "student"),
        _possible(options.column_k, table.shape[1], "item"),
    )
    report = stage(progress, "Finding blocks", 0, 0.6 if options.checks else 1)
    fits = search(table, list(product(ks, column_ks)), options.restarts, options.seed, report)
    values = criteria(table, fits)
    fits = {shape: _in_order(table, fit) for shape, fit in fits.items()}
    best = min(values, key=values.__getitem__)

    cautions = list(source.cautions)
    edges = zip(best, (ks, column_ks), table.shape, ("groups of students", "sets of items"), strict=True)
    if open_ends := [what for k, tried, size, what in edges if tried[0] < k == tried[-1] < size]:
        cautions.append(
            f"The suggestion has the most {' and '.join(open_ends)} that were tried, so more may fit better."
        )
    result = Coclustering(
        recipe=recipe,
        cautions=tuple(cautions),
        table="scores" if table.scores else "counts",
        solutions=tuple(
            Blocks(
                *shape,
                _among_all(fit.rows, source.rows, len(book.students)),
                _among_all(fit.columns, source.columns, len(book.items)),
                fit.kept,
                values[shape],
            )
            for shape, fit in fits.items()
        ),
        total_information=table.information,
        block_means=table.block_means(fits[best].rows, fits[best].columns),
        set_aside=source.set_aside,
    )
    if not options.checks or min(best) == 1:
        return result
    progress(Progress(0.6, "Comparing with chance", result))
    report = stage(progress, "Comparing with chance", 0.6, 1)
    return replace(result, chance=against_chance(table, best, options.seed, report))


def _possible(ks: Sequence[int], size: int, noun: str) -> list[int]:
    if size == 1 and ks[0] <= 2:  # a single item still sorts the students
        return [1]
    if ks[0] > size:
        raise InputError(
            f"Only {counted(size, noun)} can be used, which is too few for {ks[0]} clusters of {noun}s. Ask "
            f"for fewer, or use more {noun}s."
        )
    return [k for k in ks if k <= size]


def _in_order(table: Table, fit: Fit) -> Fit:
    """Highest students and easiest items first. Counts put each set of items by the group that favours it."""
    rows = _ranks(np.argsort(-_means(fit.rows, table.levels), kind="stable"))[fit.rows]
    if table.scores:
        order = np.argsort(-_means(fit.columns, table.column_means), kind="stable")
    else:
        means = table.block_means(rows, fit.columns)
        favour = means / means.mean(axis=1, keepdims=True)
        favour /= favour.sum(axis=0)
        order = np.lexsort((-favour.max(axis=0), favour.argmax(axis=0)))
    return Fit(rows, _ranks(order)[fit.columns], fit.kept)


def _means(labels: Labels, values: Floats) -> Floats:
    return np.asarray(np.bincount(labels, values) / np.bincount(labels)).round(12)


def _ranks(order: Ints) -> Labels:
    return np.argsort(order).astype(np.int32)


def _among_all(labels: Labels, places: Ints, size: int) -> NDArray[np.int16]:
    spread = np.full(size, -1, np.int16)
    spread[places] = labels
    return spread
