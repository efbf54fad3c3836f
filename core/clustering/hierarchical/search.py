"""One tree of the students, cut at each k."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Labels
from core.clustering.distortion import scored
from core.clustering.hierarchical import HierarchicalOptions, Linkage
from core.clustering.hierarchical.items import MOST_ITEMS, item_groups, item_tree
from core.clustering.hierarchical.tree import cut_range, cuts
from core.clustering.hierarchical.ward import ward
from core.clustering.method import Fit, Plan
from core.clustering.pairs import bridged, settled, squared_gap, usual_gap
from core.clustering.result import Solution
from core.clustering.verdict.by_links import judge_by_links
from core.clustering.verdict.by_spread import kmeans_tester
from core.clustering.verdict.decision import judge_with
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.kernels import kernel
from core.progress import Report, ignore
from core.threads import spread

MOST_STUDENTS_IN_PAIRS = 8_000  # their distances take 256 MB, and SciPy works on a copy
_CELLS_PER_TASK = 50_000_000


def plan(book: Gradebook, prepared: Prepared, options: HierarchicalOptions) -> Plan:
    students, items = prepared.matrix.shape
    if options.linkage != "ward" and students > MOST_STUDENTS_IN_PAIRS:
        raise InputError(
            f"The {options.linkage} linkage holds the distance between every two students, so its limit is "
            f"{MOST_STUDENTS_IN_PAIRS:,} students, and there are {students:,}. Choose the Ward linkage, or "
            "filter the class."
        )
    shared: dict[str, NDArray[Any]] = {"leaves": prepared.rows}
    cautions: tuple[str, ...] = ()
    if items > MOST_ITEMS:
        cautions = (f"There is no tree of items, since its limit is {MOST_ITEMS:,} items.",)
    else:
        merges = item_tree(prepared.matrix, options.linkage)
        shared |= {"item_merges": merges, "item_labels": item_groups(merges, options.item_k)}
        if options.item_k > items:
            cautions = (f"The items are cut into {items} groups, since there are no more items than that.",)

    def with_items(
        matrix: Floats, ks: Sequence[int], options: HierarchicalOptions, report: Report
    ) -> list[Fit]:
        first, *rest = sweep(matrix, ks, options, report)
        return [replace(first, shared={**first.shared, **shared}, cautions=cautions), *rest]

    matrix, compact = bridged(prepared.matrix), options.linkage != "single"
    judge = partial(judge_with, kmeans_tester(matrix, options.seed)) if compact else partial(judge_by_links)
    return Plan(matrix, with_items, _quick, partial(judge, students=prepared.rows), _steepest, compact)


def sweep(matrix: Floats, ks: Sequence[int], options: HierarchicalOptions, report: Report) -> list[Fit]:
    """`height` is that of the last merge below a cut, and `next_height` that of the first above it."""
    merges = student_tree(matrix, options.linkage, report)
    fits = []
    for k, labels in zip(ks, cuts(merges, ks), strict=True):
        low, high = cut_range(merges, k)
        facts = {"height": low, "next_height": high if k > 1 else None}
        fits.append(replace(scored(matrix, labels, k), facts=facts, shared={"merges": merges}))
    return fits


def _quick(matrix: Floats, ks: Sequence[int], options: HierarchicalOptions) -> Labels:
    return cuts(student_tree(matrix, options.linkage, ignore), ks)


def student_tree(matrix: Floats, linkage: Linkage, report: Report) -> Floats:
    """SciPy's linkage matrix of the rows of a prepared matrix."""
    students = len(matrix)
    if linkage == "ward" or students == 1:
        return ward(matrix, report)
    from scipy.cluster import hierarchy

    distances, usual = np.empty(students * (students - 1) // 2), usual_gap(matrix)
    step = _CELLS_PER_TASK // matrix.size + 1
    spread(
        lambda start: _fill_distances(matrix, usual, start, min(start + step, students), distances),
        range(0, students, step),
        report,
    )
    return np.asarray(hierarchy.linkage(distances, linkage))


def _steepest(solutions: Sequence[Solution]) -> int:
    """The cut above which the height grows by the largest factor, short of a cluster for each student."""

    def rise(solution: Solution) -> float:
        roomy = 1 < solution.k * 2 <= sum(solution.sizes)
        return float(roomy * (solution.facts["next_height"] or 0) / (solution.facts["height"] + 1e-300))

    return max(solutions, key=lambda solution: (rise(solution), solution.k == 2)).k


@kernel
def _fill_distances(matrix: Floats, usual: float, start: int, end: int, distances: Floats) -> None:
    students = len(matrix)
    for first in range(start, end):
        offset = first * (2 * students - first - 3) // 2 - 1
        for second in range(first + 1, students):
            distances[offset + second] = np.sqrt(settled(squared_gap(matrix[first], matrix[second], usual)))
