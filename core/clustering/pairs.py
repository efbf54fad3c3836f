"""Distances between two students, for the methods that build trees and graphs.

Two students are compared on the items that both have, scaled up to all items. Two who share none are as far
apart as two strangers usually are.
"""

from typing import Any

import numpy as np

from core.arrays import Floats, Floats32
from core.clustering.points import TILE, Points
from core.clustering.sections import islands
from core.kernels import inner
from core.lanes import filled, if_equal, if_less, load

_NOISE_BITS = 12


def bridged(matrix: Floats) -> Floats:
    """Sets of students with no item in common get their own mean mark on each other's items.

    They are then compared by their standing, and do not fall into a cluster each.
    """
    parts = islands(matrix)
    if len(parts) == 1:
        return matrix
    joined, levels = matrix.copy(), np.nanmean(matrix, axis=1, keepdims=True)
    for part in parts:
        joined[np.ix_(part, np.flatnonzero(np.isnan(matrix[part]).all(axis=0)))] = levels[part]
    return joined


def usual_gap(matrix: Floats) -> float:
    """The mean squared distance between two students. The columns are centred."""
    marks = matrix.ravel()
    marks = marks[marks == marks] if np.isnan(marks.sum()) else marks
    return float(2 * matrix.shape[1] * np.einsum("i,i", marks, marks) / len(marks))


@inner
def squared_gap(first: Floats, second: Floats, usual: float) -> float:
    """The squared distance between two rows."""
    squares, shared = 0.0, 0.0
    for item in range(len(first)):
        gap = first[item] - second[item]
        squares += gap * gap if gap == gap else 0.0
        shared += 1.0 if gap == gap else 0.0
    return squares * (len(first) / shared) if shared else usual


@inner
def settled(value: float) -> float:
    """Without its last bits, so that the ties which whole marks make are not broken by rounding."""
    bits = np.float64(value).view(np.int64) + (1 << _NOISE_BITS - 1)
    return np.int64(bits >> _NOISE_BITS << _NOISE_BITS).view(np.float64)


@inner
def tile_gaps(points: Points, tile: int, row: Floats32, usual: float) -> Any:
    """`squared_gap` in single precision, from a row to each student of a tile."""
    tiles, items = points.tiles, points.tiles.shape[1] - 1
    squares = shared = filled(0.0, TILE)
    if not points.cellwise:
        odd = filled(0.0, TILE)  # with two running sums, neither waits for its last addition
        for item in range(1, items, 2):
            gaps = load(tiles, (tile, item - 1, 0), TILE) - row[item - 1]
            squares = squares + gaps * gaps
            gaps = load(tiles, (tile, item, 0), TILE) - row[item]
            odd = odd + gaps * gaps
        if items % 2:
            gaps = load(tiles, (tile, items - 1, 0), TILE) - row[items - 1]
            squares = squares + gaps * gaps
        return squares + odd
    for item in range(items):
        if row[item] == row[item]:
            gaps = load(tiles, (tile, item, 0), TILE) - row[item]
            squares = squares + if_equal(gaps, gaps, gaps * gaps, 0.0)
            shared = shared + if_equal(gaps, gaps, 1.0, 0.0)
    return if_less(shared, 0.5, usual, squares * items / shared)
