"""One pass of EM over a tile of students.

In each of these mixtures a cluster's log density is a weighted sum of a student's features, and refitting
needs only each cluster's sums of those features. So a pass is two matrix products with a softmax between.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats32, Labels
from core.clustering.points import TILE
from core.exponential import LOWEST_POWER, exp_series
from core.kernels import inner
from core.lanes import filled, if_less, load, store

WIDE, DEEP = 16, 4  # the block of sums that fits in the processor's registers


class Features(NamedTuple):
    """The same values twice, padded with zeros. Feature 0 is 1 for every student.

    `rows` is (students, features) and `tiles` is (tiles, features, TILE).
    """

    rows: Floats32
    tiles: Floats32
    students: int


def padded(size: int, step: int) -> int:
    """The next multiple of `step`."""
    return -(-size // step) * step


def as_features(*blocks: NDArray[Any]) -> Features:
    """Lay out tables that have a row a student, side by side."""
    students, count = len(blocks[0]), 1 + sum(block.shape[1] for block in blocks)
    rows = np.zeros((padded(students, TILE), padded(count, WIDE)), np.float32)
    np.concatenate([np.ones((students, 1), np.float32), *blocks], axis=1, out=rows[:students, :count])
    tiles = rows.reshape(-1, TILE, rows.shape[1])[:, :, : padded(count, DEEP)].transpose(0, 2, 1)
    return Features(rows, np.ascontiguousarray(tiles), students)


@inner
def weigh_pair(tile: Floats32, weights: Floats32, row: int, features: int) -> tuple[Any, Any]:
    """The students' first `features`, weighted by `row` and by the row after it."""
    first = second = filled(0.0, TILE)
    for feature in range(features):
        values = load(tile, (feature, 0), TILE)
        first = first + values * weights[row, feature]
        second = second + values * weights[row + 1, feature]
    return first, second


@inner
def score(tile: Floats32, weights: Floats32, clusters: int, scores: Floats32) -> None:
    """Fill `scores`, a row a cluster, with the weighted sums of the features."""
    for cluster in range(0, clusters, 2):
        first, second = weigh_pair(tile, weights, cluster, len(tile))
        store(scores, (cluster, 0), first)
        store(scores, (cluster + 1, 0), second)


@inner
def to_memberships(scores: Floats32, clusters: int, students: int, spare: Floats32) -> float:
    """Turn log densities into memberships, and return the log likelihood of the first `students`."""
    highest, mass = load(scores, (0, 0), TILE), filled(0.0, TILE)
    for cluster in range(1, clusters):
        values = load(scores, (cluster, 0), TILE)
        highest = if_less(highest, values, values, highest)
    for cluster in range(clusters):
        values = load(scores, (cluster, 0), TILE) - highest
        values = if_less(values, LOWEST_POWER, 0.0, exp_series(values))
        store(scores, (cluster, 0), values)
        mass = mass + values
    share = filled(1.0, TILE) / mass
    for cluster in range(clusters):
        store(scores, (cluster, 0), load(scores, (cluster, 0), TILE) * share)
    store(spare, (0, 0), highest)
    store(spare, (1, 0), mass)
    logs, product = 0.0, 1.0
    for student in range(students):
        logs += spare[0, student]
        product *= spare[1, student]
    return float(logs + np.log(product))


@inner
def assign(memberships: Floats32, labels: Labels, students: int, clusters: int, doubt: float) -> None:
    """Give the first `students` to the clusters of a starting partition, but for a share of `doubt`."""
    for cluster in range(clusters):
        for student in range(students):
            memberships[cluster, student] = doubt / clusters + (1 - doubt) * (labels[student] == cluster)


@inner
def add_products(
    left: Floats32, right: Floats32, students: int, rows: int, sums: Floats32, lower: bool
) -> None:
    """Add `left.T @ right` to the first `rows` of `sums`; with `lower`, only about the lower triangle."""
    for row in range(0, rows, DEEP):
        for column in range(0, row + DEEP if lower else right.shape[1], WIDE):
            first = second = third = fourth = filled(0.0, WIDE)
            for student in range(students):
                values = load(right, (student, column), WIDE)
                first = first + values * left[student, row]
                second = second + values * left[student, row + 1]
                third = third + values * left[student, row + 2]
                fourth = fourth + values * left[student, row + 3]
            store(sums, (row, column), load(sums, (row, column), WIDE) + first)
            store(sums, (row + 1, column), load(sums, (row + 1, column), WIDE) + second)
            store(sums, (row + 2, column), load(sums, (row + 2, column), WIDE) + third)
            store(sums, (row + 3, column), load(sums, (row + 3, column), WIDE) + fourth)
