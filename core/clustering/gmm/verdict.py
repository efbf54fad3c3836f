"""Whether a class has groups, long thin ones that lie side by side included.

k-means cuts across those. So where it finds none though BIC wants several tilted clusters, tied mixtures are
tried against the look-alikes too, and are measured in the units of their own covariance.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from core.arrays import Floats, Ints, Labels
from core.clustering.gmm.shapes import CORRELATED
from core.clustering.method import ClusteringOptions
from core.clustering.plane import centres_of
from core.clustering.repeats import part_of
from core.clustering.result import Solution, Verdict
from core.clustering.verdict.by_spread import SpreadTrial, kmeans_tester, measured
from core.clustering.verdict.decision import judge_with, second_opinion
from core.clustering.verdict.evidence import LOG_SEPARATION
from core.clustering.verdict.sample import varied_sample
from core.progress import Report

_PROMISING = 4.5  # standard deviations between the closest two clusters; with less, no trial is held
_MOST_ITEMS = 40
_FILLING_ROUNDS, _RIDGE = 8, 0.01


def judge(
    tied: Callable[..., Labels],
    students: Ints,
    matrix: Floats,
    solutions: Sequence[Solution],
    options: ClusteringOptions,
    report: Report,
) -> tuple[Verdict, int]:
    """`tied` is a `Quick` of tied mixtures, once it is given the k that BIC prefers.

    `students` is as for `judge_with`."""
    by_kmeans = kmeans_tester(matrix, options.seed)
    first = judge_with(by_kmeans, matrix, solutions, options, part_of(report, 0, 1, 2), students)
    best = min(solutions, key=lambda solution: math.inf if solution.bic is None else solution.bic)
    tilted = best.k > 1 and best.facts["covariance"] in CORRELATED
    if first[0].groups or not tilted or matrix.shape[1] > _MOST_ITEMS:
        return first
    tester, (rows, sample) = (
        partial(_TiltedTrial, partial(tied, best.k), options),
        varied_sample(matrix, options.seed),
    )
    trial = tester(sample)
    apart = trial.measured(trial.seen(sample), best.labels[students[rows]], best.k)[LOG_SEPARATION]
    if apart < math.log(_PROMISING):
        return first
    return second_opinion(tester, matrix, solutions, options, part_of(report, 1, 1, 2), students) or first


class _TiltedTrial(SpreadTrial):
    """The share of the spread that is left within clusters is Wilks's lambda here."""

    def seen(self, table: Floats) -> Floats:
        """A blank gets the mark that the student's others predict."""
        blank, filled = np.isnan(table), np.nan_to_num(table)
        for _ in range(_FILLING_ROUNDS * bool(blank.any())):
            products = filled.T @ filled
            precision = np.linalg.inv(products + np.diag(products.diagonal() * _RIDGE + 1e-12))
            filled -= (
                blank * (filled @ precision) / precision.diagonal() / blank.sum(axis=1, keepdims=True).clip(1)
            )
        return filled

    def measured(self, table: Floats, labels: Labels, k: int) -> tuple[float, float, int]:
        table, labels = table[labels >= 0], labels[labels >= 0]
        offsets = table - centres_of(table, labels, k)[labels]
        # A mark counts as spread over its step, as it does along any other line.
        coarseness = np.diag(len(table) * np.nan_to_num(self.steps, posinf=1) ** 2 / 3)
        within, whole = (part.T @ part + coarseness for part in (offsets, table))
        root = np.linalg.cholesky(np.linalg.inv(within))
        _, separation, groups = measured(table @ root, np.zeros(len(root)), labels, k, 1.0)
        return float(np.linalg.slogdet(within)[1] - np.linalg.slogdet(whole)[1]), separation, groups
