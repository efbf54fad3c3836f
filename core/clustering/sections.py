"""Keeping a class's sections from passing for its clusters."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.arrays import Floats, Ints, Labels
from core.clustering.method import Fit, Plan, Quick
from core.clustering.result import Clustering
from core.gradebook.guards_sections import SECTION_HEADING, sections_of
from core.gradebook.model import Gradebook
from core.progress import Report

_MOST_ISLANDS = 60
_COINCIDING = 0.9


def islands(matrix: Floats) -> list[Ints]:
    """The sets of students that have no item in common with each other, not even by way of others."""
    if not np.isnan(matrix[:16].sum(axis=1)).all():
        return [np.arange(len(matrix))]
    present, left, found = ~np.isnan(matrix), np.arange(len(matrix)), list[Ints]()
    while len(left) and len(found) < _MOST_ISLANDS:
        inside, size = np.arange(len(left)) == 0, 0
        while size < (size := int(inside.sum())) < len(left):
            inside |= present[:, present[inside].any(axis=0)].any(axis=1)
        found.append(left[inside])
        present, left = present[~inside], left[~inside]
    return [*found, left] if len(left) else found


def matched_by_level(plan: Plan) -> Plan:
    """No mark says which cluster of one island goes with which of another, so match them by rank."""

    def sweep(matrix: Floats, ks: Sequence[int], options: Any, report: Report) -> list[Fit]:
        fits, ranked = plan.sweep(matrix, ks, options, report), _ranker(matrix)
        return [replace(fit, labels=ranked(fit.labels, fit.k)) for fit in fits]

    return replace(plan, sweep=sweep, quick=quick_by_level(plan.quick))


def quick_by_level(quick: Quick) -> Quick:
    """The same for the checks' repeat runs."""
    return lambda matrix, ks, options: np.array(
        list(map(_ranker(matrix), quick(matrix, ks, options), ks, strict=True))
    )


def _ranker(matrix: Floats) -> Callable[[Labels, int], Labels]:
    levels = np.nansum(matrix, axis=1) / np.maximum((~np.isnan(matrix)).sum(axis=1), 1)
    return partial(_ranked, islands(matrix), levels)


def _ranked(parts: Sequence[Ints], levels: Floats, labels: Labels, k: int) -> Labels:
    ranked = labels.copy()
    for part in parts:
        members = part[labels[part] >= 0]
        sizes = np.bincount(labels[members], minlength=k)
        used = np.flatnonzero(sizes)
        means = np.bincount(labels[members], levels[members], k)[used] / sizes[used]
        ranks = np.zeros(k, np.int32)
        ranks[used[means.argsort(kind="stable")]] = ((np.arange(len(used)) + 0.5) * k) // max(len(used), 1)
        ranked[members] = ranks[labels[members]]
    return ranked if len(np.unique(ranked)) == len(np.unique(labels)) else labels


def noting_sections(result: Clustering, book: Gradebook) -> Clustering:
    """Say so where the groups that were found are the sections, though all had the same items."""
    if not result.distinct_groups or result.k == 1 or result.split_by:
        return result
    labels = result.solution().labels
    rows = np.flatnonzero(labels >= 0)
    for heading in filter(SECTION_HEADING.search, book.attributes):
        sections = sections_of(book.attributes[heading], rows)
        cells = np.bincount(sections * result.k + labels[rows], minlength=(sections.max() + 1) * result.k)
        table = cells.reshape(-1, result.k)
        whole = table.max(axis=1).sum() >= _COINCIDING * len(rows) and len(table) * 4 <= len(rows)
        if whole and len(set(table.argmax(axis=1).tolist())) == result.k:
            caution = (
                f"These groups follow “{heading}”, so they may reflect different tasks or marking. "
                f"To compare like with like, filter by “{heading}”."
            )
            return replace(result, split_by=heading, cautions=(*result.cautions, caution))
    return result
