"""Huang's alternation: students go to the nearest prototype, which takes their means and their modes.

A category is a block of indicator columns, so that a mismatch is a squared distance like any other.
"""

import numpy as np

from core.arrays import Floats, Floats32, Ints, Labels, Mask
from core.clustering.points import Points, distances
from core.kernels import inner, kernel

_ROUNDS = 100


@kernel
def settle(
    points: Points, start: Floats32, edges: Ints, height: float, stop: Mask
) -> tuple[float, Floats32, Labels]:
    """The cost, prototypes and labels. Blocks lie between `edges`, and an indicator is `height` or 0."""
    k, students = len(start), len(points.rows)
    centres, labels, costs = start.copy(), np.full(students, -1, np.int32), np.empty(students)
    sums, sizes = np.zeros((2, k, points.rows.shape[1])), np.zeros(k, np.int64)
    for number in range(_ROUNDS):
        table, moved = distances(points, centres), 0
        for student in range(students):
            home = best = max(labels[student], 0)
            for cluster in range(k):
                best = cluster if table[cluster, student] < table[best, student] else best
            if labels[student] < 0 or (best != home and sizes[home] > 1):
                _move(points.rows[student], labels, student, best, sums, sizes)
                moved += 1
            costs[student] = table[labels[student], student]
        for cluster in range(k):
            if not sizes[cluster]:
                worst = -1
                for student in range(students):
                    if sizes[labels[student]] > 1 and (worst < 0 or costs[student] > costs[worst]):
                        worst = student
                _move(points.rows[worst], labels, worst, cluster, sums, sizes)
        # In a large class a few students on a border can swap for long without changing the cost.
        if moved <= students // 5_000 or stop[0] or number == _ROUNDS - 1:
            break
        for cluster in range(k):
            _refit(centres[cluster], sums[0, cluster], sums[1, cluster], edges, height)
    cost = 0.0
    for student in range(students):
        cost += costs[student]
    return cost, centres, labels


@inner
def _move(row: Floats32, labels: Labels, student: int, to: int, sums: Floats, sizes: Ints) -> None:
    for cluster, sign in ((np.int64(labels[student]), -1), (np.int64(to), 1)):
        if cluster >= 0:
            sizes[cluster] += sign
            for item in range(len(row)):
                sums[0, cluster, item] += sign * row[item] if row[item] == row[item] else 0.0
                sums[1, cluster, item] += sign if row[item] == row[item] else 0.0
    labels[student] = to


@inner
def _refit(centre: Floats32, sums: Floats, counts: Floats, edges: Ints, height: float) -> None:
    for item in range(edges[0]):
        centre[item] = sums[item] / counts[item] if counts[item] else 0.0
    for block in range(len(edges) - 1):
        mode = edges[block]
        for item in range(edges[block], edges[block + 1]):
            mode = item if sums[item] > sums[mode] + height / 2 else mode
            centre[item] = 0.0
        centre[mode] = height
