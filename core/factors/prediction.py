"""What a factor model expects of a student, given the marks that they have: scores, and R-squared."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Mask
from core.factors.correlations import Correlations, correlate, moments
from core.factors.extraction import extract, most_factors, uniquenesses_of, usual_start
from core.progress import Report
from core.sampling import sample_rows
from core.threads import spread, stop_flag

_FOLDS = 5
_MOST_STUDENTS = 5_000  # in a cross-validation
_BLOCK_CELLS = 2_000_000
_STEADY = 0.02  # the smallest eigenvalue of a matrix whose inverse gives sensible weights


def score_weights(correlations: Correlations, pattern: Floats, phi: Floats, method: str) -> Floats:
    """Thurstone's regression weights, for z-scores. A nearly singular matrix gives way to the fitted one."""
    if method == "pca":
        return np.asarray(np.linalg.pinv(pattern).T, np.float64)
    matrix = correlations.raw
    if correlations.eigenvalues[-1] < _STEADY:
        matrix = pattern @ phi @ pattern.T
        np.fill_diagonal(matrix, 1.0)
    return np.asarray(np.linalg.solve(matrix, pattern @ phi), np.float64)


def scores_from(standard: Floats, pattern: Floats, phi: Floats, weights: Floats) -> Floats:
    """Factor scores from z-scores. A blank counts as what the student's other marks lead one to expect."""
    present = standard == standard
    filled = np.where(present, standard, 0.0)
    values, vectors = np.linalg.eigh(phi)
    loadings = pattern @ vectors * np.sqrt(values.clip(0))
    (gappy,) = (~present.all(axis=1)).nonzero()
    block = max(_BLOCK_CELLS // max(phi.size, len(pattern)), 1)
    for start in range(0, len(gappy), block):
        rows = gappy[start : start + block]
        expected, _ = _expect(filled[rows], present[rows], loadings)
        filled[rows] = np.where(present[rows], filled[rows], expected)
    return filled @ weights


def cross_validated_r_squared(
    marks: Floats, ks: Sequence[int], method: str, seed: int = 0, report: Report | None = None
) -> dict[int, float]:
    """How well each mark is predicted from the student's others, by a model that was fitted without them.

    The prediction is linear, so the correlations are Pearson's. A k that a fold cannot fit is left out.
    """
    marks = marks[sample_rows(len(marks), _MOST_STUDENTS, seed)]
    if len(marks) < 2 * _FOLDS:
        return {}
    folds = np.arange(len(marks)) % _FOLDS

    def squared_errors(fold: int) -> Floats:
        """Without factors, and then for each k."""
        training, errors = marks[folds != fold], np.full(1 + len(ks), np.nan)
        means, deviations = moments(training)
        varied = deviations > 0
        most = most_factors(int(varied.sum()), len(training), method)
        if most < ks[0]:
            return errors
        standard = (marks[folds == fold][:, varied] - means[varied]) / deviations[varied]
        present, filled = standard == standard, np.nan_to_num(standard)
        matrix = correlate(training[:, varied]).matrix
        errors[0], start = (filled**2).sum(), usual_start(matrix)
        for place, k in enumerate(ks, 1):
            if k <= most and not stop_flag()[0]:
                loadings = extract(matrix, k, method, start, tolerance=1e-4).loadings
                expected, leverage = _expect(filled, present, loadings)
                errors[place] = (((filled - expected) * present / (1 - leverage * present)) ** 2).sum()
        return errors

    whole, *left = np.sum(spread(squared_errors, range(_FOLDS), report), axis=0).tolist()
    return {k: 1 - error / whole for k, error in zip(ks, left, strict=True) if whole and error == error}


def _expect(filled: Floats, present: Mask, loadings: Floats) -> tuple[Floats, Floats]:
    """The common part of each mark given all of a student's marks, and each mark's weight in its own."""
    items, k = loadings.shape
    weighted = loadings / uniquenesses_of(loadings)[:, None]
    pairs = (weighted[:, :, None] * loadings[:, None, :]).reshape(items, k * k)
    seen = present[:1] if present.all() else present
    doubt = np.linalg.inv(np.eye(k) + (seen @ pairs).reshape(-1, k, k))
    factors = ((filled @ weighted)[:, None, :] @ doubt)[:, 0]
    return factors @ loadings.T, doubt.reshape(-1, k * k) @ pairs.T
