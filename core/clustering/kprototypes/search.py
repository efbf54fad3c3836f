"""The best k-prototypes run for each k, and a verdict that takes the categories into account."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from core.arrays import Floats, Floats32, Labels
from core.clustering.distortion import spherical_log_likelihood
from core.clustering.kprototypes import KPrototypesOptions
from core.clustering.kprototypes.columns import Category, categories_of, indicators
from core.clustering.kprototypes.iteration import settle
from core.clustering.kprototypes.verdict import judge_with_categories, usual_variance
from core.clustering.method import Fit, Plan
from core.clustering.points import Points
from core.clustering.repeats import for_each_k
from core.clustering.restarts import Restarts, from_kmeans
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report
from core.threads import stop_flag


def plan(book: Gradebook, prepared: Prepared, options: KPrototypesOptions) -> Plan:
    """The matrix holds the marks, and then a block of indicators for each category."""
    marks = prepared.matrix[:, [book.items[column].kind != "categories" for column in prepared.columns]]
    categories = categories_of(book, prepared, options.attributes)
    variance = usual_variance(marks)
    height = float(np.sqrt(options.weight * variance / 2))
    edges = np.cumsum([marks.shape[1], *(len(each.values) for each in categories)])
    everything = np.ascontiguousarray(np.hstack([marks, *(height * indicators(each) for each in categories)]))
    columns = marks.shape[1] + len(categories)
    cautions = _cautions(categories)

    def run(points: Points, start: Floats32, _final: bool) -> tuple[float, Floats32, Labels]:
        return settle(points, start, edges, height, stop_flag())

    def sweep(matrix: Floats, ks: Sequence[int], options: Any, report: Report) -> list[Fit]:
        restarts = Restarts(matrix, max(ks), options.restarts, options.seed)
        restarts.lead_with_kmeans(ks, options)
        cells = int(np.isfinite(matrix[:, [*range(edges[0]), *edges[:-1]]]).sum())

        def fit(k: int) -> Fit:
            (cost, _, labels), excess = restarts.best(k, run)
            cost = cost if cost > 1e-6 * variance * cells else 0.0
            # Categories have no likelihood here, but this one still weighs cost against k.
            likelihood = spherical_log_likelihood(np.bincount(labels).tolist(), cost, cells)
            return Fit(k, labels, cost, likelihood, k * columns + k, excess, cautions=cautions)

        return for_each_k(fit, ks, matrix, report)

    quick = partial(from_kmeans, lambda points, start: run(points, start, True)[2])
    return Plan(everything, sweep, quick, partial(judge_with_categories, marks, categories))


def _cautions(categories: Sequence[Category]) -> tuple[str, ...]:
    if not categories:
        return ("No column holds categories, so this is the same as k-means.",)
    names = ", ".join(f"“{each.name}”" for each in categories if each.is_attribute)
    return (f"These clusters rest on more than marks: they also use {names}.",) if names else ()
