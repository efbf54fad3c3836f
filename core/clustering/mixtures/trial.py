"""Measuring a mixture's clusters in a class and in its look-alikes, for the verdict."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Floats
from core.clustering.method import Fit
from core.clustering.result import Solution, Verdict
from core.clustering.verdict import wording
from core.clustering.verdict.evidence import Evidence
from core.clustering.verdict.separation import measure
from core.clustering.verdict.trial import generator_for, smallest_group
from core.progress import Report
from core.threads import spread

# The last axis of a table of measures is that of `verdict.evidence`, and then this.
LOG_LIKELIHOOD = 3
_OVERLAPPING = 2.0


def measures(points: Floats, steps: Floats, fits: Sequence[Fit], largest_k: int) -> Floats:
    """A row for each k from 1 to `largest_k`, which is NaN where there is no fit."""
    rows, total = np.full((largest_k, 4), np.nan), float(np.nansum(points**2)) + 1e-12
    for fit in fits:
        left, apart, groups = measure(points, steps, fit.labels, fit.k, smallest_group(len(points)))
        separation = math.log(max(apart, _OVERLAPPING))
        rows[fit.k - 1] = math.log(left / total + 1e-6), separation, groups, fit.log_likelihood
    return rows


def groups_found(
    evidence: Evidence, k: int, groups: int, solutions: Sequence[Solution]
) -> tuple[Verdict, int]:
    """The verdict that `k` clusters show `groups` groups, and the k to show among the `solutions`."""
    asked = [solution.k for solution in solutions]
    if k in asked:  # the words must agree with the clusters on the page
        sizes = solutions[asked.index(k)].sizes
        groups = max(sum(size >= smallest_group(sum(sizes)) for size in sizes), 2)
    shown = nearest_k(asked, k)
    return wording.groups_found(evidence.comparison(), evidence.look_alikes, k, groups, shown), shown


def nearest_k(asked: Sequence[int], wanted: int) -> int:
    """One cluster only if nothing else was asked for."""
    return min(asked, key=lambda k: (k == 1, abs(k - wanted)))


def repeated(
    work: Callable[[np.random.Generator], Floats],
    seed: int,
    purpose: Sequence[int],
    times: int,
    report: Report,
) -> Floats:
    """The outcomes of some random work, stacked."""
    return np.array(spread(lambda time: work(generator_for(seed, *purpose, time)), range(times), report))
