"""The kernels against slow and obvious twins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize, minimize_scalar
from scipy.stats import multivariate_normal, norm
from sklearn.decomposition import FactorAnalysis

from core.factors.correlations import correlate
from core.factors.extraction import extract
from core.factors.prediction import cross_validated_r_squared
from core.factors.rotation import rotate


def two_factors(seed, students=200, items=8):
    generator = np.random.default_rng(seed)
    skills = generator.normal(size=(students, 2)) + 0.6 * generator.normal(size=(students, 1))
    return skills[:, np.arange(items) % 2] * generator.uniform(0.6, 1.2, items) + generator.normal(
        size=(students, items)
    )


@pytest.mark.parametrize(("seed", "levels"), [(0, 2), (1, 3), (2, 5)])
def test_polychoric_is_the_peak_of_the_likelihood(seed, levels):
    behind = two_factors(seed)[:, [0, 2]] * [1, (-1) ** seed]
    marks = np.digitize(behind, np.linspace(-0.7, 1.2, levels - 1)).astype(float)
    marks[::9, 0] = marks[::7, 1] = np.nan
    cuts = [
        np.clip(norm.ppf([np.mean(column[column == column] < level) for level in range(levels + 1)]), -9, 9)
        for column in marks.T
    ]
    grid = np.stack(np.meshgrid(*cuts, indexing="ij"), axis=-1)
    counts = [[np.sum((marks == [a, b]).all(axis=1)) for b in range(levels)] for a in range(levels)]

    def misfit(r):
        below = multivariate_normal(cov=[[1, r], [r, 1]]).cdf(grid)
        return -(counts * np.log(np.diff(np.diff(below, axis=0), axis=1).clip(1e-12))).sum()

    best = minimize_scalar(misfit, bounds=(-0.9, 0.9)).x
    assert correlate(marks, polychoric=True).raw[0, 1] == pytest.approx(best, abs=1e-4)


def test_two_very_easy_items_are_not_made_to_look_related():
    marks = np.ones((25, 2))
    marks[0, 0] = marks[1, 1] = 0
    assert -0.3 < correlate(marks, polychoric=True).raw[0, 1] < 0


def test_polychoric_recovers_the_correlation_behind_mixed_items():
    behind = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    marks = np.column_stack([np.exp(behind[:, 0]), behind[:, 1] > 1])
    assert correlate(marks, polychoric=True).raw[0, 1] == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize(
    "matrix", [np.corrcoef(two_factors(3).T), np.array([[1, 0.8, 0.7], [0.8, 1, 0.5], [0.7, 0.5, 1]])]
)
def test_principal_axes_end_where_the_textbook_iteration_does(matrix):
    k, reduced = len(matrix) // 3, matrix.copy()
    for _ in range(2_000):
        values, vectors = np.linalg.eigh(reduced)
        np.fill_diagonal(reduced, np.minimum(vectors[:, -k:] ** 2 @ values[-k:], 0.995))
    fit = extract(matrix, k, "paf")
    assert_allclose((fit.loadings**2).sum(axis=1), reduced.diagonal(), atol=1e-6)
    assert fit.heywood.tolist() == (reduced.diagonal() == 0.995).tolist()


def test_maximum_likelihood_agrees_with_scikit_learn():
    marks = two_factors(4)
    peer = FactorAnalysis(2, svd_method="lapack", tol=1e-10).fit(marks / marks.std(axis=0))
    assert_allclose(extract(np.corrcoef(marks.T), 2, "ml").uniquenesses, peer.noise_variance_, atol=1e-4)


@pytest.mark.parametrize("method", ["varimax", "oblimin", "promax", "none"])
def test_a_rotation_keeps_the_model_and_reaches_its_optimum(method):
    loadings = extract(np.corrcoef(two_factors(5).T), 2, "paf").loadings
    pattern, phi = rotate(loadings, method)
    assert_allclose(pattern @ phi @ pattern.T, loadings @ loadings.T, atol=1e-9)
    assert_allclose(phi.diagonal(), 1)
    assert (pattern.sum(axis=0) > 0).all()

    def turned(angles):
        return loadings @ np.linalg.inv([np.cos(angles), np.sin(angles)]).T

    def quartimin(table):
        return (table.prod(axis=1) ** 2).sum()

    def varimax(table):
        return (table**2 / (table**2).sum(axis=1, keepdims=True)).var(axis=0).sum()

    if method == "oblimin":
        assert quartimin(pattern) == pytest.approx(
            minimize(lambda x: quartimin(turned(x)), [0.6, 2.3]).fun, abs=1e-8
        )
    if method == "varimax":
        best = max(varimax(turned([angle, angle + np.pi / 2])) for angle in np.linspace(0, np.pi / 2, 2_000))
        assert varimax(pattern) == pytest.approx(best, abs=1e-5)


def test_cross_validation_with_blanks_is_a_regression_on_the_other_marks():
    marks = two_factors(6, students=60)
    marks[np.random.default_rng(0).random(marks.shape) < 0.1] = np.nan
    errors = total = 0
    for fold in range(5):
        training = np.delete(marks, np.s_[fold::5], axis=0)
        loadings = extract(correlate(training).matrix, 2, "pca").loadings
        model = loadings @ loadings.T
        np.fill_diagonal(model, 1)
        for row in (marks[fold::5] - np.nanmean(training, axis=0)) / np.nanstd(training, axis=0, ddof=1):
            for item in (seen := np.flatnonzero(row == row)):
                rest = seen[seen != item]
                errors += (
                    row[item] - model[item, rest] @ np.linalg.solve(model[np.ix_(rest, rest)], row[rest])
                ) ** 2
                total += row[item] ** 2
    assert cross_validated_r_squared(marks, [2], "pca") == pytest.approx({2: 1 - errors / total})
