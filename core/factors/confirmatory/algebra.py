"""Kernels between a model's parameters and its matrices. See `Structure` for `pairs` and the basis."""

import numpy as np

from core.arrays import Floats, Ints
from core.kernels import kernel


@kernel
def implied(values: Floats, pairs: Ints, items: int, k: int) -> tuple[Floats, Floats]:
    """The items' covariances, and the basis."""
    covariance, basis, between = (
        np.zeros((items, items)),
        np.zeros((items, items + 2 * k + 1)),
        np.zeros((k, k)),
    )
    for factor in range(k):
        between[factor, factor] = 1.0
    for at in range(pairs.shape[1]):
        a, b = pairs[0, at], pairs[1, at]
        if b < items:
            covariance[a, b] = covariance[b, a] = values[at]
        elif a < items:
            basis[a, b + k] = values[at]
        else:
            between[a - items - k, b - items - k] = between[b - items - k, a - items - k] = values[at]
    for item in range(items):
        basis[item, item] = 1.0
        for factor in range(k):
            for other in range(k):
                basis[item, items + factor] += basis[item, items + k + other] * between[other, factor]
            for other in range(items):
                covariance[item, other] += basis[item, items + factor] * basis[other, items + k + factor]
    return covariance, basis


@kernel
def add_curvature(
    information: Floats, slopes: Floats, values: Floats, pairs: Ints, items: int, k: int
) -> None:
    """What the covariances add by not being linear in the loadings, which are the first parameters."""
    loadings = 0
    while loadings < pairs.shape[1] and pairs[0, loadings] < items <= pairs[1, loadings]:
        loadings += 1
    between = np.ones((k, k))
    for at in range(loadings, loadings + k * (k - 1) // 2):
        first, second = pairs[0, at] - items - k, pairs[1, at] - items - k
        between[first, second] = between[second, first] = values[at]
        for one in range(loadings):
            factor = pairs[1, one] - items
            if factor in (first, second):
                information[one, at] -= slopes[pairs[0, one], items + k + first + second - factor]
                information[at, one] = information[one, at]
    for one in range(loadings):
        for other in range(loadings):
            correlation = between[pairs[1, one] - items, pairs[1, other] - items]
            information[one, other] -= slopes[pairs[0, one], pairs[0, other]] * correlation
