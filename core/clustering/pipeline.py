"""What every clustering of students shares: preparation, the k range, numbering, criteria and checks."""

import math
from collections.abc import Sequence
from pkgutil import resolve_name

import numpy as np

from core.arrays import Floats, Ints, Labels
from core.clustering.checks import with_checks
from core.clustering.method import ClusteringMethod, ClusteringOptions, Fit, Plan
from core.clustering.repeats import distinct_rows
from core.clustering.result import Clustering, Solution, best_k
from core.clustering.sections import islands, matched_by_level, noting_sections
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.kernels import kernel
from core.progress import Listener, Progress, stage

_FOUND = 0.2  # the share of the work that is done when the clusters can be drawn


def cluster_students(
    method: ClusteringMethod, book: Gradebook, options: ClusteringOptions, progress: Listener
) -> Clustering:
    """Run a method's sweep on a gradebook."""
    prepared = method.prepare(book, options)
    items = (prepared.book or book).items
    plan: Plan = resolve_name(method.plan)(prepared.book or book, prepared, options)
    cautions = prepared.cautions
    if len(islands(prepared.matrix)) > 1:
        plan = matched_by_level(plan)
        cautions += (
            "Some students have no item in common with others, so they share a cluster only by their "
            "standing among those who had the same items.",
        )
    distinct = distinct_rows(plan.matrix, enough=options.k[-1])
    ks = [k for k in options.k if k <= distinct]
    report = stage(progress, "Finding clusters", 0.0, _FOUND if options.checks else 1.0)
    fits = plan.sweep(plan.matrix, ks, options, report) if ks else []
    candidates = (_solution(fit, prepared, len(book.students)) for fit in fits)
    # With blanks, rows can differ and yet agree on every mark that they share, which leaves a cluster empty.
    solutions = tuple(solution for solution in candidates if all(solution.sizes))
    if not solutions:
        raise InputError(
            f"{options.k[0]} clusters cannot be made: only {min(distinct, options.k[0] - 1)} students have "
            f"marks that differ from each other's. Choose a k below {min(distinct + 1, options.k[0])}."
        )

    cautions += tuple(dict.fromkeys(caution for fit in fits for caution in fit.cautions))
    if solutions[-1].k < options.k[-1] and [fit.k for fit in fits] == ks:
        cautions += (f"k stops at {solutions[-1].k}: too few students have marks that differ to try more.",)
    result = Clustering(
        recipe=method.recipe(book, options),
        method=method.name,
        student_keys=book.student_keys,
        item_keys=tuple([items[column].key for column in prepared.columns.tolist()]),
        solutions=solutions,
        k=plan.chooser(solutions) if plan.chooser else _by_bic(solutions, len(prepared.rows)),
        shared={name: values for fit in fits for name, values in fit.shared.items()},
        set_aside=prepared.set_aside,
        split_by=prepared.split_by,
        cautions=cautions,
    )
    if not options.checks:
        return result
    progress(Progress(_FOUND, "Checking the clusters", partial=result))
    checked = with_checks(result, plan, prepared, options, progress, _FOUND)
    return noting_sections(checked, book) if options.guards else checked


def _by_bic(solutions: Sequence[Solution], students: int) -> int:
    """BIC falls without end as clusters shrink to single students, so those values of k come last."""
    roomy = tuple(solution for solution in solutions if solution.k * 2 <= students)
    exact = [solution.k for solution in roomy if solution.distortion == 0]
    return exact[0] if exact else best_k(roomy, "bic") or solutions[0].k


def _solution(fit: Fit, prepared: Prepared, students: int) -> Solution:
    labels, sizes, numbers = _number_by_level(fit.labels, fit.k, prepared.levels, prepared.rows, students)
    order, memberships, bic, aic = numbers.argsort(), None, None, None
    if fit.memberships is not None:
        memberships = np.full((students, fit.k), np.nan, np.float32)
        memberships[prepared.rows] = fit.memberships[:, order]
    if fit.log_likelihood is not None:
        bic = fit.parameters * math.log(len(prepared.rows)) - 2 * fit.log_likelihood
        aic = fit.parameters * 2 - 2 * fit.log_likelihood
    return Solution(
        fit.k,
        labels,
        tuple(sizes.tolist()),
        fit.distortion,
        fit.log_likelihood,
        bic,
        aic,
        restarts=fit.restarts,
        memberships=memberships,
        by_cluster={name: values[order] for name, values in fit.by_cluster.items()},
        facts=dict(fit.facts),
    )


@kernel
def _number_by_level(
    labels: Labels, k: int, levels: Floats, rows: Ints, students: int
) -> tuple[Labels, Ints, Labels]:
    """Labels for the whole gradebook with 0 for the highest mean score, the sizes, and the new numbers."""
    means, counts = np.zeros(k), np.zeros(k, np.int64)
    for row in range(len(labels)):
        if labels[row] >= 0:
            means[labels[row]] += levels[row]
            counts[labels[row]] += 1
    for cluster in range(k):
        means[cluster] /= max(counts[cluster], 1)
    numbers, sizes = np.zeros(k, np.int32), np.zeros(k, np.int64)
    for cluster in range(k):
        for other in range(k):
            numbers[cluster] += means[other] > means[cluster] or (
                means[other] == means[cluster] and other < cluster
            )
        sizes[numbers[cluster]] = counts[cluster]
    numbered = np.full(students, -1, np.int32)
    for row in range(len(labels)):
        if labels[row] >= 0:
            numbered[rows[row]] = numbers[labels[row]]
    return numbered, sizes, numbers
