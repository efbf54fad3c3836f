"""Correlations between items, over the students who have both marks."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats


class Pairwise(NamedTuple):
    """For each pair of columns, over the rows that it shares, which `counts` counts.

    `products` are summed about the means of those rows. A correlation is NaN where they have no spread.
    """

    correlations: Floats
    products: Floats
    counts: Floats


def pairwise(matrix: Floats) -> Pairwise:
    """Of a table with NaN for a blank."""
    present = ~np.isnan(matrix)
    if present.all():
        values = matrix - matrix.sum(axis=0) / max(len(matrix), 1)
        products = values.T @ values
        raw = squares = products.diagonal()[:, None]
        counts = np.full(products.shape, float(len(matrix)))
    else:
        counts, weights = shared_counts(matrix), present.astype(np.float64)
        values, shares = np.where(present, matrix, 0.0), 1 / np.maximum(counts, 1)
        values -= np.ones(len(values)) @ values * shares.diagonal()
        values *= weights
        products, sums = values.T @ values, values.T @ weights
        raw = np.square(values, out=values).T @ weights
        squares = raw - sums * sums * shares
        products -= sums * sums.T * shares
    spreads = np.sqrt(np.where(squares > 1e-12 * raw, squares, np.nan))
    return Pairwise(np.clip(products / (spreads * spreads.T), -1, 1), products, counts)


def pairwise_correlations(matrix: Floats) -> Floats:
    """Pearson's r of each pair of columns. NaN where a pair has no spread among the rows that it shares."""
    return pairwise(matrix).correlations


def shared_counts(marks: Floats) -> Floats:
    """How many students have both marks, for each pair of items."""
    present = marks == marks
    if present.all():
        return np.full((marks.shape[1],) * 2, float(len(marks)))
    weights = present.astype(np.float32)
    return np.asarray(weights.T @ weights, np.float64)
