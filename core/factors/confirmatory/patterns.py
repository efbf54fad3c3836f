"""Kernels that pass over students who are grouped by which marks they lack."""

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.kernels import kernel


@kernel
def fill_blanks(
    residuals: Floats, starts: Ints, counts: Floats, missing: Mask, precision: Floats, doubt: Floats
) -> float:
    """Replace each blank's zero by its expectation given the student's marks.

    The covariances of what was filled in are added to `doubt`. Returns how much the blanks add to the sum
    of the students' log determinants. Only the blank block of `precision` is inverted, which is small.
    """
    items = len(precision)
    blank, block, pull = np.empty(items, np.int64), np.empty((items, items)), np.empty(items)
    log_determinants = 0.0
    for pattern in range(len(counts)):
        size = 0
        for item in range(items):
            if missing[pattern, item]:
                blank[size] = item
                size += 1
        for i in range(size):
            for j in range(size):
                block[i, j] = precision[blank[i], blank[j]]
        for pivot in range(size):  # Gauss-Jordan, in place
            value = block[pivot, pivot]
            log_determinants += counts[pattern] * np.log(value)
            block[pivot, pivot] = 1.0
            for j in range(size):
                block[pivot, j] /= value
            for i in range(size):
                if i != pivot:
                    multiple = block[i, pivot]
                    block[i, pivot] = 0.0
                    for j in range(size):
                        block[i, j] -= multiple * block[pivot, j]
        for i in range(size):
            for j in range(size):
                doubt[blank[i], blank[j]] += counts[pattern] * block[i, j]
        for row in range(starts[pattern], starts[pattern + 1]):
            for i in range(size):
                total = 0.0
                for item in range(items):
                    total += precision[blank[i], item] * residuals[row, item]
                pull[i] = total
            for i in range(size):
                for j in range(size):
                    residuals[row, blank[i]] -= block[i, j] * pull[j]
    return log_determinants


@kernel
def sum_information(
    gram: Floats,
    projected: Floats,
    starts: Ints,
    counts: Floats,
    missing: Mask,
    pairs: Ints,
    free: int,
    observed: bool,
) -> tuple[Floats, Floats, Floats]:
    """Information about parameters that each move the covariances by ab' + ba', for two columns of a basis.

    The basis B starts with the identity. With P the precision, `gram` is B'PB, `projected` holds the
    filled residuals times PB, and `pairs` has a and b in its two rows. Returns the information of every
    pair with each of the first `free`, of every pair with itself, and of the means with those and themselves.
    """
    size, items, total = len(gram), missing.shape[1], pairs.shape[1]
    across, own, means = np.zeros((free, total)), np.zeros(total), np.zeros((items, free + items))
    left, right = np.empty((size, size)), np.empty((size, size))
    sums, swept = np.empty(size), np.empty(size)
    for pattern in range(len(counts)):
        count = counts[pattern]
        for i in range(size):
            sums[i] = 0.0
            for j in range(size):
                left[i, j] = gram[i, j]
        for item in range(items):
            if missing[pattern, item]:  # sweeping an item out leaves the precision of the others
                for j in range(size):
                    swept[j] = left[item, j]
                for i in range(size):
                    multiple = swept[i] / swept[item]
                    for j in range(size):
                        left[i, j] -= multiple * swept[j]
        half = -count / 2 if observed else count / 2
        for i in range(size):
            for j in range(size):
                right[i, j] = half * left[i, j]
        if observed:
            for row in range(starts[pattern], starts[pattern + 1]):
                for i in range(size):
                    value = projected[row, i]
                    sums[i] += value
                    for j in range(size):
                        right[i, j] += value * projected[row, j]
        for first in range(free):
            a, b = pairs[0, first], pairs[1, first]
            left_a, left_b, right_a, right_b = left[a], left[b], right[a], right[b]
            for second in range(first, total):
                c, d = np.uint64(pairs[0, second]), np.uint64(pairs[1, second])
                across[first, second] += (
                    left_a[c] * right_b[d]
                    + left_a[d] * right_b[c]
                    + left_b[c] * right_a[d]
                    + left_b[d] * right_a[c]
                )
            for item in range(items):
                means[item, first] += left_a[item] * sums[b] + left_b[item] * sums[a]
        for second in range(total):
            a, b = pairs[0, second], pairs[1, second]
            own[second] += left[a, a] * right[b, b] + 2 * left[a, b] * right[a, b] + left[b, b] * right[a, a]
        for i in range(items):
            for j in range(items):
                means[i, free + j] += count * left[i, j]
    for first in range(free):
        for second in range(first):
            across[first, second] = across[second, first]
    return across, own, means
