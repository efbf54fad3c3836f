"""Correlations between items, over the students who have both marks."""

import numpy as np

from core.arrays import Floats


def pairwise_correlations(matrix: Floats) -> Floats:
    """Pearson's r of each pair of columns. NaN where a pair has no spread among the rows that it shares."""
    present = ~np.isnan(matrix)
    if present.all():
        values = matrix - matrix.sum(axis=0) / max(len(matrix), 1)
        products = values.T @ values
        raw = squares = products.diagonal()[:, None]
    else:
        values = np.where(present, matrix, 0.0)
        values -= present * (values.sum(axis=0) / np.maximum(present.sum(axis=0), 1))
        products = values.T @ values
        weights = present.astype(np.float64)
        counts, sums = np.maximum(weights.T @ weights, 1), values.T @ weights
        raw = (values * values).T @ weights
        squares = raw - sums * sums / counts
        products = products - sums * sums.T / counts
    spreads = np.sqrt(np.where(squares > 1e-12 * raw, squares, np.nan))
    return np.asarray(np.clip(products / (spreads * spreads.T), -1, 1))
