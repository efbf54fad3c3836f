"""Kernels that go through the students, grouped by the marks that they lack."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.kernels import inner, kernel

_BLOCK_CELLS = 60_000  # of the matrices of the patterns that are summed together


class Patterns(NamedTuple):
    """`rows[starts[g]:starts[g + 1]]` stand for the `counts[g]` students who lack the items `missing[g]`.

    A blank is 0 there. `sums` and `products` are over all students.
    """

    rows: Floats
    starts: Ints
    counts: Floats
    missing: Mask
    sums: Floats
    products: Floats


@kernel
def expect(patterns: Patterns, means: Floats, covariance: Floats) -> tuple[float, Floats, Floats, Floats]:
    """The log-likelihood, the precision, and the marks' means and covariances with their blanks filled.

    The first is NaN if no normal distribution has these covariances. For each pattern, only the blank block
    of the precision is inverted, which is small.
    """
    items, rows = len(means), patterns.rows
    precision, block, added = np.empty((items, items)), np.empty((items, items)), np.zeros((items, items))
    blank, pull, guess, centre = np.empty(items, np.uint64), np.empty(items), np.empty(items), np.zeros(items)
    filled, moments = np.empty(items), np.empty((items, items))
    for i in range(items):
        filled[i] = patterns.sums[i]
        for j in range(items):
            precision[i, j] = covariance[i, j]
    each = _invert(precision, items) + items * np.log(2 * np.pi)
    for i in range(items):
        for j in range(items):
            centre[i] += precision[i, j] * means[j]

    students = deviance = 0.0
    for pattern in range(len(patterns.counts)):
        size, count = 0, patterns.counts[pattern]
        for item in range(items):
            blank[size] = item
            size += patterns.missing[pattern, item]
        for i in range(size):
            for j in range(size):
                block[i, j] = precision[blank[i], blank[j]]
        students += count
        deviance += count * (each + _invert(block, size) - size * np.log(2 * np.pi))
        for i in range(size):
            for j in range(size):
                added[blank[i], blank[j]] += count * block[i, j] / 2
        for row in range(patterns.starts[pattern], patterns.starts[pattern + 1] if size else 0):
            marks = rows[row]
            for i in range(size):
                total, weights = centre[blank[i]], precision[blank[i]]
                for item in range(items):
                    total -= weights[item] * marks[item]
                pull[i] = total
            for i in range(size):
                total = 0.0
                for j in range(size):
                    total += block[i, j] * pull[j]
                guess[i] = total
            for i in range(size):
                value, line = guess[i], added[blank[i]]
                filled[blank[i]] += value
                for item in range(items):
                    line[item] += value * marks[item]
                for j in range(size):
                    line[blank[j]] += value * guess[j] / 2

    for i in range(items):
        filled[i] /= students
    for i in range(items):
        for j in range(items):
            moments[i, j] = (patterns.products[i, j] + added[i, j] + added[j, i]) / students - filled[
                i
            ] * filled[j]
            gaps = (filled[i] - means[i]) * (filled[j] - means[j])
            deviance += students * precision[i, j] * (moments[i, j] + gaps)
    # Each blank's own uncertainty has added 1 to that sum.
    for pattern in range(len(patterns.counts)):
        blanks = 0
        for item in range(items):
            blanks += patterns.missing[pattern, item]
        deviance -= patterns.counts[pattern] * blanks
    return -deviance / 2, precision, filled, moments


@inner
def _invert(matrix: Floats, size: int) -> float:
    """Gauss-Jordan, in place. Returns the log determinant, or NaN unless the matrix is positive definite."""
    logs, product = 0.0, 1.0
    for pivot in range(size):
        line = matrix[pivot]
        value, line[pivot] = line[pivot], 1.0
        product = product * value if value > 0 else np.nan
        if pivot % 8 == 7:
            logs, product = logs + np.log(product), 1.0
        value = 1 / value
        for j in range(size):
            line[j] *= value
        for i in range(size):
            if i != pivot:
                other = matrix[i]
                multiple, other[pivot] = other[pivot], 0.0
                for j in range(size):
                    other[j] -= multiple * line[j]
    return float(logs + np.log(product))


@kernel
def sum_information(
    patterns: Patterns,
    first: int,
    last: int,
    gram: Floats,
    means: Floats,
    pairs: Ints,
    free: int,
    observed: bool,
) -> tuple[Floats, Floats]:
    """Information about parameters that each move the covariances by ab' + ba', for two columns of a basis.

    The basis B starts with the identity, and `gram` is B'PB for the precision P. `pairs` has a and b in its
    two rows. A last column of zeros, paired with an item, stands for that item's mean, of which only the
    observed information is known. Returns the information of every pair with each of the first `free`, and
    the expected of each other pair with itself.
    """
    size, total = len(gram), pairs.shape[1]
    across, own = np.zeros((free, total)), np.zeros(total)
    block = min(max(_BLOCK_CELLS // size**2 // 16, 1) * 16, last - first)
    room = block + 8 * (block > 8)  # rows of a round length would compete for the same places in the cache
    lefts, rights = np.empty((size, size, room)), np.empty((size, size, room if observed else 0))
    left, right, line = np.empty((size, size)), np.empty((size, size)), np.empty(size)
    for start in range(first, last, block):
        count = min(block, last - start)
        for at in range(count):
            _sweep(gram, patterns.missing[start + at], left, line)
            # Each side takes the root of the count, so that for the expected information one serves as both.
            root = np.sqrt(patterns.counts[start + at])
            _put(left, root, lefts, at)
            if observed:
                _scatter(patterns, start + at, left, means, right, line)
                _put(right, 1 / root, rights, at)
        for one in range(free):
            a, b = pairs[0, one], pairs[1, one]
            for other in range(one, total):
                c, d = pairs[0, other], pairs[1, other]
                across[one, other] += _cross(lefts, rights if observed else lefts, a, b, c, d, count)
                if observed:
                    across[one, other] += _cross(rights, lefts, a, b, c, d, count)
        for one in range(free, total):
            own[one] += _cross(
                lefts, lefts, pairs[0, one], pairs[1, one], pairs[0, one], pairs[1, one], count
            )
    for one in range(free):
        for other in range(one):
            across[one, other] = across[other, one]
    return across, own


@inner
def _sweep(gram: Floats, missing: Mask, left: Floats, line: Floats) -> None:
    """Sweeping an item out leaves the precision of the others."""
    for i in range(len(gram)):
        for j in range(len(gram)):
            left[i, j] = gram[i, j]
    for item in range(len(missing)):
        if missing[item]:
            scale = 1 / np.sqrt(left[item, item])
            for j in range(len(gram)):
                line[j] = left[item, j] * scale
            _add_square(left, line, -1.0)


@inner
def _scatter(
    patterns: Patterns, pattern: int, left: Floats, means: Floats, right: Floats, line: Floats
) -> None:
    """The products of a pattern's residuals times PB, and of a last 1, less half of those expected."""
    for i in range(len(left)):
        for j in range(len(left)):
            right[i, j] = -patterns.counts[pattern] / 2 * left[i, j]
    for row in range(patterns.starts[pattern], patterns.starts[pattern + 1]):
        marks = patterns.rows[row]
        for i in range(len(left)):
            total = 0.0
            for item in range(len(means)):
                total += left[i, item] * (marks[item] - means[item])
            line[i] = total
        line[len(left) - 1] = 1.0
        _add_square(right, line, 1.0)


@inner
def _add_square(matrix: Floats, line: Floats, sign: float) -> None:
    for i in range(len(line)):
        multiple = sign * line[i]
        for j in range(len(line)):
            matrix[i, j] += multiple * line[j]


@inner
def _put(matrix: Floats, scale: float, block: Floats, at: int) -> None:
    for i in range(len(matrix)):
        for j in range(i + 1):
            block[i, j, at] = scale * matrix[i, j]


@inner
def _cross(first: Floats, second: Floats, a: int, b: int, c: int, d: int, count: int) -> float:
    """Summed over a block of patterns."""
    ac, bd, ad, bc = first[_lower(a, c)], second[_lower(b, d)], first[_lower(a, d)], second[_lower(b, c)]
    total = 0.0
    for at in range(count):
        total += ac[at] * bd[at] + ad[at] * bc[at]
    return total


@inner
def _lower(row: int, column: int) -> tuple[np.uint64, np.uint64]:
    """Only the lower triangle of a symmetric matrix is filled."""
    return np.uint64(max(row, column)), np.uint64(min(row, column))
