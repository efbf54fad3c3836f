"""How far two groupings of the same things agree. Whatever has a negative label in either is left out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Ints

type Grouping = NDArray[np.integer[Any]]


def crosstab(first: Grouping, second: Grouping) -> Ints:
    """The count for each pair of labels, with a row for each label of `first`."""
    rows, columns = int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1
    cells = (first.astype(np.int64) * columns + second)[(first >= 0) & (second >= 0)]
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)


def adjusted_rand(table: Ints) -> float:
    """Of a `crosstab`: 1 for the same grouping, and 0 on average for unrelated ones."""
    both, first, second, everything = (
        float((counts * (counts - 1.0)).sum())
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum(keepdims=True))
    )
    expected = first * second / max(everything, 1)
    room = (first + second) / 2 - expected
    return (both - expected) / room if room else 1.0


def variation_of_information(table: Ints) -> float:
    """Of a `crosstab`, in bits: 0 for the same grouping (Meila 2007)."""
    return max(2 * _entropy(table) - _entropy(table.sum(axis=0)) - _entropy(table.sum(axis=1)), 0.0)


def matched(table: Ints) -> Ints:
    """For each column of a `crosstab`, the row that it pairs with for the most overlap, or a new number."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    rows, columns = linear_sum_assignment(table, maximize=True)
    numbers = np.full(table.shape[1], -1)
    numbers[columns] = rows
    numbers[numbers < 0] = len(table) + np.arange(np.count_nonzero(numbers < 0))
    return numbers


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())
