"""Keeping a class's sections from passing for its clusters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Floats, Ints, Labels
from core.clustering.method import Fit, Sweep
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


def matched_by_level(sweep: Sweep) -> Sweep:
    """No mark says which cluster of one island goes with which of another, so match them by rank."""

    def matched(matrix: Floats, ks: Sequence[int], options: Any, report: Report) -> list[Fit]:
        parts = islands(matrix)
        levels = np.nansum(matrix, axis=1) / np.maximum((~np.isnan(matrix)).sum(axis=1), 1)
        return [
            replace(fit, labels=_ranked(fit.labels, fit.k, parts, levels))
            for fit in sweep(matrix, ks, options, report)
        ]

    return matched


def _ranked(labels: Labels, k: int, parts: Sequence[Ints], levels: Floats) -> Labels:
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
        table = np.bincount(sections * result.k + labels[rows], minlength=(sections.max() + 1) * result.k)
        table = table.reshape(-1, result.k)
        whole = table.max(axis=1).sum() >= _COINCIDING * len(rows) and len(table) * 4 <= len(rows)
        if whole and len(set(table.argmax(axis=1).tolist())) == result.k:
            caution = (
                f"These groups follow “{heading}”, so they may reflect different tasks or marking. "
                f"To compare like with like, filter by “{heading}”."
            )
            return replace(result, split_by=heading, cautions=(*result.cautions, caution))
    return result
