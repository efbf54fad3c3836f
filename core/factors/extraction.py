"""Unrotated loadings from a correlation matrix.

Principal axis factoring and maximum likelihood both choose the uniquenesses that leave least to the
eigenvalues after the first k, so one Newton search serves both. For principal axes it ends where the textbook
iteration does, in about ten steps where that can take thousands.
"""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.kernels import inner, kernel

LEAST_UNIQUENESS = 0.005
_MOST_STEPS = 100
_HEYWOOD_STARTS = 20


@dataclass(frozen=True, eq=False)
class Extraction:
    """`loadings` has a row an item. `objective` is what the search lowered, up to a constant."""

    loadings: Floats
    uniquenesses: Floats
    objective: float = 0.0
    converged: bool = True

    @property
    def heywood(self) -> Mask:
        """The items that sit on the floor."""
        return self.uniquenesses <= LEAST_UNIQUENESS * (1 + 1e-6)


def freedom(items: int, k: int) -> int:
    """The degrees of freedom of a common-factor model."""
    return ((items - k) ** 2 - items - k) // 2


def most_factors(items: int, students: int, method: str) -> int:
    """The largest k that can be fitted, which may be 0."""
    if method == "pca":
        return min(items, students - 1)
    return min(sum(freedom(items, k) >= 0 for k in range(1, items)), students - 2)


def usual_start(matrix: Floats) -> Floats:
    """One less the squared multiple correlation, or where that is undefined the largest correlation."""
    values, vectors = np.linalg.eigh(matrix)
    if values[0] > 0.01:
        return np.asarray(1 / (vectors**2 @ (1 / values)))
    return np.asarray(1 - np.abs(matrix - np.eye(len(matrix))).max(axis=1))


def extract(
    matrix: Floats, k: int, method: str, start: Floats | None = None, tolerance: float = 1e-8
) -> Extraction:
    """By `pca`, `paf` or `ml`. `start` holds uniquenesses. No communality of a factor model exceeds 0.995."""
    if method == "pca":
        values, vectors = np.linalg.eigh(matrix)
        loadings = vectors[:, : -k - 1 : -1] * np.sqrt(values[: -k - 1 : -1].clip(0))
        return Extraction(loadings, uniquenesses_of(loadings))
    start = (usual_start(matrix) if start is None else start).clip(LEAST_UNIQUENESS)
    loadings, uniquenesses, objective, converged = _search(
        np.ascontiguousarray(matrix), k, method == "ml", start, tolerance
    )
    excess = np.maximum((loadings**2).sum(axis=1) / (1 - LEAST_UNIQUENESS), 1)
    return Extraction(loadings / np.sqrt(excess)[:, None], uniquenesses, objective, converged)


def best_extraction(matrix: Floats, k: int, method: str, seed: int = 0) -> Extraction:
    """As `extract`, but a likelihood with a Heywood case has several peaks, and so gets more starts."""
    best = extract(matrix, k, method)
    if method == "ml" and best.heywood.any():
        for start in np.random.default_rng(seed).uniform(0.05, 0.95, (_HEYWOOD_STARTS, len(matrix))):
            found = extract(matrix, k, method, start)
            best = found if found.objective < best.objective - 1e-7 else best
            if len(matrix) > 100:
                break
    return best


def uniquenesses_of(loadings: Floats) -> Floats:
    """What unrotated loadings leave of each item, kept above zero."""
    return np.asarray(np.maximum(1 - (loadings**2).sum(axis=1), LEAST_UNIQUENESS))


