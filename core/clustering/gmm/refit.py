"""From a Gaussian mixture's sums to its parameters, and to the weights that give its log densities.

Sums and weights have a row for each component, and then a square block for each covariance matrix.
Uncorrelated shapes have the features 1, marks, their squares and, if there are blanks, which marks exist.
Correlated shapes have 1 and the marks, whose products are summed in the lower triangle of a block.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32
from core.kernels import inner

SPHERICAL, DIAG, TIED, FULL = range(4)
LOG_TAU = float(np.log(2 * np.pi))
_NOBODY = 1e-6  # students
_IMPOSSIBLE = -1e-2  # a variance that no rounding explains


class Model(NamedTuple):
    """Marks have unit variance here. `scales` are their variances on the scale where spheres are round.

    `blocks` is the row at which the square blocks start, each `depth` rows deep.
    """

    shape: int
    k: int
    components: int
    blocks: int
    depth: int
    masked: bool
    floors: Floats
    scales: Floats


class Gaussians(NamedTuple):
    """`means` and `variances` have a row a cluster, and `covariances` a matrix for each block."""

    means: Floats
    variances: Floats
    covariances: Floats


@inner
def refit(model: Model, sums: Floats32, fitted: Gaussians, weights: Floats32, precisions: Floats) -> bool:
    """False if no mixture has these sums, as after a leap too far. `precisions` are filled too."""
    students, possible = 0.0, True
    for component in range(model.components):
        students += max(sums[component, 0], _NOBODY)
        possible &= sums[component, 0] >= 0
    for component in range(model.components):
        weights[component, 0] = np.log(max(sums[component, 0], _NOBODY) / students)
    if model.shape <= DIAG:
        for cluster in range(model.k):
            _uncorrelated(
                model, sums[cluster], fitted.means[cluster], fitted.variances[cluster], weights[cluster]
            )
    for block in range(len(precisions)):
        possible &= _correlated(model, block, sums, fitted, weights, precisions[block])
    return possible


@inner
def _uncorrelated(model: Model, sums: Floats32, means: Floats, variances: Floats, weights: Floats32) -> None:
    items, squares, cells, floor = len(means), 0.0, 0.0, 0.0
    for item in range(items):
        count = max(sums[1 + 2 * items + item] if model.masked else sums[0], _NOBODY)
        means[item] = sums[1 + item] / count
        variance = sums[1 + items + item] / count - means[item] ** 2
        squares += variance * count * model.scales[item]
        cells += count
        floor += model.floors[item] * model.scales[item] / items
        variances[item] = max(variance, model.floors[item]) if count > _NOBODY else 1.0
    constant = 0.0
    for item in range(items):
        if model.shape == SPHERICAL:
            variances[item] = max(squares / cells, floor) / model.scales[item]
        slope = means[item] / variances[item]
        weights[1 + item], weights[1 + items + item] = slope, -0.5 / variances[item]
        own = -0.5 * (LOG_TAU + np.log(variances[item]) + slope * means[item])
        if model.masked:
            weights[1 + 2 * items + item] = own
        else:
            constant += own
    weights[0] += constant


@inner
def sharing(model: Model, block: int) -> tuple[int, int]:
    """The range of the clusters that have a block's covariance matrix."""
    return (block, block + 1) if model.shape == FULL else (0, model.k)


@inner
def _correlated(
    model: Model, block: int, sums: Floats32, fitted: Gaussians, weights: Floats32, matrix: Floats
) -> bool:
    covariance, items, top = (
        fitted.covariances[block],
        len(model.floors),
        model.blocks + block * model.depth + 1,
    )
    first, last = sharing(model, block)
    for item in range(items):
        for other in range(item + 1):
            matrix[item, other] = sums[top + item, 1 + other]
    students = 0.0
    for cluster in range(first, last):
        size, means = max(sums[cluster, 0], _NOBODY), fitted.means[cluster]
        students += size
        for item in range(items):
            means[item] = sums[cluster, 1 + item] / size
        for item in range(items):
            row, pull = matrix[item], size * means[item]
            for other in range(item + 1):
                row[other] -= pull * means[other]
    for item in range(items):
        for other in range(item + 1):
            value = matrix[item, other] * (1 / students)
            covariance[item, other] = covariance[other, item] = value
            matrix[item, other] = matrix[other, item] = value

    log_determinant = _invert(matrix, model.floors, covariance)
    for item in range(items):
        for other in range(item):
            weights[top + item, 1 + other] = -matrix[item, other]
        weights[top + item, 1 + item] = -0.5 * matrix[item, item]
    for cluster in range(first, last):
        means, constant = fitted.means[cluster], items * LOG_TAU + log_determinant
        for item in range(items):
            row, slope = matrix[item], 0.0
            for other in range(items):
                slope += row[other] * means[other]
            weights[cluster, 1 + item] = slope
            constant += slope * means[item]
        weights[cluster, 0] -= 0.5 * constant
    return bool(np.isfinite(log_determinant))


@inner
def _invert(matrix: Floats, floors: Floats, original: Floats) -> float:
    """In place, by Gauss-Jordan steps. Returns the log determinant, or infinity for no covariance matrix.

    A pivot is an item's variance given the items before it, so that is what is floored. The `original` gains
    on its diagonal what that adds. Four pivots' rows are settled, and then taken from the others at once.
    """
    items, log_determinant = len(floors), 0.0
    for start in range(0, items, 4):
        end = min(start + 4, items)
        for item in range(start, end):
            own = matrix[item]
            pivot = max(own[item], floors[item])
            original[item, item] += pivot - own[item]
            log_determinant += np.log(pivot) if own[item] > _IMPOSSIBLE else np.inf
            own[item], inverse = 1.0, 1 / pivot
            for column in range(len(own)):
                own[column] *= inverse
            for other in range(start, end):
                if other != item:
                    row = matrix[other]
                    factor, row[item] = row[item], 0.0
                    for column in range(len(row)):
                        row[column] -= factor * own[column]
        # A last block that is short repeats a row, whose factor is then the zero that was just written.
        first, second, third, fourth = start, min(start + 1, end - 1), min(start + 2, end - 1), end - 1
        one, two, three, four = matrix[first], matrix[second], matrix[third], matrix[fourth]
        for other in range(items):
            if not start <= other < end:
                row = matrix[other]
                by_first, row[first] = row[first], 0.0
                by_second, row[second] = row[second], 0.0
                by_third, row[third] = row[third], 0.0
                by_fourth, row[fourth] = row[fourth], 0.0
                for column in range(len(row)):
                    early = by_first * one[column] + by_second * two[column]
                    row[column] -= early + by_third * three[column] + by_fourth * four[column]
    return log_determinant
