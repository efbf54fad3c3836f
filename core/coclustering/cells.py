"""Passes over the cells of a sparse table, as kernels."""

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels
from core.kernels import kernel

# Where each row's (or column's) cells start, the column (or row) of each cell, and its value.
type Lines = tuple[Ints, NDArray[np.uint32], Floats]


@kernel
def cells_of(matrix: Floats, scores: bool) -> tuple[Ints, NDArray[np.uint32], Floats]:
    """How many cells each row has, and their columns and values: scores but blanks, or counts but zeros."""
    lengths, total = np.zeros(len(matrix), np.int64), 0
    for row in range(len(matrix)):
        line, count = matrix[row], 0
        for column in range(len(line)):
            count += line[column] == line[column] if scores else line[column] != 0
        lengths[row] = count
        total += count
    columns, values, cell = np.empty(total + 1, np.uint32), np.empty(total + 1), np.uint64(0)
    for row in range(len(matrix)):
        line = matrix[row]
        for column in range(len(line)):
            if scores or line[column] != 0:
                columns[cell], values[cell] = column, line[column]
                cell += np.uint64(not scores or line[column] == line[column])
    return lengths, columns[:total], values[:total]


@kernel
def turned(lines: Lines, across: int) -> Lines:
    """The same cells, by the other side."""
    starts, others, values = lines
    ends = np.zeros(across + 2, np.int64)
    for cell in range(len(others)):
        ends[others[cell] + 2] += 1
    for other in range(across):
        ends[other + 2] += ends[other + 1]
    owners, moved, free = np.empty(len(others), np.uint32), np.empty(len(others)), ends[1:]
    for line in range(len(starts) - 1):
        for cell in range(starts[line], starts[line + 1]):
            owners[free[others[cell]]], moved[free[others[cell]]] = line, values[cell]
            free[others[cell]] += 1
    return ends[:-1], owners, moved


def line_sums(lines: Lines) -> Floats:
    """Of each line's values."""
    starts, _, values = lines
    filled, sums = starts[1:] > starts[:-1], np.zeros(len(starts) - 1)
    sums[filled] = np.add.reduceat(values, starts[:-1][filled])
    return sums


@kernel
def group_sums(lines: Lines, labels: Labels, clusters: int, across: int) -> Floats:
    """The sum, and then the number, of the cells that each cluster of lines has at each place."""
    starts, sums = lines[0], np.zeros((2, clusters, across))
    for line in range(len(labels)):
        others, values = lines[1][starts[line] : starts[line + 1]], lines[2][starts[line] : starts[line + 1]]
        totals, counts = sums[0, labels[line]], sums[1, labels[line]]
        for cell in range(len(others)):
            totals[others[cell]] += values[cell]
            counts[others[cell]] += 1
    return sums


@kernel
def usual_sums(lines: Lines, labels: Labels, usual: Floats) -> Floats:
    """What each line would add up to, if its cells held what is `usual` for its cluster at their places."""
    starts, sums = lines[0], np.empty(len(labels))
    for line in range(len(labels)):
        others, own, total = lines[1][starts[line] : starts[line + 1]], usual[labels[line]], 0.0
        for cell in range(len(others)):
            total += own[others[cell]]
        sums[line] = total
    return sums
