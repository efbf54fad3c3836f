"""The verdict on a class with categories.

Look-alikes are drawn from ordered values, so each category's values are ranked first. The class and its
look-alikes are then clustered and measured with no order among those values.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.arrays import Floats
from core.clustering.kprototypes.columns import Category, indicators
from core.clustering.method import ClusteringOptions, Quick
from core.clustering.result import Solution, Verdict
from core.clustering.verdict.by_spread import SpreadTrial, kmeans_tester
from core.clustering.verdict.decision import judge_with
from core.progress import Report
from core.sampling import sample_rows

_MOST_VALUES = 12
_DIRECTIONS = 3


def judge_with_categories(
    marks: Floats,
    categories: Sequence[Category],
    matrix: Floats,
    solutions: Sequence[Solution],
    options: ClusteringOptions,
    report: Report,
) -> tuple[Verdict, int]:
    """`matrix` holds the `marks`, and then the indicators of the `categories`."""
    deviation = np.sqrt(usual_variance(marks))
    table = np.column_stack([marks, *(deviation * column for column in _as_ranks(matrix, categories))])
    tester = kmeans_tester(table, options.seed, _UnorderedTrial if categories else SpreadTrial)
    return judge_with(tester, table, solutions, options, report)


def usual_variance(marks: Floats) -> float:
    """That of a typical item, against which a category is weighed."""
    return float(np.nanvar(marks, axis=0, ddof=1).mean()) if marks.size else 1.0


def _as_ranks(matrix: Floats, categories: Sequence[Category]) -> list[Floats]:
    """Each category's values, ranked along the mix of the class's main directions that parts them most."""
    rows = sample_rows(len(matrix), 1_000)
    sample = np.nan_to_num(matrix[rows] - np.nanmean(matrix, axis=0))
    directions, strengths, _ = np.linalg.svd(sample, full_matrices=False)
    places = directions[:, :_DIRECTIONS] * strengths[:_DIRECTIONS] ** 2
    columns = []
    for category in categories:
        given = np.nan_to_num(indicators(category)[rows])
        sums, counts = given.T @ places, np.maximum(given.sum(axis=0), 1)[:, None]
        along = np.linalg.eigh(sums.T @ (sums / counts))[1][:, -1]
        means = (sums / counts) @ along * (1 if along[0] * (places[:, 0] @ sample.sum(axis=1)) >= 0 else -1)
        ranks = np.append(means.argsort(kind="stable").argsort(), np.nan)[category.codes]
        columns.append((ranks - np.nanmean(ranks)) / np.nanstd(ranks, ddof=1))
    return columns


class _UnorderedTrial(SpreadTrial):
    """A column with few values becomes an indicator for each, which together keep its variance."""

    def __init__(self, quick: Quick, options: ClusteringOptions, sample: Floats) -> None:
        values = [np.unique(column[column == column]) for column in sample.T]
        self._few = np.array([2 < len(own) <= min(_MOST_VALUES, len(sample) / 3) for own in values])
        # A look-alike's marks can lie a little off the class's, so each value has a stretch of the scale.
        stretches = [
            (column, low, high)
            for column in np.flatnonzero(self._few).tolist()
            for low, high in pairwise([-np.inf, *(values[column][1:] + values[column][:-1]) / 2, np.inf])
        ]
        columns, self._lows, self._highs = np.reshape(stretches, (-1, 3)).T
        self._columns = columns.astype(np.int64)
        given = self._given(sample)
        spreads = np.bincount(self._columns, np.nanvar(given, axis=0))[self._columns]
        self._heights = np.sqrt(np.nanvar(sample, axis=0)[self._columns] / spreads)
        self._shares = np.nanmean(given, axis=0)
        super().__init__(quick, options, sample)

    def seen(self, table: Floats) -> Floats:
        unordered = (self._given(table) - self._shares) * self._heights
        return np.ascontiguousarray(np.hstack([table[:, ~self._few], unordered]))

    def _given(self, table: Floats) -> Floats:
        marks = table[:, self._columns]
        return np.where(marks == marks, (marks > self._lows) & (marks <= self._highs), np.nan)