@kernel
def _search(
    matrix: Floats, k: int, likelihood: bool, start: Floats, tolerance: float
) -> tuple[Floats, Floats, float, bool]:
    """Projected Newton on the uniquenesses, or for the likelihood on their logarithms."""
    items = len(matrix)
    floor = math.log(LEAST_UNIQUENESS) if likelihood else LEAST_UNIQUENESS
    shift = 1.0 if likelihood else 0.0  # an eigenvalue up to this makes no factor
    point, trial, step, gradient = np.empty(items), np.empty(items), np.zeros(items), np.empty(items)
    work, hessian, weights = np.empty((items, items)), np.empty((items, items)), np.empty(items)
    loadings, uniquenesses = np.zeros((items, k)), np.empty(items)
    for item in range(items):
        point[item] = max(math.log(start[item]) if likelihood else start[item], floor)
    best, length, steps = np.inf, 1.0, 0
    while True:
        for item in range(items):
            trial[item] = max(point[item] + length * step[item], floor)
        _reduce(matrix, trial, likelihood, work, weights)
        values, columns = np.linalg.eigh(work)
        vectors, rest = columns.T, items - k
        while rest < items and values[rest] <= shift:
            rest += 1
        objective = _objective(values, rest, trial, likelihood)
        if objective > best + 1e-13 * (1 + abs(best)):
            length /= 3
            if length < 1e-6:
                return loadings, uniquenesses, best, True
            continue

        best, steps, steepest = objective, steps + 1, 0.0
        for item in range(items):
            point[item], gradient[item] = trial[item], 0.0
            uniquenesses[item] = math.exp(point[item]) if likelihood else point[item]
            unit = uniquenesses[item] if likelihood else 1.0
            for factor in range(k):
                axis = items - 1 - factor
                loadings[item, factor] = vectors[axis, item] * math.sqrt(
                    max(values[axis] - shift, 0.0) * unit
                )
            for axis in range(rest):
                gradient[item] -= (values[axis] - shift) * vectors[axis, item] ** 2
            if point[item] > floor or gradient[item] < 0:
                steepest = max(steepest, abs(gradient[item]))
        if steepest < tolerance or steps == _MOST_STEPS:
            return loadings, uniquenesses, best, steepest < max(tolerance, 1e-5)

        # The rough curvature is safer far from the optimum, and with many items it is all that is needed.
        _curvature(
            values, vectors, rest, likelihood, steps > (2 if items < 50 else 8), hessian, work, weights
        )
        for item in range(items):
            if point[item] <= floor and gradient[item] > 0:
                hessian[item, item] = 1e30
        damping = 1e-9
        while not _newton_step(hessian, damping, gradient, work, step) and damping < 1e9:
            damping = max(4 * damping, 1e-3)
        longest = 1e-300
        for item in range(items):
            longest = max(longest, abs(step[item]))
        length = min(1.0, (1.5 if likelihood else 0.3) / longest)


@inner
def _reduce(matrix: Floats, point: Floats, likelihood: bool, reduced: Floats, scales: Floats) -> None:
    for item in range(len(matrix)):
        scales[item] = math.exp(-point[item] / 2) if likelihood else 1.0
    for item in range(len(matrix)):
        for other in range(len(matrix)):
            reduced[item, other] = matrix[item, other] * scales[item] * scales[other]
        if not likelihood:
            reduced[item, item] -= point[item]


@inner
def _objective(values: Floats, rest: int, point: Floats, likelihood: bool) -> float:
    """The first `rest` eigenvalues are those that the factors leave."""
    total = 0.0
    for axis in range(len(values)):
        if likelihood:
            total += point[axis] + (values[axis] if axis < rest else math.log(values[axis]) + 1)
        elif axis < rest:
            total += values[axis] ** 2 / 2
    return total


@inner
def _curvature(
    values: Floats,
    vectors: Floats,
    rest: int,
    likelihood: bool,
    exact: bool,
    hessian: Floats,
    work: Floats,
    weights: Floats,
) -> None:
    """The lower triangle of the Hessian. The rough one is what it would be if the model fitted exactly."""
    items = len(values)
    for item in range(items):
        for other in range(item + 1):
            left = 1.0 if item == other else 0.0
            for axis in range(rest, items):
                left -= vectors[axis, item] * vectors[axis, other]
            hessian[item, other] = left * left
            if exact and likelihood:
                for axis in range(rest):
                    hessian[item, other] += (
                        left * (values[axis] - 1) * vectors[axis, item] * vectors[axis, other]
                    )
    if not exact:
        return
    for item in range(items):
        for axis in range(rest):
            work[item, axis] = vectors[axis, item]
    for kept in range(rest, items):
        for axis in range(rest):
            value = values[axis]
            pull = (value - 1) * (value + values[kept]) if likelihood else 2 * value
            weights[axis] = pull / min(value - values[kept], -1e-6)
        for item in range(items):
            for other in range(item + 1):
                total = 0.0
                for axis in range(rest):
                    total += weights[axis] * work[item, axis] * work[other, axis]
                hessian[item, other] += total * vectors[kept, item] * vectors[kept, other]


@inner
def _newton_step(hessian: Floats, damping: float, gradient: Floats, root: Floats, step: Floats) -> bool:
    """Solve by Cholesky's method. False if the damped Hessian is not positive definite."""
    for item in range(len(step)):
        total = -gradient[item]
        for other in range(item + 1):
            left = hessian[item, other]
            for earlier in range(other):
                left -= root[item, earlier] * root[other, earlier]
            if other < item:
                root[item, other] = left / root[other, other]
                total -= root[item, other] * step[other]
            elif left + damping > 0:
                root[item, item] = math.sqrt(left + damping)
            else:
                return False
        step[item] = total / root[item, item]
    for item in range(len(step) - 1, -1, -1):
        step[item] /= root[item, item]
        for other in range(item):
            step[other] -= root[item, other] * step[item]
    return True
