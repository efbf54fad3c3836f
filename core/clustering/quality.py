"""Measures of any clustering: silhouettes, and the fit that chance buys."""

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.points import as_points, distances
from core.clustering.repeats import for_each
from core.kernels import kernel
from core.progress import Report
from core.sampling import sample_rows

_SAMPLE = 2_000  # students: silhouettes are quadratic
_BLOCK = 128
_BASELINE_DRAWS = 30


def random_baseline(matrix: Floats, largest_k: int, seed: int) -> list[float]:
    """For k = 1, 2, ..., the mean distortion of k centres that are put on random students and never moved."""
    points = as_points(matrix[sample_rows(len(matrix), _SAMPLE, seed)])
    sampled, centres = len(points.rows), np.nan_to_num(points.rows)
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(sampled), (_BASELINE_DRAWS, 1)), axis=1)
    nearest, sums = np.full(orders.shape, np.inf, np.float32), np.zeros(largest_k)
    for centre in range(largest_k):
        nearest = np.minimum(nearest, distances(points, centres[orders[:, centre]]))
        sums[centre] = nearest.sum(dtype=np.float64)
    baseline: list[float] = (sums * len(matrix) / sampled / _BASELINE_DRAWS).tolist()
    return baseline


def silhouettes(matrix: Floats, labels: Labels, seed: int, report: Report) -> list[float | None]:
    """The mean silhouette (Rousseeuw 1987) of each row of `labels`, or None where there is one cluster.

    Two students are compared on the items that both have, scaled up to all items.
    """
    rows = sample_rows(len(matrix), _SAMPLE, seed)
    sample, sample_labels = matrix[rows], np.ascontiguousarray(labels[:, rows].T)
    clusters = int(labels.max()) + 1
    blocks = for_each(
        lambda start: _widths(sample, sample_labels, clusters, start, min(start + _BLOCK, len(rows))),
        range(0, len(rows), _BLOCK),
        sample,
        report,
    )
    known = (widths[~np.isnan(widths)] for widths in np.vstack(blocks).T)
    return [float(widths.mean()) if len(widths) else None for widths in known]


@kernel
def _widths(matrix: Floats, labels: Labels, clusters: int, start: int, end: int) -> Floats:
    """Silhouettes of students `start` to `end` in each solution. `labels` is (students, solutions)."""
    items, solutions = matrix.shape[1], labels.shape[1]
    widths = np.full((end - start, solutions), np.nan)
    for student in range(start, end):
        # The spare last cluster takes the label -1.
        sums, counts = np.zeros((solutions, clusters + 1)), np.zeros((solutions, clusters + 1))
        for other in range(len(matrix)):
            squares, shared = 0.0, 0
            for item in range(items):
                gap = matrix[student, item] - matrix[other, item]
                squares += 0.0 if np.isnan(gap) else gap * gap
                shared += not np.isnan(gap)
            if shared and other != student:
                distance = np.sqrt(squares * items / shared)
                for solution in range(solutions):
                    sums[solution, labels[other, solution]] += distance
                    counts[solution, labels[other, solution]] += 1
        for solution in range(solutions):
            home, between = labels[student, solution], np.inf
            for cluster in range(clusters):
                if cluster != home and counts[solution, cluster]:
                    between = min(between, sums[solution, cluster] / counts[solution, cluster])
            if home >= 0 and between < np.inf:
                within = sums[solution, home] / counts[solution, home]
                alone = counts[solution, home] == 0 or max(within, between) == 0
                widths[student - start, solution] = (
                    0.0 if alone else (between - within) / max(within, between)
                )
    return widths
