"""Whether a correlation matrix is worth factoring, and how well a model fits it. Each needs its inverse."""

import numpy as np
from scipy.special import chdtrc

from core.arrays import Floats
from core.factors.exploratory.result import ChiSquare
from core.factors.extraction import Extraction, freedom


def kmo(matrix: Floats) -> tuple[float, Floats]:
    """Kaiser, Meyer and Olkin's measure: overall, and for each item."""
    inverse = np.linalg.inv(matrix)
    partial = inverse**2 / np.outer(inverse.diagonal(), inverse.diagonal())
    plain, partials = ((squares.sum(axis=0) - 1).clip(1e-15) for squares in (matrix**2, partial))
    return float(plain.sum() / (plain + partials).sum()), plain / (plain + partials)


def bartlett(matrix: Floats, students: int) -> ChiSquare:
    """The test that no items are related."""
    return _test(-np.linalg.slogdet(matrix)[1], len(matrix), students, 0)


def likelihood_test(matrix: Floats, students: int, fit: Extraction) -> ChiSquare | None:
    """The test that the factors of a maximum likelihood fit are enough. None with nothing left to test."""
    items, k = fit.loadings.shape
    discrepancy = fit.objective - np.linalg.slogdet(matrix)[1] - items
    return _test(discrepancy, items, students, k) if freedom(items, k) else None


def _test(discrepancy: float, items: int, students: int, k: int) -> ChiSquare:
    statistic = max(float(discrepancy) * (students - 1 - (2 * items + 5) / 6 - 2 * k / 3), 0.0)
    return ChiSquare(statistic, freedom(items, k), float(chdtrc(freedom(items, k), statistic)))
