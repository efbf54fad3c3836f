"""The sum of squares of any grouping, and the likelihood that goes with it."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.method import Fit
from core.kernels import inner, kernel


def scored(matrix: Floats, labels: Labels, k: int) -> Fit:
    """A grouping with k-means's distortion and likelihood, so that its curves compare with those."""
    distortion, total, cells = _within_squares(matrix, labels, k)
    distortion = distortion if distortion > 1e-12 * total else 0.0
    likelihood = spherical_log_likelihood(np.bincount(labels[labels >= 0]).tolist(), distortion, cells)
    return Fit(k, labels, distortion, likelihood, k * matrix.shape[1] + k)


def spherical_log_likelihood(sizes: Sequence[float], distortion: float, cells: int) -> float | None:
    """Of a mixture of spheres with one variance. A perfect fit has none."""
    if distortion == 0:
        return None
    students = sum(sizes)
    mixing = sum(size * math.log(size / students) for size in sizes if size)
    return mixing - cells / 2 * (math.log(2 * math.pi * distortion / cells) + 1)


@inner
def fill_means(matrix: Floats, labels: Labels, means: Floats, counts: Floats) -> None:
    """For kernels: each cluster's means over the marks that exist, or else 0, and how many those are.

    `means` and `counts` have a row a cluster, and come filled with zeros.
    """
    for student in range(len(matrix)):
        if labels[student] >= 0:
            row, own_sums, own_counts = matrix[student], means[labels[student]], counts[labels[student]]
            for item in range(len(row)):
                own_sums[item] += row[item] if row[item] == row[item] else 0.0
                own_counts[item] += 1.0 if row[item] == row[item] else 0.0
    for cluster in range(len(means)):
        for item in range(matrix.shape[1]):
            means[cluster, item] /= max(counts[cluster, item], 1.0)


@kernel
def _within_squares(matrix: Floats, labels: Labels, k: int) -> tuple[float, float, int]:
    """The squares about the clusters' means, the squares about zero, and the number of cells."""
    means, counts = np.zeros((k, matrix.shape[1])), np.zeros((k, matrix.shape[1]))
    fill_means(matrix, labels, means, counts)
    total = between = cells = 0.0
    for student in range(len(matrix)):
        row = matrix[student]
        for item in range(len(row) if labels[student] >= 0 else 0):
            total += row[item] * row[item] if row[item] == row[item] else 0.0
    for cluster in range(k):
        for item in range(matrix.shape[1]):
            between += means[cluster, item] ** 2 * counts[cluster, item]
            cells += counts[cluster, item]
    return total - between, total, int(cells)
